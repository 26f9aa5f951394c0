# Every folder named models/ holds code with no widgets, and goes into a library that cannot link them.
file(GLOB_RECURSE view_files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*.cpp */*.hpp)
list(REMOVE_ITEM view_files main.cpp)
set(model_files ${view_files})
list(FILTER model_files INCLUDE REGEX "(^|/)models/")
list(FILTER view_files EXCLUDE REGEX "(^|/)models/")

set(CMAKE_AUTOMOC ON)
set(CMAKE_AUTOMOC_PATH_PREFIX ON)

add_library(rootsweep_gui_models STATIC ${model_files})
rootsweep_unite(rootsweep_gui_models)
target_include_directories(rootsweep_gui_models PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(rootsweep_gui_models PUBLIC rootsweep_task Qt6::Gui)
target_precompile_headers(rootsweep_gui_models PRIVATE ${ROOTSWEEP_GUI_HEADERS})

add_library(rootsweep_gui_views STATIC ${view_files})
rootsweep_unite(rootsweep_gui_views)
target_link_libraries(rootsweep_gui_views
  PUBLIC rootsweep_gui_models Qt6::Widgets
  PRIVATE QCustomPlotQt6::QCustomPlotQt6 Qt6::Svg)
# Widget code waits for the user, so it is not worth the optimiser's time.
target_compile_options(rootsweep_gui_views PRIVATE -Og)
target_precompile_headers(rootsweep_gui_views PRIVATE ${ROOTSWEEP_WIDGET_HEADERS})

file(GLOB resources CONFIGURE_DEPENDS
  ${PROJECT_SOURCE_DIR}/resources/icons/*.svg
  ${PROJECT_SOURCE_DIR}/resources/examples/*.eqs
  ${PROJECT_SOURCE_DIR}/resources/examples/*.csv
  ${PROJECT_SOURCE_DIR}/docs/*.md
  ${PROJECT_SOURCE_DIR}/docs/images/*.png)
qt_add_resources(rootsweep_gui_models rootsweep_resources PREFIX / BASE ${PROJECT_SOURCE_DIR} FILES ${resources})

add_executable(rootsweep-gui main.cpp)
target_compile_definitions(rootsweep-gui PRIVATE ROOTSWEEP_VERSION="${PROJECT_VERSION}")
target_link_libraries(rootsweep-gui PRIVATE rootsweep_gui_views)
