rootsweep_add_layer(USES base kernel LINKS external::gmp)
