add_executable(cminpack_bench cminpack_bench.cpp)
target_include_directories(cminpack_bench PRIVATE ..)
target_link_libraries(cminpack_bench PRIVATE rootsweep_roots rootsweep_language external::cminpack)

add_executable(reading_bench reading_bench.cpp)
target_link_libraries(reading_bench PRIVATE rootsweep_language)

add_executable(export_bench export_bench.cpp)
target_link_libraries(export_bench PRIVATE rootsweep_report)

add_executable(fits_bench fits_bench.cpp)
target_link_libraries(fits_bench PRIVATE rootsweep_task)

add_executable(judge_bench judge_bench.cpp)
target_link_libraries(judge_bench PRIVATE rootsweep_roots rootsweep_language)

add_executable(labels_bench labels_bench.cpp)
target_include_directories(labels_bench PRIVATE ..)
target_link_libraries(labels_bench PRIVATE rootsweep_roots rootsweep_language)

add_executable(odeint_bench odeint_bench.cpp)
target_include_directories(odeint_bench PRIVATE ..)
target_link_libraries(odeint_bench PRIVATE rootsweep_report)
