rootsweep_add_tests(LINKS rootsweep_gui_views SLOW stress)
add_dependencies(gui_files_test rootsweep)
add_dependencies(gui_exports_test rootsweep-gui)

foreach(program app_bench app_pictures)
  add_executable(${program} ../bench/${program}.cpp)
  target_compile_options(${program} PRIVATE -O0)
  target_link_libraries(${program} PRIVATE rootsweep_gui_views rootsweep_test_support)
endforeach()
