#!/usr/bin/env bash
# Installs what is missing, builds everything and runs the tests. Arguments go to ctest, such as -LE slow.
set -euo pipefail
# shellcheck source=packaging/setup.sh
source "$(dirname "$0")/setup.sh"

configure_tests
stage build cmake --build --preset "$preset" --parallel "$(nproc)"
stage tests ctest --preset "$preset" --parallel "$(nproc)" "$@"
