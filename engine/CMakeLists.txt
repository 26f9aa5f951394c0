# Lowest first: a layer uses only those before it.
foreach(layer base expr model kernel codegen backend verdict sweep proof search study io api cli cluster)
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${layer}/CMakeLists.txt)
    add_subdirectory(${layer})
  endif()
endforeach()
