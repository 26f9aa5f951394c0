# shellcheck shell=bash
# What start.sh, test.sh and CI share. Sourcing it moves to the project's root.
cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit

build_packages=(
    g++ cmake ninja-build libfmt-dev libtbb-dev libeigen3-dev libboost-dev libcli11-dev nlohmann-json3-dev libpng-dev
    libmuparser-dev libgmp-dev libmpfr-dev libmpfi-dev libflint-arb-dev libxxhash-dev
    qt6-base-dev qt6-svg-dev qt6-qpa-plugins libgl-dev libqcustomplot-dev fonts-dejavu-core
)

# Installs those of the named Debian packages that are missing, along with what the build needs.
install_missing() {
    local package missing=() as_root=()
    if ! command -v apt-get >/dev/null; then
        echo "This is not Debian, so nothing is installed. CMake will name what it lacks." >&2
        return
    fi
    for package in "${build_packages[@]}" "$@"; do
        if [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$package" 2>/dev/null) != installed ]]; then
            missing+=("$package")
        fi
    done
    ((${#missing[@]} > 0)) || return 0
    if ((EUID != 0)); then
        if ! command -v sudo >/dev/null; then
            echo "Packages are missing, and there is no sudo. As root, run: apt-get install ${missing[*]}" >&2
            exit 3
        fi
        as_root=(sudo)
    fi
    echo "Installing ${missing[*]}" >&2
    "${as_root[@]}" apt-get update
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends "${missing[@]}"
}
