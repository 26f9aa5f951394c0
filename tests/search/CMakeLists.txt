rootsweep_add_tests(LINKS rootsweep_io SLOW cases planted)
