# Lowest first: a layer uses only those before it.
foreach(layer base kernel expr model codegen backend numeric verdict sweep proof search study dynamics io task api cli cluster python)
  add_subdirectory(${layer})
endforeach()
