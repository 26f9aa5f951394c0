rootsweep_add_layer(USES search LINKS Eigen3::Eigen)
