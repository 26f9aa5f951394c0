#!/usr/bin/env bash
# Packs the build folder $1 into the bundle, and runs that from another folder.
packaging=$(realpath "$(dirname "$0")/../../packaging")
# shellcheck source=/dev/null
source "$(dirname "$0")/checks.sh"
needs patchelf patchelf
needs file file

archive=$(python3 -B "$packaging/bundle.py" "$1" .)
name=rootsweep-$(<"$packaging/version.txt")-linux-$(uname -m)
[[ ${archive##*/} == "$name.tar.gz" ]] || fail "the archive is $archive"
mkdir 'a folder'
tar --extract --file "$archive" --directory 'a folder'
[[ $(ls 'a folder') == "$name" ]] || fail "the archive must have one top folder"
top="$PWD/a folder/$name"

mentions "$(<"$packaging/version.txt")" "$top/bin/rootsweep" --version
mentions 2.40482 "$top/bin/rootsweep" solve -e 'var x in [2, 3]; besselj(0, x) = 0'
env -u DISPLAY -u WAYLAND_DISPLAY -u QT_PLUGIN_PATH HOME="$PWD" QT_DEBUG_PLUGINS=1 \
    "$top/bin/rootsweep-gui" "$top/share/rootsweep/examples/cubic.eqs" --export basins.png 2>plugins.log
mentions 'PNG image' file basins.png
mentions "$top/lib/plugins/platforms/libqoffscreen.so" cat plugins.log

from_system='lib(c|m|mvec|dl|rt|pthread|resolv|stdc\+\+|gcc_s|fontconfig|freetype)\.so|ld-linux'
while IFS= read -rd '' file; do
    for library in $(patchelf --print-needed "$file"); do
        [[ $library =~ $from_system || -e $top/lib/$library ]] || fail "$file needs $library, which is not packed"
    done
done < <(find "$top" -type f \( -name '*.so*' -o -name rootsweep -o -name rootsweep-gui \) -print0)
for file in lib/plugins/platforms/libq{xcb,wayland-generic}.so share/doc/rootsweep/{app.md,licences/{LGPL-3,GPL-3}}; do
    [[ -s $top/$file ]] || fail "$file is missing"
done

# It does nothing unless a GPU lacks NVRTC, and with this variable set it never downloads.
ROOTSWEEP_NVRTC=none CUDA_VISIBLE_DEVICES='' "$top/bin/rootsweep-get-nvrtc"
