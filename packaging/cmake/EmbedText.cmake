# Writes each of FILES to OUTPUT as the C++ initialiser {"path below BASE", "text"},
set(initialisers "")
foreach(path IN LISTS FILES)
  file(RELATIVE_PATH name ${BASE} ${path})
  file(READ ${path} text)
  string(APPEND initialisers "{\"${name}\", R\"embedded(${text})embedded\"},\n")
endforeach()
file(WRITE ${OUTPUT} "${initialisers}")
