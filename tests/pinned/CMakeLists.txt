add_executable(first_release_program first_release.c)
set_target_properties(first_release_program PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
target_link_libraries(first_release_program PRIVATE rootsweep_library)

# A sanitized library loads into no interpreter.
if(NOT ROOTSWEEP_SANITIZE)
  set(with_python --python ${ROOTSWEEP_PYTHON})
endif()
add_test(NAME pinned COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/compare.py $<TARGET_FILE:rootsweep>
  $<TARGET_FILE:first_release_program> ${with_python})
set_tests_properties(pinned PROPERTIES ENVIRONMENT
  "PYTHONPATH=${PROJECT_BINARY_DIR}/python;ROOTSWEEP_CACHE_DIR=${PROJECT_BINARY_DIR}/tests/kernel-cache")
