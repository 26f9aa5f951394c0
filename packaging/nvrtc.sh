#!/usr/bin/env bash
# Gets NVRTC if the program $1 sees a GPU that lacks it. It tries conda-forge, NVIDIA's wheel and Debian in turn. The
# first two need no root, and go where Rootsweep looks however it is started.
set -euo pipefail
program=$(realpath "${1:?Give the path of the rootsweep program}")
# shellcheck source=packaging/setup.sh
source "$(dirname "$0")/setup.sh"

wanted_version() {
    "$program" devices --json | sed -n 's/.*"wanted_nvrtc": \([1-9][0-9]*\).*/\1/p' | sort -n | sed -n 1p
}

from_conda() {
    local package=cuda-nvrtc=$version
    ((version >= 12)) || package=cudatoolkit=11.8
    conda_program >/dev/null && conda_install "$folder/conda-$version" "$package"
}

from_wheel() {
    local package=nvidia-cuda-nvrtc-cu$version
    ((version < 13)) || package="nvidia-cuda-nvrtc==$version.*"
    python3 -m pip --version >/dev/null 2>&1 &&
        python3 -m pip install --quiet --upgrade --only-binary :all: --target "$folder/wheel-$version" "$package"
}

# Debian has these in non-free, beside its driver. The last is NVRTC 11.8.
from_debian() {
    local package
    can_use_apt || return
    for package in "libnvrtc$version" libnvrtc11.2; do
        if apt_offers "$package"; then
            apt_get update && apt_install "$package"
            return
        fi
    done
    return 1
}

from_wheel_with_new_pip() {
    ! python3 -m pip --version >/dev/null 2>&1 && can_use_apt && apt_get update && apt_install python3-pip &&
        PATH=/usr/bin:$PATH from_wheel
}

version=$(wanted_version)
[[ -n $version ]] || exit 0
if [[ -z ${ROOTSWEEP_NVRTC:-} ]]; then
    # Not under XDG_DATA_HOME, which a shell may set and the desktop's menu not.
    folder=$HOME/.local/share/rootsweep/nvrtc
    echo "The GPU needs NVRTC $version, NVIDIA's run-time compiler, which comes under NVIDIA's licence. Getting it." >&2
    for source in from_conda from_wheel from_debian from_wheel_with_new_pip; do
        if "$source" && [[ -z $(wanted_version) ]]; then exit 0; fi
    done
fi
echo "There is no NVRTC for the GPU, so the CPU will be used:" >&2
"$program" devices >&2
false # So that the caller knows.
