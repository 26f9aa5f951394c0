#!/usr/bin/env bash
# Makes the Debian packages of the build folder $1, checks their dependencies, and runs what they hold.
# shellcheck source=/dev/null
source "$(dirname "$0")/checks.sh"
needs dpkg-shlibdeps dpkg-dev
needs file file
needs appstreamcli appstream

cpack --config "$1/CPackConfig.cmake" -B "$PWD" >cpack.log || fail "$(cat cpack.log)"
for package in ./*.deb; do dpkg-deb --extract "$package" root; done

mentions 'libmuparser' dpkg-deb --field rootsweep_*.deb Depends
mentions 'libsbml' dpkg-deb --field rootsweep_*.deb Depends
if dpkg-deb --field rootsweep_*.deb Depends | grep -E 'qt|openmpi|cuda|nvrtc'; then
    fail "the command line's package must suit a bare cluster node"
fi
mentions 'librootsweep.so.1' dpkg-deb --contents rootsweep_*.deb
for compiled_in in CLI11 Eigen 'Niels Lohmann'; do mentions "$compiled_in" cat root/usr/share/doc/rootsweep/NOTICES; done
mentions 1.41421 root/usr/bin/rootsweep solve -e 'x^2 = 2'

if [[ -e $1/bin/rootsweep-gui ]]; then
    mentions 'libqcustomplot' dpkg-deb --field rootsweep-gui_*.deb Depends
    for file in applications/rootsweep.desktop icons/hicolor/scalable/apps/rootsweep.svg mime/packages/rootsweep.xml; do
        [[ -s root/usr/share/$file ]] || fail "$file is missing"
    done
    # The project has no home page, which is a warning from AppStream 1.0 on.
    appstreamcli validate --no-net root/usr/share/metainfo/*.metainfo.xml >validation || true
    mentions Validation cat validation
    if grep -E '^[EW]:' validation | grep -v url-homepage-missing; then fail "the AppStream file is not valid"; fi
    env -u DISPLAY -u WAYLAND_DISPLAY HOME="$PWD" root/usr/bin/rootsweep-gui root/usr/share/rootsweep/examples/cubic.eqs --export basins.png
    mentions 'PNG image' file basins.png
fi
