rootsweep_add_layer(USES study formats)
