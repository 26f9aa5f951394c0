rootsweep_add_layer(USES search proof)
