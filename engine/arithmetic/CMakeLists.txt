rootsweep_add_layer(USES expr LINKS Boost::boost)
