rootsweep_add_layer(USES io)
