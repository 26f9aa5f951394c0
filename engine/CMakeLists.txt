# Lowest first: a layer uses only those before it.
foreach(layer base kernel expr formats model language arithmetic numeric codegen backend sweep search proof minima
    roots dynamics study report task api cli cluster python)
  add_subdirectory(${layer})
endforeach()
