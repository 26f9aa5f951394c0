# What is installed, in three components: "core" (the command line and the library, with no Qt), "gui" and
# "mpi". Each becomes a Debian package.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)
set(documents ${CMAKE_INSTALL_DATADIR}/doc/rootsweep)

install(TARGETS rootsweep COMPONENT core)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs/ DESTINATION ${documents} COMPONENT core)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/resources/examples DESTINATION ${CMAKE_INSTALL_DATADIR}/rootsweep COMPONENT core)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION ${documents} RENAME copyright COMPONENT core)
install(FILES NOTICES DESTINATION ${documents} COMPONENT core)
install(PROGRAMS rootsweep-get-nvrtc TYPE BIN COMPONENT core)
install(FILES nvrtc.sh setup.sh environment.yml DESTINATION share/rootsweep/packaging COMPONENT core)

# The manual page is made from the program's own help, so the two cannot differ.
install(CODE "
  set(PROGRAM \"$<TARGET_FILE:rootsweep>\")
  set(VERSION ${PROJECT_VERSION})
  set(FOLDER \"${CMAKE_CURRENT_BINARY_DIR}/man1\")
  include(\"${CMAKE_CURRENT_SOURCE_DIR}/cmake/ManualPage.cmake\")" COMPONENT core)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/man1/rootsweep.1.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 COMPONENT core)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/Rootsweep)
install(TARGETS rootsweep_library EXPORT RootsweepTargets COMPONENT core INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT RootsweepTargets NAMESPACE Rootsweep:: DESTINATION ${package_folder} COMPONENT core)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/engine/api/include/ TYPE INCLUDE COMPONENT core)
configure_package_config_file(library/RootsweepConfig.cmake.in RootsweepConfig.cmake
  INSTALL_DESTINATION ${package_folder} PATH_VARS CMAKE_INSTALL_INCLUDEDIR)
write_basic_package_version_file(RootsweepConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/RootsweepConfig.cmake ${CMAKE_CURRENT_BINARY_DIR}/RootsweepConfigVersion.cmake
  DESTINATION ${package_folder} COMPONENT core)

# Paths are relative to the file itself, since --prefix may move the installation after configuring.
file(RELATIVE_PATH pkgconfig_to_include ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(library/rootsweep.pc.in rootsweep.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/rootsweep.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig COMPONENT core)

if(TARGET rootsweep-gui)
  install(TARGETS rootsweep-gui COMPONENT gui)
  install(FILES desktop/rootsweep.desktop DESTINATION ${CMAKE_INSTALL_DATADIR}/applications COMPONENT gui)
  install(FILES desktop/rootsweep.xml DESTINATION ${CMAKE_INSTALL_DATADIR}/mime/packages COMPONENT gui)
  install(FILES ${PROJECT_SOURCE_DIR}/resources/icons/rootsweep.svg
    DESTINATION ${CMAKE_INSTALL_DATADIR}/icons/hicolor/scalable/apps COMPONENT gui)
  install(FILES desktop/rootsweep-gui.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 COMPONENT gui)
  install(FILES ${PROJECT_SOURCE_DIR}/gui/LICENSE DESTINATION ${documents}-gui RENAME copyright COMPONENT gui)
  install(FILES NOTICES DESTINATION ${documents}-gui COMPONENT gui)
  install(FILES desktop/io.rootsweep.Rootsweep.metainfo.xml DESTINATION ${CMAKE_INSTALL_DATADIR}/metainfo COMPONENT gui)
endif()

if(TARGET rootsweep-mpi)
  install(TARGETS rootsweep-mpi COMPONENT mpi)
  install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION ${documents}-mpi RENAME copyright COMPONENT mpi)
  install(FILES NOTICES DESTINATION ${documents}-mpi COMPONENT mpi)
endif()

include(DebianPackages)
