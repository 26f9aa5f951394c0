rootsweep_add_layer(USES sweep)
