rootsweep_add_layer(USES formats model LINKS external::muparser external::sbml external::yaml-cpp)
