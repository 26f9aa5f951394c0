rootsweep_add_layer(USES base kernel LINKS external::xxhash)
set_source_files_properties(cpu/compiler.cpp PROPERTIES COMPILE_DEFINITIONS ROOTSWEEP_KERNEL_CXX="${ROOTSWEEP_KERNEL_CXX}")
