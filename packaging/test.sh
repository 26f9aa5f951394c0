#!/usr/bin/env bash
# Installs what is missing, builds everything and runs the tests. Arguments go to ctest, such as -LE slow.
set -euo pipefail
# shellcheck source=packaging/setup.sh
source "$(dirname "$0")/setup.sh"

get_packages 'libcminpack-dev librandom123-dev libopenmpi-dev openmpi-bin gfortran make pkgconf locales dpkg-dev file
    git appstream python3-numpy python3-pytest python3-mypy python3-sympy python3-pandas python3-matplotlib
    python3-venv python3-pip python3-setuptools-whl python3-wheel-whl' 'git pytest mypy ruff sympy pandas matplotlib-base'
get_ruff || echo "So ruff's test will be skipped." >&2
# A newer compiler's new warnings should not stop a user's build, so only CI makes them errors.
cmake --preset "$preset" -DROOTSWEEP_TESTS=ON ${CI:+-DROOTSWEEP_WERROR=ON}
cmake --build --preset "$preset" --parallel "$(nproc)"
ctest --preset "$preset" --parallel "$(nproc)" "$@"
