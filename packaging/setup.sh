# shellcheck shell=bash
# What start.sh, test.sh and CI share. Sourcing it moves to the project's root.
cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit

build_packages=(
    g++ cmake ninja-build python3 libfmt-dev libtbb-dev libeigen3-dev libboost-dev libcli11-dev nlohmann-json3-dev
    libpng-dev libmuparser-dev libgmp-dev libmpfr-dev libmpfi-dev libflint-dev libxxhash-dev libicu-dev patchelf
    qt6-base-dev qt6-svg-dev qt6-qpa-plugins qt6-wayland libgl-dev libqcustomplot-dev fonts-dejavu-core
    zlib1g-dev libzip-dev libpugixml-dev libsbml5-dev libyaml-cpp-dev libsuitesparse-dev
)
# Where apt lacks one of these, a package above holds its files. Arb is part of FLINT from Debian 13 on, and Qt's SVG
# plugins are part of its library before then.
packages_where_offered=(libflint-arb-dev qt6-svg-plugins)
mapfile -t conda_packages < <(sed -n '/^dependencies:/,$ s/^  - //p' packaging/environment.yml)

# Prints those of the named Debian packages that are missing.
missing_from_debian() {
    local package
    for package in "$@"; do
        [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || echo "$package"
    done
}

apt_offers() {
    [[ $(LC_ALL=C apt-cache policy "$1" 2>/dev/null) =~ Candidate:\ [0-9] ]]
}

# Prints those of the named Debian packages, and of those that the build needs, that are missing.
missing_for_build() {
    local package
    missing_from_debian "${build_packages[@]}" "$@"
    for package in $(missing_from_debian "${packages_where_offered[@]}"); do
        if apt_offers "$package"; then echo "$package"; fi
    done
}

# On a cluster sudo is often there, but not for its users.
can_use_apt() {
    command -v apt-get >/dev/null || return
    ((EUID == 0)) && return
    command -v sudo >/dev/null && { id -nG | grep -qwE 'sudo|admin|wheel' || sudo -n true 2>/dev/null; }
}

apt_get() {
    local as_root=()
    ((EUID == 0)) || as_root=(sudo)
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get "$@"
}

apt_install() {
    echo "Installing $*" >&2
    apt_get install --yes --no-install-recommends "$@"
}

# Installs those of the named Debian packages that are missing, along with what the build needs.
install_missing() {
    local missing
    if ! command -v apt-get >/dev/null; then
        echo "There is neither apt nor conda, so nothing is installed. CMake will name what it lacks." >&2
        return
    fi
    mapfile -t missing < <(missing_for_build "$@")
    ((${#missing[@]} > 0)) || return 0
    if ((EUID != 0)) && ! command -v sudo >/dev/null; then
        echo "Packages are missing, and there is no sudo. Install micromamba or Miniforge, which need no root, and" \
            "run this again. Or as root, run: apt-get install ${missing[*]}" >&2
        exit 3
    fi
    # On a new system apt knows what is on offer only after this.
    apt_get update
    mapfile -t missing < <(missing_for_build "$@")
    apt_install "${missing[@]}"
}

# Prints the path of micromamba, mamba or conda. The variables are for shells that hide them in functions.
conda_program() {
    local program
    for program in "${MAMBA_EXE:-}" micromamba mamba "${CONDA_EXE:-}" conda; do
        type -P "$program" && return
    done
    return 1
}

# missing_from_conda PREFIX PACKAGE...
missing_from_conda() {
    local package
    for package in "${@:2}"; do
        compgen -G "$1/conda-meta/${package%%=*}-[0-9]*.json" >/dev/null || echo "$package"
    done
}

# conda_install PREFIX PACKAGE... makes the environment if need be.
conda_install() {
    local program missing action=create
    mapfile -t missing < <(missing_from_conda "$@")
    ((${#missing[@]} > 0)) || return 0
    if ! program=$(conda_program); then
        echo "There is no micromamba, mamba or conda to install ${missing[*]}" >&2
        return 3
    fi
    [[ ! -d $1/conda-meta ]] || action=install
    echo "Installing ${missing[*]} from conda-forge into $1" >&2
    "$program" "$action" --yes --quiet --prefix "$1" --override-channels --channel conda-forge "${missing[@]}"
}

# Chooses where packages come from, and sets `preset` to release for Debian's or conda for conda-forge's, whose
# prefix is then `environment`. ROOTSWEEP_PACKAGES=debian or conda overrules it.
choose_packages() {
    local source=debian
    environment=$PWD/build/environment
    if [[ -n ${CONDA_PREFIX:-} && -z $(missing_from_conda "$CONDA_PREFIX" "${conda_packages[@]}") ]]; then
        environment=$CONDA_PREFIX
        source=conda
    elif [[ -n $(missing_for_build "$@") ]] && ! can_use_apt && conda_program >/dev/null; then
        source=conda
    fi
    case ${ROOTSWEEP_PACKAGES:-$source} in
    debian) preset=release ;;
    conda) preset=conda ;;
    *)
        echo "ROOTSWEEP_PACKAGES is debian or conda, not '$ROOTSWEEP_PACKAGES'" >&2
        exit 2
        ;;
    esac
}

# get_packages 'DEBIAN PACKAGES' 'CONDA PACKAGES' gets what the build needs and these, from one or the other.
get_packages() {
    local from_debian from_conda
    read -ra from_debian -d '' <<<"$1" || true
    read -ra from_conda -d '' <<<"$2" || true
    choose_packages "${from_debian[@]}"
    if [[ $preset == release ]]; then
        install_missing "${from_debian[@]}"
        return
    fi
    conda_install "$environment" "${conda_packages[@]}" "${from_conda[@]}"
    export PATH=$environment/bin:$PATH CC=$environment/bin/gcc CXX=$environment/bin/g++
}

# Debian 12 has no ruff.
get_ruff() {
    export PATH=$PATH:$PWD/build/tools/bin
    command -v ruff >/dev/null || conda_install "$PWD/build/tools" ruff
}

# Gets what the tests need, and configures the build that has them.
configure_tests() {
    get_packages 'ccache mold libcminpack-dev librandom123-dev libopenmpi-dev openmpi-bin gfortran make pkgconf locales
        dpkg-dev file git appstream python3-numpy python3-pytest python3-mypy python3-sympy python3-pandas
        python3-scipy python3-matplotlib python3-venv python3-pip python3-setuptools-whl python3-wheel-whl' \
        'git pytest mypy ruff sympy pandas scipy matplotlib-base'
    get_ruff || echo "So ruff's test will be skipped." >&2
    # A newer compiler's new warnings should not stop a user's build, so only CI makes them errors.
    cmake --preset "$preset" -DROOTSWEEP_TESTS=ON ${CI:+-DROOTSWEEP_WERROR=ON}
}

# stage NAME COMMAND... adds the command's time to the file that ROOTSWEEP_STAGE_TIMES names, if any.
stage() {
    local TIMEFORMAT="$1: %0R s, with %0U + %0S s of CPU time"
    { time ("${@:2}" 2>&3); } 3>&2 2>>"${ROOTSWEEP_STAGE_TIMES:-/dev/null}"
}
