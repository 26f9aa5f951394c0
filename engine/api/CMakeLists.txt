rootsweep_add_layer(USES task EXCLUDE c_interface.cpp)

add_library(rootsweep_library SHARED c_interface.cpp)
set_target_properties(rootsweep_library PROPERTIES
  OUTPUT_NAME rootsweep EXPORT_NAME rootsweep SOVERSION 1
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_compile_definitions(rootsweep_library PRIVATE ROOTSWEEP_VERSION="${PROJECT_VERSION}")
target_include_directories(rootsweep_library INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(rootsweep_library PRIVATE rootsweep_api)
# Worker threads outlive the last call, so dlclose must not take their code away.
target_link_options(rootsweep_library PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map LINKER:-z,nodelete)
