#!/usr/bin/env bash
# Checks what a Jetson needs, with toolchains that tools/test.sh does without. Run that first.
# Needs x86-64 Debian and micromamba; what it fetches stays in build/toolchains.
#
#   nvrtc    every portable kernel compiles with NVRTC 10.2, 12.9 and 13, and fits a TX1
#   old      the library and the command build with a TX1's gcc and CMake, without OpenCL
#   aarch64  they cross-build, and the tests that need no device pass under qemu
#
# With no arguments it does all three. Nothing is skipped: what can't be installed is a failure.
set -euo pipefail
# shellcheck source=tools/common.sh
source "$(dirname "$0")/common.sh"

toolchains=$build/toolchains
without_options=(-DBANDWISE_OPENCL=OFF -DBANDWISE_GDAL=OFF -DBANDWISE_MATLAB=OFF -DBANDWISE_MPI=OFF)
host_tests='io_|report_fit|report_layout|linear|compare|train_folds|train_solver|host_arena|host_cache|energy_faults|energy_loads|energy_meter'

# conda_install NAME PACKAGE...
conda_install() {
    [[ -f $toolchains/$1/installed ]] && return
    micromamba create --quiet --yes --prefix "$toolchains/$1" -c conda-forge "${@:2}"
    touch "$toolchains/$1/installed"
}

# run_tests FOLDER CTEST_ARGUMENT...
run_tests() {
    (cd "$1" && ctest -j "$(nproc)" --output-on-failure "${@:2}") | tee "$toolchains/tests.log"
    if grep --quiet Skipped "$toolchains/tests.log" ||
        ! grep --quiet '^100% tests passed' "$toolchains/tests.log"; then
        echo "Some of these tests were skipped, or none was found" >&2
        return 1
    fi
}

# build_in FOLDER CMAKE CMAKE_ARGUMENT...
build_in() {
    mkdir -p "$1"
    (cd "$1" && "$2" -DBANDWISE_WERROR=ON "${@:3}" "$root" >/dev/null)
    "$2" --build "$1" -- --keep-going -j "$(nproc)" >/dev/null
}

check_nvrtc() {
    conda_install nvrtc-10 cudatoolkit=10.2
    conda_install nvrtc-12 cuda-nvrtc=12.9
    [[ -f /usr/local/cuda/lib64/libnvrtc.so.13 ]] || conda_install nvrtc-13 cuda-nvrtc=13.0
    run_tests "$build" -R _nvrtc_
}

# conda-forge has no glibc 2.27, so this takes the next one and refuses symbols that are newer.
check_old() {
    conda_install old gcc_impl_linux-64=7.5 sysroot_linux-64=2.28 cmake=3.10 libpng zlib \
        libjpeg-turbo jansson expat
    local prefix=$toolchains/old folder=$toolchains/build-old
    PKG_CONFIG_LIBDIR=$prefix/lib/pkgconfig LDFLAGS=-Wl,-rpath,$prefix/lib,-rpath-link,$prefix/lib \
        build_in "$folder" "$prefix/bin/cmake" \
        -DCMAKE_C_COMPILER="$prefix/bin/x86_64-conda-linux-gnu-gcc" -DCMAKE_PREFIX_PATH="$prefix" \
        "${without_options[@]}" -DBANDWISE_TESTS=OFF
    if nm --dynamic "$folder"/bin/bandwise "$folder"/lib/*.so "$folder"/lib/bandwise/*.so |
        grep 'GLIBC_2\.28'; then
        echo "A TX1's glibc 2.27 lacks these" >&2
        return 1
    fi
    (run_sample_scene "$folder")
}

# As on a TX1, CUDA is the command's only back end. Its device here is the tests' stand-in.
run_sample_scene() {
    local scene=$root/models/indian-pines stand_in=$build/tests/cuda
    cd "$1"
    export LD_LIBRARY_PATH=$stand_in/driver:$stand_in/toolkit XDG_CACHE_HOME=$build/cache
    bin/bandwise train "$scene/cube.npy" "$scene/train.npy" --filter knn --quiet -o model.safetensors
    bin/bandwise classify "$scene/cube.npy" --model model.safetensors --quiet -o map.png
    bin/bandwise compare map.png "$scene/test.npy" --json |
        jq --exit-status '.overall_accuracy | select(. >= 0.86)'
}

# Unpacks arm64 packages into a folder, with package lists of its own: installing them beside the
# host's could remove some of those.
make_sysroot() {
    local sysroot=$1 state=$1/apt package
    [[ -f $sysroot/installed ]] && return
    mkdir -p "$state/lists/partial"
    local apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64
        -o Dir::State::Lists="$state/lists" -o Dir::State::status=/dev/null -o Dir::Cache="$state"
        -o APT::Sandbox::User="$(id -un)")
    "${apt[@]}" update || echo "Going on with the package lists that were read" >&2
    (cd "$state" && "${apt[@]}" download "${arm64_packages[@]}")
    for package in "$state"/*.deb; do
        dpkg-deb --extract "$package" "$sysroot"
    done
    # An absolute link would lead out of the folder.
    find "$sysroot" -type l -lname '/*' -print0 | while IFS= read -r -d '' link; do
        ln --symbolic --force "$sysroot$(readlink "$link")" "$link"
    done
    touch "$sysroot/installed"
}

check_aarch64() {
    install_packages "${cross_packages[@]}"
    local sysroot=$toolchains/arm64 folder=$toolchains/build-aarch64
    make_sysroot "$sysroot"
    BANDWISE_SYSROOT=$sysroot build_in "$folder" cmake "${without_options[@]}" \
        -DCMAKE_TOOLCHAIN_FILE="$root/cmake/aarch64.cmake"
    run_tests "$folder" -R "^($host_tests)"
}

mkdir -p "$toolchains"
(($#)) || set -- nvrtc old aarch64
for check in "$@"; do
    echo "== $check"
    "check_$check"
done
