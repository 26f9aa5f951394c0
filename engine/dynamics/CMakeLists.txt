rootsweep_add_layer(USES study LINKS Eigen3::Eigen)
