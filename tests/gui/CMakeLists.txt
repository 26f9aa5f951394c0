rootsweep_add_tests(LINKS rootsweep_gui_views SLOW stress)
add_dependencies(gui_files_test rootsweep rootsweep-gui)

add_executable(app_bench ../bench/app_bench.cpp)
target_compile_options(app_bench PRIVATE -O0)
target_link_libraries(app_bench PRIVATE rootsweep_gui_views rootsweep_test_support)
