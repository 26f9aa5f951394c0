rootsweep_add_layer(USES numeric LINKS external::mpfi external::mpfr external::gmp Boost::boost)
