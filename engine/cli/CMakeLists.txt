rootsweep_add_layer(USES task LINKS CLI11::CLI11 EXCLUDE main.cpp)
set_source_files_properties(parse.cpp PROPERTIES COMPILE_DEFINITIONS ROOTSWEEP_VERSION="${PROJECT_VERSION}")

add_executable(rootsweep main.cpp)
target_link_libraries(rootsweep PRIVATE rootsweep_cli)
