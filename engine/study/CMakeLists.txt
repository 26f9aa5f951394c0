rootsweep_add_layer(USES dynamics language)
