rootsweep_add_layer(USES model arithmetic LINKS Eigen3::Eigen external::klu external::btf)
