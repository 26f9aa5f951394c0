# `cpack` in the build folder writes one .deb file for each component.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME rootsweep)
set(CPACK_PACKAGE_CONTACT "The Rootsweep developers")
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
  OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_VERBATIM_VARIABLES ON)

set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION math)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")

# What is loaded or started at run time is hidden from dpkg-shlibdeps, so it is named here.
set(CPACK_DEBIAN_CORE_PACKAGE_NAME rootsweep)
set(CPACK_DEBIAN_CORE_PACKAGE_RECOMMENDS "g++ | clang")
set(CPACK_DEBIAN_CORE_PACKAGE_SUGGESTS "rootsweep-gui, libnvrtc13 | libnvrtc12 | libnvrtc11.2")
set(CPACK_DEBIAN_CORE_DESCRIPTION "The command line, and the library for C, C++ and Fortran. With a C++
compiler the CPU is much faster. A GPU needs NVIDIA's driver and NVRTC.")

set(CPACK_DEBIAN_GUI_PACKAGE_DEPENDS "rootsweep (= ${PROJECT_VERSION}), qt6-qpa-plugins")
set(CPACK_DEBIAN_GUI_PACKAGE_RECOMMENDS "fonts-dejavu-core, hicolor-icon-theme, qt6-svg-plugins, qt6-wayland, shared-mime-info")
set(CPACK_DEBIAN_GUI_DESCRIPTION "The desktop app, with live plots of the basins of attraction.")

set(CPACK_DEBIAN_MPI_PACKAGE_DEPENDS "rootsweep (= ${PROJECT_VERSION}), openmpi-bin")
set(CPACK_DEBIAN_MPI_DESCRIPTION "The command line for clusters, on Open MPI.")

include(CPack)
