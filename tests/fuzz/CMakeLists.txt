# Each <name>_fuzz.cpp is a libFuzzer target. The `run` script beside it builds them with clang, in a folder
# of their own. An ordinary build only compiles them, which keeps them in step with the engine.
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_fuzz.cpp)
foreach(source IN LISTS sources)
  get_filename_component(name ${source} NAME_WE)
  if(NOT ROOTSWEEP_SANITIZE MATCHES "fuzzer-no-link")
    add_library(${name} OBJECT ${source})
    target_link_libraries(${name} PRIVATE rootsweep_language)
    continue()
  endif()

  # Sanitized builds are slow, so a target takes only the reader's layers and the files that it names in
  # lines such as "// Also builds: task/field.cpp".
  file(STRINGS ${source} lines REGEX "^// Also builds: ")
  list(TRANSFORM lines REPLACE "^// Also builds: " "")
  string(REPLACE " " ";" also_builds "${lines}")
  list(TRANSFORM also_builds PREPEND ${PROJECT_SOURCE_DIR}/engine/)
  add_executable(${name} ${source} ${also_builds})
  rootsweep_unite(${name})
  target_link_libraries(${name} PRIVATE rootsweep_language)
  target_link_options(${name} PRIVATE -fsanitize=fuzzer)
endforeach()
