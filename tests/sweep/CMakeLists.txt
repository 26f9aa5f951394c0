rootsweep_add_tests(LINKS rootsweep_sweep external::cminpack)
