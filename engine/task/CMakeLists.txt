rootsweep_add_layer(USES report)
