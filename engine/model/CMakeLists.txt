rootsweep_add_layer(USES expr LINKS external::muparser fmt::fmt)
