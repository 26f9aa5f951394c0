# shellcheck shell=bash
# Shared by the tests of installed copies. It moves into a scratch folder that goes when the test ends.
set -euo pipefail
export LC_ALL=C.UTF-8
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

fail() {
    echo "FAIL: $*" >&2
    exit 1
}

# needs PROGRAM PACKAGE
needs() {
    command -v "$1" >/dev/null && return
    echo "SKIP: $1 is missing. Install it with: sudo apt-get install $2"
    exit 77
}

# prints WANTED COMMAND...
prints() {
    local found
    found=$("${@:2}")
    [[ $found == "$1" ]] || fail "${*:2} printed '$found', not '$1'"
}

# mentions PATTERN COMMAND...
mentions() {
    local found
    found=$("${@:2}")
    grep -qE -- "$1" <<<"$found" || fail "${*:2} did not print '$1', but: $found"
}
