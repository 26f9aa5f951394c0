# The one that has the packages which test.sh installs. The first in PATH may be another.
find_program(ROOTSWEEP_PYTHON python3 HINTS ${ROOTSWEEP_CONDA_PREFIX}/bin /usr/bin)
if(NOT ROOTSWEEP_PYTHON AND (ROOTSWEEP_UNITY OR ROOTSWEEP_TESTS))
  rootsweep_missing(Python python3)
endif()

# rootsweep_unite(target)
#
# With ROOTSWEEP_UNITY, compiles the target's files in groups. CMake's own batches would fail wherever two files have
# the same private name, so unity_groups.py chooses them. CMake leaves out a file that has flags of its own.
function(rootsweep_unite target)
  if(NOT ROOTSWEEP_UNITY)
    return()
  endif()
  set(script ${PROJECT_SOURCE_DIR}/packaging/unity_groups.py)
  get_target_property(files ${target} SOURCES)
  # Any edit may bring a new name.
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${script} ${files})
  list(FILTER files INCLUDE REGEX "\\.cpp$")
  execute_process(COMMAND ${ROOTSWEEP_PYTHON} ${script} ${files} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    OUTPUT_VARIABLE numbers OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  foreach(file number IN ZIP_LISTS files numbers)
    set_source_files_properties(${file} PROPERTIES UNITY_GROUP ${number})
  endforeach()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  # GCC takes an included source file for a header, where a type in an unnamed namespace would be a mistake.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
endfunction()
