# The benchmarks are built only on request: each by its name, or all as the target `benchmarks`. clang-tidy reads them
# in CI, which keeps them in step with the engine.
add_custom_target(benchmarks)
file(GLOB sources CONFIGURE_DEPENDS *_bench.cpp)
list(FILTER sources EXCLUDE REGEX "/app_[a-z_]+.cpp$")
foreach(source IN LISTS sources)
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} EXCLUDE_FROM_ALL ${source})
  target_include_directories(${name} PRIVATE ..)
  target_link_libraries(${name} PRIVATE rootsweep_task)
  add_dependencies(benchmarks ${name})
endforeach()
target_link_libraries(cminpack_bench PRIVATE external::cminpack)
