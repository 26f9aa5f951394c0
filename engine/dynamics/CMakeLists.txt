rootsweep_add_layer(USES roots)
