rootsweep_add_layer(USES proof)
