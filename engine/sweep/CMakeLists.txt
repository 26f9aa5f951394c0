rootsweep_add_layer(USES codegen backend numeric)
# The built-in kernel's inner loops gain from the vectoriser.
set_source_files_properties(builtin_kernel.cpp PROPERTIES COMPILE_OPTIONS "-ftree-vectorize;-fno-math-errno")
set(path_options -fno-math-errno -ffp-contract=fast)
set_source_files_properties(builtin_paths.cpp wide_paths_avx2.cpp wide_paths_avx512.cpp
  builtin_sparse.cpp wide_sparse_avx2.cpp
  PROPERTIES COMPILE_OPTIONS "${path_options}")
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set_property(SOURCE wide_paths_avx2.cpp wide_sparse_avx2.cpp APPEND PROPERTY COMPILE_OPTIONS -mavx2 -mfma)
  set_property(SOURCE wide_paths_avx512.cpp APPEND PROPERTY COMPILE_OPTIONS -mavx512dq -mfma)
endif()
