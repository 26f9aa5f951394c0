rootsweep_add_layer(USES expr)
