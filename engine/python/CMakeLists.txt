# With python/ of the build folder on PYTHONPATH, the package runs uninstalled. packaging/wheel_commands.py packs it.
set(package ${PROJECT_BINARY_DIR}/python/rootsweep)
set(exports ${PROJECT_SOURCE_DIR}/engine/api/exports.map)

add_library(rootsweep_python MODULE binding.cpp columns.cpp)
set_target_properties(rootsweep_python PROPERTIES
  OUTPUT_NAME rootsweep-python LIBRARY_OUTPUT_DIRECTORY ${package}/lib LINK_DEPENDS ${exports})
target_link_libraries(rootsweep_python PRIVATE rootsweep_c_interface rootsweep_cli)
target_link_options(rootsweep_python PRIVATE LINKER:--version-script=${exports} LINKER:-z,nodelete)
add_dependencies(rootsweep_python rootsweep)

file(MAKE_DIRECTORY ${package}/lib)
file(CREATE_LINK ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/rootsweep ${package}/lib/rootsweep SYMBOLIC)
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/rootsweep rootsweep/*.py rootsweep/py.typed)
foreach(source IN LISTS sources)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/rootsweep/${source} ${package}/${source} SYMBOLIC)
endforeach()
