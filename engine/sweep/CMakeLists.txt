rootsweep_add_layer(USES codegen backend numeric)
# The built-in kernel's inner loops gain from the vectoriser.
set_source_files_properties(builtin_kernel.cpp PROPERTIES COMPILE_OPTIONS "-ftree-vectorize;-fno-math-errno")
set(wide_kernels wide_kernels_avx2.cpp wide_kernels_avx512.cpp)
set_source_files_properties(builtin_paths.cpp builtin_sparse.cpp ${wide_kernels}
  PROPERTIES COMPILE_OPTIONS "-fno-math-errno;-ffp-contract=fast")
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  # With no tuning, GCC copies vectors in pieces of 16 bytes, and each load of a whole one then stalls.
  set_property(SOURCE wide_kernels_avx2.cpp APPEND PROPERTY COMPILE_OPTIONS -mavx2 -mfma -mtune=haswell)
  set_property(SOURCE wide_kernels_avx512.cpp APPEND PROPERTY COMPILE_OPTIONS -mavx512dq -mfma -mtune=skylake-avx512)
  # glibc has had all the functions in SIMD since 2.35. Without them, each lane calls the scalar one.
  include(CheckLibraryExists)
  check_library_exists(mvec _ZGVdN4v_erfc "" ROOTSWEEP_HAS_LIBMVEC)
  if(ROOTSWEEP_HAS_LIBMVEC)
    set_source_files_properties(${wide_kernels} PROPERTIES COMPILE_DEFINITIONS RS_VECTOR_MATH)
    target_link_libraries(rootsweep_sweep PUBLIC mvec)
  endif()
endif()
