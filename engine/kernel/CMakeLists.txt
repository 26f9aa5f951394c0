rootsweep_add_layer()

# The headers are compiled again at run time, so the program carries their text.
# Each family of special functions keeps its kernel code beside its rows.
file(GLOB_RECURSE headers CONFIGURE_DEPENDS *.hpp ${PROJECT_SOURCE_DIR}/engine/expr/special/*.hpp)
list(FILTER headers EXCLUDE REGEX "/embedded.hpp$")
set(embed ${PROJECT_SOURCE_DIR}/packaging/cmake/EmbedText.cmake)
add_custom_command(OUTPUT embedded_headers.inc
  COMMAND ${CMAKE_COMMAND} "-DFILES=${headers}" -DBASE=${PROJECT_SOURCE_DIR}/engine -DOUTPUT=embedded_headers.inc -P ${embed}
  DEPENDS ${headers} ${embed}
  VERBATIM)
target_sources(rootsweep_kernel PRIVATE embedded_headers.inc)
target_include_directories(rootsweep_kernel PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
