rootsweep_add_layer(USES codegen backend numeric)
# The built-in kernel's inner loops gain from the vectoriser.
set_source_files_properties(builtin_kernel.cpp PROPERTIES COMPILE_OPTIONS "-ftree-vectorize;-fno-math-errno")
