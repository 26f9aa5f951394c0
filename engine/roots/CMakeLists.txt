rootsweep_add_layer(USES minima)
