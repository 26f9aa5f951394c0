rootsweep_add_layer(USES model kernel LINKS Eigen3::Eigen)
