rootsweep_add_layer(USES model kernel)
