# Builds the command line, the library and the Python package with no root. start.sh and test.sh use the active
# environment if it has all of these, and otherwise make their own.
name: rootsweep
channels:
  - conda-forge
  - nodefaults
dependencies:
  - gcc=13
  - gxx=13
  - cmake
  - ninja
  - patchelf
  - cli11
  - eigen=3
  - fmt
  - gmp
  - icu
  - libboost-headers
  - libflint
  - libpng
  - libsbml
  - suitesparse
  - libzip
  - mpfi
  - mpfr
  - muparser
  - nlohmann_json
  - pugixml
  - yaml-cpp
  - tbb-devel
  - xxhash
  - zlib
  - python
  - numpy
  - pip
  - setuptools
  - wheel
