rootsweep_add_tests(LINKS rootsweep_roots rootsweep_language)
# Where NVRTC is installed, this compiles kernels for several GPUs, so it should start early.
set_tests_properties(backend_backend PROPERTIES COST 50)
