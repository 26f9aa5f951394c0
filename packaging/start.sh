#!/usr/bin/env bash
# Installs what is missing, builds Rootsweep, gets NVRTC for a GPU, and starts the app. With no display, or with no
# root and so no app, it solves an example instead.
set -euo pipefail
caller_folder=$PWD
# shellcheck source=packaging/setup.sh
source "$(dirname "$0")/setup.sh"

get_packages '' ''
targets=(rootsweep rootsweep_library rootsweep_python)
[[ $preset == conda ]] || targets+=(rootsweep-gui)
cmake --preset "$preset"
cmake --build --preset "$preset" --target "${targets[@]}"
programs=$PWD/build/$preset/bin
packaging/nvrtc.sh "$programs/rootsweep" || true

if [[ $preset == release && -n ${DISPLAY:-}${WAYLAND_DISPLAY:-} ]]; then
    cd "$caller_folder"
    exec "$programs/rootsweep-gui" "$@"
fi
"$programs/rootsweep" basins resources/examples/cubic.eqs --size 1024x1024 --png build/cubic-basins.png
"$programs/rootsweep" devices
if [[ $preset == conda ]]; then
    echo "The app was not built, since conda-forge lacks QCustomPlot. An example was solved instead."
    echo "For Python, activate $environment and run: pip install --no-build-isolation $PWD"
else
    echo "There is no display, so the app was not started. An example was solved instead."
fi
echo "Its basins are in $PWD/build/cubic-basins.png, and the programs are in $programs."
