#!/usr/bin/env bash
# Installs what is missing, builds everything and runs the tests. Arguments go to ctest, such as -LE slow.
set -euo pipefail
# shellcheck source=packaging/setup.sh
source "$(dirname "$0")/setup.sh"

install_missing libcminpack-dev librandom123-dev libopenmpi-dev openmpi-bin gfortran make pkgconf python3-numpy \
    locales dpkg-dev file
# A newer compiler's new warnings should not stop a user's build, so only CI makes them errors.
cmake --preset release -DROOTSWEEP_TESTS=ON ${CI:+-DROOTSWEEP_WERROR=ON}
cmake --build --preset release --parallel "$(nproc)"
ctest --preset release --parallel "$(nproc)" "$@"
