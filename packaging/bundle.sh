#!/usr/bin/env bash
# Builds Rootsweep from Debian's packages, and packs it into build/rootsweep-VERSION-linux-x86_64.tar.gz.
set -euo pipefail
# shellcheck source=packaging/setup.sh
source "$(dirname "$0")/setup.sh"

install_missing
cmake --preset release
cmake --build --preset release --target rootsweep rootsweep_library rootsweep-gui
python3 -B packaging/bundle.py build/release build
