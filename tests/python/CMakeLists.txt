# A sanitized library loads only into programs that were built in the same way.
if(ROOTSWEEP_SANITIZE)
  return()
endif()

foreach(name driver nvrtc)
  add_library(stand_in_${name} MODULE stand_ins/${name}.cpp)
  target_include_directories(stand_in_${name} PRIVATE ${PROJECT_SOURCE_DIR}/engine)
  target_link_libraries(stand_in_${name} PRIVATE ${CMAKE_DL_LIBS})
  set_target_properties(stand_in_${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/stand_ins)
endforeach()
target_compile_definitions(stand_in_nvrtc PRIVATE
  BLOCK_OF_THREADS="${CMAKE_CURRENT_SOURCE_DIR}/stand_ins/block_of_threads.cuh")

file(GLOB files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_test.py)
foreach(file IN LISTS files)
  string(REPLACE "_test.py" "" name ${file})
  add_test(NAME python_${name} COMMAND ${ROOTSWEEP_PYTHON} -m pytest -q -rs -p no:cacheprovider tests/python/${file}
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(python_${name} PROPERTIES ENVIRONMENT
    "PYTHONPATH=${PROJECT_BINARY_DIR}/python;ROOTSWEEP_BUILD_DIR=${PROJECT_BINARY_DIR};ROOTSWEEP_CACHE_DIR=${PROJECT_BINARY_DIR}/tests/kernel-cache;STAND_IN_CXX=${CMAKE_CXX_COMPILER};MPLBACKEND=agg")
endforeach()
