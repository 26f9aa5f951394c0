rootsweep_add_tests(LINKS rootsweep_report SLOW cases planted)
