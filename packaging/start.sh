#!/usr/bin/env bash
# Installs what is missing, builds Rootsweep and starts the app. With no display, it solves an example instead.
set -euo pipefail
caller_folder=$PWD
# shellcheck source=packaging/setup.sh
source "$(dirname "$0")/setup.sh"

# shellcheck disable=SC2119 # The build's own packages are enough.
install_missing
cmake --preset release
cmake --build --preset release --target rootsweep rootsweep-gui
programs=$PWD/build/release/bin

if [[ -n ${DISPLAY:-}${WAYLAND_DISPLAY:-} ]]; then
    cd "$caller_folder"
    exec "$programs/rootsweep-gui" "$@"
fi
"$programs/rootsweep" basins resources/examples/cubic.eqs --size 1024x1024 --png build/cubic-basins.png
echo "There is no display, so the app was not started. An example was solved instead."
echo "Its basins are in $PWD/build/cubic-basins.png, and the programs are in $programs."
