# Every missing dependency stops CMake with the name of the Debian package that provides it.

# A compiler from a conda environment goes with that environment's libraries. It also compiles the CPU's kernels,
# since the environment may not be active then, and a cluster's own compiler may be too old.
get_filename_component(compiler_prefix ${CMAKE_CXX_COMPILER}/../.. ABSOLUTE)
if(EXISTS ${compiler_prefix}/conda-meta)
  set(ROOTSWEEP_CONDA_PREFIX ${compiler_prefix})
  list(PREPEND CMAKE_PREFIX_PATH ${compiler_prefix})
  # Its libraries run on its own libstdc++, which may be newer than the one that its compiler links against.
  add_link_options(LINKER:--allow-shlib-undefined)
  if(NOT ROOTSWEEP_KERNEL_CXX)
    set(ROOTSWEEP_KERNEL_CXX ${CMAKE_CXX_COMPILER})
  endif()
endif()

function(rootsweep_missing what debian_package)
  message(FATAL_ERROR "${what} was not found. Install it with: sudo apt-get install ${debian_package}\n"
    "With no root, build in the conda environment that packaging/environment.yml describes")
endfunction()

macro(rootsweep_require_package debian_package name)
  find_package(${name} QUIET ${ARGN})
  if(NOT ${name}_FOUND)
    rootsweep_missing(${name} ${debian_package})
  endif()
endmacro()

# For libraries that ship no CMake package. Defines the target external::<library>.
function(rootsweep_require_library debian_package library header)
  find_library(${library}_LIBRARY ${library})
  find_path(${library}_INCLUDE_DIR ${header} PATH_SUFFIXES ${ARGN})
  if(NOT ${library}_LIBRARY OR NOT ${library}_INCLUDE_DIR)
    rootsweep_missing(${library} ${debian_package})
  endif()
  add_library(external::${library} UNKNOWN IMPORTED GLOBAL)
  set_target_properties(external::${library} PROPERTIES
    IMPORTED_LOCATION ${${library}_LIBRARY} INTERFACE_INCLUDE_DIRECTORIES ${${library}_INCLUDE_DIR})
endfunction()

find_package(Threads REQUIRED)
rootsweep_require_package(libfmt-dev fmt)
if(fmt_VERSION VERSION_GREATER_EQUAL 12)
  # Without this, fmt/core.h no longer has fmt::format.
  target_compile_definitions(fmt::fmt INTERFACE FMT_DEPRECATED_HEAVY_CORE)
endif()
rootsweep_require_package(libtbb-dev TBB)
rootsweep_require_package(libeigen3-dev Eigen3 NO_MODULE)
# conda-forge's headers of Boost come with no CMake package, so CMake's own module must find them.
if(POLICY CMP0167)
  cmake_policy(SET CMP0167 OLD)
endif()
rootsweep_require_package(libboost-dev Boost)
rootsweep_require_package(libcli11-dev CLI11)
rootsweep_require_package(nlohmann-json3-dev nlohmann_json)
rootsweep_require_package(libpng-dev PNG)
rootsweep_require_package(libicu-dev ICU COMPONENTS i18n uc)
rootsweep_require_library(libmuparser-dev muparser muParser.h)
rootsweep_require_library(libgmp-dev gmp gmp.h)
rootsweep_require_library(libmpfr-dev mpfr mpfr.h)
rootsweep_require_library(libmpfi-dev mpfi mpfi.h)
# Arb has been part of FLINT since version 3.
rootsweep_require_library(libflint-dev flint flint/flint.h)
set(ROOTSWEEP_ARB external::flint)
if(NOT EXISTS ${flint_INCLUDE_DIR}/flint/acb.h)
  rootsweep_require_library(libflint-arb-dev flint-arb acb.h)
  list(PREPEND ROOTSWEEP_ARB external::flint-arb)
endif()
rootsweep_require_library(libxxhash-dev xxhash xxhash.h)

if(ROOTSWEEP_GUI)
  rootsweep_require_package("qt6-base-dev libgl-dev" Qt6 COMPONENTS Widgets PrintSupport)
  rootsweep_require_package(qt6-svg-dev Qt6Svg)
  rootsweep_require_package(libqcustomplot-dev QCustomPlotQt6)
endif()
if(ROOTSWEEP_TESTS AND ROOTSWEEP_QT_TESTS)
  rootsweep_require_package(qt6-base-dev Qt6 COMPONENTS Test)
  rootsweep_require_library(libcminpack-dev cminpack cminpack.h cminpack-1)
  find_path(RANDOM123_INCLUDE_DIR Random123/philox.h)
  if(NOT RANDOM123_INCLUDE_DIR)
    rootsweep_missing(Random123 librandom123-dev)
  endif()
endif()
