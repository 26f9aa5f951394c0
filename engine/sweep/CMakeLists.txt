rootsweep_add_layer(USES codegen backend verdict LINKS Boost::boost)
