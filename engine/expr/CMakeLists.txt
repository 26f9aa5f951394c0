rootsweep_add_layer(USES base kernel)
