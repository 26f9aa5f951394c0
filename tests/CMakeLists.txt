# The one that has the packages which test.sh installs. The first in PATH may be another.
find_program(ROOTSWEEP_PYTHON python3 HINTS ${ROOTSWEEP_CONDA_PREFIX}/bin /usr/bin REQUIRED)

if(NOT ROOTSWEEP_QT_TESTS)
  add_subdirectory(pinned)
  add_subdirectory(python)
  return()
endif()

add_library(rootsweep_test_support INTERFACE)
target_include_directories(rootsweep_test_support INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(rootsweep_test_support INTERFACE Qt6::Test fmt::fmt)

# Holds the precompiled header that all tests share.
file(GENERATE OUTPUT empty.cpp CONTENT "")
add_library(rootsweep_test_headers OBJECT ${CMAKE_CURRENT_BINARY_DIR}/empty.cpp)
target_compile_options(rootsweep_test_headers PRIVATE -O0 -fPIC)
target_link_libraries(rootsweep_test_headers PRIVATE Qt6::Core fmt::fmt)
target_precompile_headers(rootsweep_test_headers PRIVATE ${ROOTSWEEP_CORE_HEADERS})

# rootsweep_add_tests(LINKS library... [SLOW name...])
#
# Builds each <name>_test.cpp of the current folder as the test <folder>_<name>. Tests run in the
# project's root, so they name their data by relative paths, and share one kernel cache in the build folder.
function(rootsweep_add_tests)
  cmake_parse_arguments(arg "" "" "LINKS;SLOW" ${ARGN})
  get_filename_component(folder ${CMAKE_CURRENT_SOURCE_DIR} NAME)
  file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_test.cpp)
  foreach(source IN LISTS sources)
    string(REPLACE "_test.cpp" "" name ${source})
    set(test ${folder}_${name})
    add_executable(${test}_test ${source})
    set_target_properties(${test}_test PROPERTIES AUTOMOC ON RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
    # Test bodies are not worth the optimiser's time.
    target_compile_options(${test}_test PRIVATE -O0 -fPIC)
    target_precompile_headers(${test}_test REUSE_FROM rootsweep_test_headers)
    target_link_libraries(${test}_test PRIVATE rootsweep_test_support ${arg_LINKS})
    add_test(NAME ${test} COMMAND ${test}_test WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
    set_tests_properties(${test} PROPERTIES ENVIRONMENT
      "QT_QPA_PLATFORM=offscreen;QTEST_FUNCTION_TIMEOUT=1200000;ROOTSWEEP_CACHE_DIR=${PROJECT_BINARY_DIR}/tests/kernel-cache;ROOTSWEEP_BIN_DIR=${PROJECT_BINARY_DIR}/bin")
    if(name IN_LIST arg_SLOW)
      set_tests_properties(${test} PROPERTIES LABELS slow)
    endif()
  endforeach()
endfunction()

file(GLOB folders CONFIGURE_DEPENDS */CMakeLists.txt)
list(TRANSFORM folders REPLACE "/CMakeLists.txt$" "")
if(NOT ROOTSWEEP_GUI)
  list(FILTER folders EXCLUDE REGEX "/gui$")
endif()
foreach(folder IN LISTS folders)
  add_subdirectory(${folder})
endforeach()
