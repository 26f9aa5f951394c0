rootsweep_add_layer(USES task EXCLUDE c_interface.cpp)

add_library(rootsweep_c_interface OBJECT c_interface.cpp)
target_compile_definitions(rootsweep_c_interface PRIVATE ROOTSWEEP_VERSION="${PROJECT_VERSION}")
target_link_libraries(rootsweep_c_interface PUBLIC rootsweep_api)

add_library(rootsweep_library SHARED)
set_target_properties(rootsweep_library PROPERTIES
  OUTPUT_NAME rootsweep EXPORT_NAME rootsweep SOVERSION 1
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_include_directories(rootsweep_library INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(rootsweep_library PRIVATE rootsweep_c_interface)
# Worker threads outlive the last call, so dlclose must not take their code away.
target_link_options(rootsweep_library PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map LINKER:-z,nodelete)
