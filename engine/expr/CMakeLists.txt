rootsweep_add_layer(USES base kernel LINKS ${ROOTSWEEP_ARB} external::mpfi external::mpfr external::gmp)
