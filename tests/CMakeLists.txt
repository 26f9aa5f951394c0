if(NOT ROOTSWEEP_QT_TESTS)
  add_subdirectory(pinned)
  add_subdirectory(python)
  return()
endif()

add_library(rootsweep_test_support INTERFACE)
target_include_directories(rootsweep_test_support INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(rootsweep_test_support INTERFACE Qt6::Test fmt::fmt)

# mold links a test program several times as fast. The programs that users get keep the compiler's own linker.
include(CheckLinkerFlag)
check_linker_flag(CXX -fuse-ld=mold ROOTSWEEP_HAS_MOLD)
if(ROOTSWEEP_HAS_MOLD)
  target_link_options(rootsweep_test_support INTERFACE -fuse-ld=mold)
endif()

# Qt Test defines each folder's path for QFINDTESTDATA, which would keep folders from sharing a precompiled header.
if(NOT CMAKE_DISABLE_PRECOMPILE_HEADERS)
  set_target_properties(Qt6::Test PROPERTIES INTERFACE_COMPILE_DEFINITIONS QT_TESTLIB_LIB)
endif()
file(GENERATE OUTPUT empty.cpp CONTENT "")
function(rootsweep_add_test_headers target qt_module)
  add_library(${target} OBJECT ${PROJECT_BINARY_DIR}/tests/empty.cpp)
  target_compile_options(${target} PRIVATE -O0 -fPIC)
  target_link_libraries(${target} PRIVATE rootsweep_test_support ${qt_module} nlohmann_json::nlohmann_json)
  target_precompile_headers(${target} PRIVATE ${ARGN} <QTest> <nlohmann/json.hpp>)
endfunction()
rootsweep_add_test_headers(rootsweep_test_headers Qt6::Core ${ROOTSWEEP_CORE_HEADERS})
set(test_headers rootsweep_test_headers)

# rootsweep_add_tests(LINKS library... [SLOW name...])
#
# Builds each <name>_test.cpp of the current folder as the test <folder>_<name>. Tests run in the
# project's root, so they name their data by relative paths, and share one kernel cache in the build folder.
# The slow ones start first.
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
    target_precompile_headers(${test}_test REUSE_FROM ${test_headers})
    # This one is empty, since each test includes its own .moc file.
    set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/${test}_test_autogen/mocs_compilation.cpp
      PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
    target_link_libraries(${test}_test PRIVATE rootsweep_test_support ${arg_LINKS})
    add_test(NAME ${test} COMMAND ${test}_test WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
    set_tests_properties(${test} PROPERTIES ENVIRONMENT
      "QT_QPA_PLATFORM=offscreen;QTEST_FUNCTION_TIMEOUT=1200000;ROOTSWEEP_CACHE_DIR=${PROJECT_BINARY_DIR}/tests/kernel-cache;ROOTSWEEP_BIN_DIR=${PROJECT_BINARY_DIR}/bin")
    if(name IN_LIST arg_SLOW)
      set_tests_properties(${test} PROPERTIES LABELS slow COST 100)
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
