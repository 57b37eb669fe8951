#!/usr/bin/env bash
# Installs the .deb and a plain install in a temporary folder, hides the build folder, and uses each:
# the command classifies the sample scene, and so does the C example when built with CMake and with
# pkg-config. It needs no root, and dpkg works on a copy of the machine's database.
set -euo pipefail
# shellcheck source=tools/common.sh
source "$(dirname "$0")/common.sh"

work=$(mktemp -d)
trap 'show_build; rm -rf "$work"' EXIT

fail() {
    echo "$*" >&2
    exit 1
}

check_dependencies() {
    local needed wanted
    needed=$(dpkg-deb --field "$1" Depends)
    wanted=$(dpkg-deb --field "$1" Recommends)
    [[ $needed == *libpng* && $needed == *libjansson* ]] || fail "Depends is only: $needed"
    [[ ! $needed =~ gdal|matio|hdf5|mpi|opencl|bandwise ]] || fail "Depends has too much: $needed"
    [[ $wanted == *pocl* && $wanted == *libopencl* ]] || fail "Recommends is only: $wanted"
}

# install_deb FILE ROOT: dpkg checks the dependencies against what the machine has.
install_deb() {
    local database=$work/dpkg
    mkdir -p "$2" "$database"/{info,updates}
    cp /var/lib/dpkg/status "$database"
    # Without its files' lists, it warns about every other package.
    PATH=$PATH:/usr/sbin:/sbin dpkg --force-not-root --no-triggers --log=/dev/null \
        --instdir="$2" --admindir="$database" --install "$1" 2>&1 |
        sed '/files list file for package/d'
}

# use_install PREFIX
use_install() (
    local prefix=$1 scene=$1/share/bandwise/models/indian-pines examples=$1/share/bandwise/examples
    echo "== $prefix"
    cd "$(mktemp -d --tmpdir="$work")"
    unset LD_LIBRARY_PATH
    export XDG_CACHE_HOME=$work/cache BANDWISE_TUNING=
    PKG_CONFIG_PATH=$(dirname "$(find "$prefix" -name bandwise.pc)")
    export PKG_CONFIG_PATH

    "$prefix/bin/bandwise" classify "$scene/cube.npy" --model "$scene/linear.safetensors" -o map.npy
    "$prefix/bin/bandwise" compare map.npy "$scene/test.npy" --json |
        jq --exit-status '.overall_accuracy | select(. >= 0.88)'

    cmake -DCMAKE_PREFIX_PATH="$prefix" "$examples" >/dev/null
    grep --quiet --fixed-strings "bandwise_DIR:PATH=$prefix/" CMakeCache.txt
    cmake --build . >/dev/null
    ./classify "$scene/cube.npy" "$scene/linear.safetensors" cmake.npy
    cmp map.npy cmake.npy

    # shellcheck disable=SC2046  # each flag is a word
    cc "$examples/classify.c" -o linked $(pkg-config --cflags --libs bandwise) \
        -Wl,-rpath,"$(pkg-config --variable=libdir bandwise)"
    ./linked "$scene/cube.npy" "$scene/linear.safetensors" pkg-config.npy
    cmp map.npy pkg-config.npy
)

install_packages "${deb_packages[@]}" jq
"$root/tools/install.sh" "$work/first" >/dev/null
mv "$work/first" "$work/moved"
(cd "$build" && cpack -B "$work/package")
check_dependencies "$work"/package/*.deb
install_deb "$work"/package/*.deb "$work/deb"

hide_build
use_install "$work/moved"
use_install "$work/deb/usr"
echo "Both installs work"
