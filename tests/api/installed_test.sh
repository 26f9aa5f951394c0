#!/usr/bin/env bash
# Installs the build folder $1, moves the copy, and builds and runs each example of the library against it.
tests=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=/dev/null
source "$tests/checks.sh"
needs gfortran gfortran
needs pkg-config pkgconf

cmake --install "$1" --prefix "$PWD/first" --component core >/dev/null
mv first prefix
prefix=$PWD/prefix
examples=$prefix/share/doc/rootsweep/examples
library=$(find "$prefix" -name librootsweep.so.1)

mentions certified "$prefix/bin/rootsweep" solve "$prefix/share/rootsweep/examples/cubic.eqs"
for part in '^.SS solve' '^.SS devices' 'max\\-iterations'; do
    mentions "$part" zcat "$prefix/share/man/man1/rootsweep.1.gz"
done

manual=$prefix/share/doc/rootsweep
links=$(grep -ohP '\]\(\K(?!http|0\))[^)#]+' "$manual"/*.md | sort -u)
for link in $links; do
    [[ -e $manual/$link ]] || fail "the installed manual links to $link, which is missing"
done

declared=$(grep -oP '^ROOTSWEEP_API .*?\Krootsweep_\w+(?=\()' "$prefix/include/rootsweep.h" | sort)
exported=$(nm -D --defined-only "$library" | awk '$2 != "A" { sub(/@.*/, "", $3); print $3 }' | sort)
[[ -n $declared && $exported == "$declared" ]] || fail "the library exports: $exported"

run_examples() {
    prints $'-4 -3\n-3 -4\n3 4\n4 3' "$1/solve"
    prints $'-3\n1\n2\ncomplete' "$1/prove"
    prints $'  1.08860  1.49870  1.86209\n  1.08860  1.49870  1.86209' "$1/kepler"
}

export PKG_CONFIG_PATH=${library%/*}/pkgconfig
read -ra flags <<<"$(pkg-config --cflags --libs rootsweep)"
module=$(pkg-config --variable=fortran_module rootsweep)
strict=(-Wall -Wextra -Werror -pedantic)
cc -std=c99 "${strict[@]}" "$examples/solve.c" "${flags[@]}" -o solve
c++ -std=c++17 "${strict[@]}" "$examples/prove.cpp" "${flags[@]}" -o prove
fortran=(gfortran -std=f2008 "${strict[@]}" -fopenmp "-ffpe-trap=invalid,zero,overflow" "$module")
"${fortran[@]}" "$examples/kepler.f90" "${flags[@]}" -o kepler
OMP_NUM_THREADS=3 run_examples .
"${fortran[@]}" -fcheck=all "$tests/module_test.f90" "${flags[@]}" -o module_test
prints passed ./module_test

cmake -S "$examples" -B with-cmake -G Ninja -DCMAKE_PREFIX_PATH="$prefix" >/dev/null
cmake --build with-cmake
run_examples with-cmake
