rootsweep_add_tests(LINKS rootsweep_library Threads::Threads)

# Compiled here too, so that the project's warnings and its linter cover them.
add_library(api_examples OBJECT ${PROJECT_SOURCE_DIR}/docs/examples/solve.c ${PROJECT_SOURCE_DIR}/docs/examples/prove.cpp)
target_link_libraries(api_examples PRIVATE rootsweep_library)

# A sanitized library loads only into programs that were built in the same way.
if(NOT ROOTSWEEP_SANITIZE)
  add_test(NAME api_installed COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/installed_test.sh ${PROJECT_BINARY_DIR})
  add_test(NAME api_packages COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/packages_test.sh ${PROJECT_BINARY_DIR})
  set(installing api_installed api_packages)
  if(ROOTSWEEP_GUI)
    add_test(NAME api_bundle COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/bundle_test.sh ${PROJECT_BINARY_DIR})
    list(APPEND installing api_bundle)
  endif()
  set_tests_properties(${installing} PROPERTIES RESOURCE_LOCK installing SKIP_RETURN_CODE 77
    ENVIRONMENT ROOTSWEEP_CACHE_DIR=${PROJECT_BINARY_DIR}/tests/kernel-cache)
endif()
