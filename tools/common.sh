# shellcheck shell=bash
# What the scripts here share. Source it; it sets $root and $build.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=$root/build

# shellcheck source=tools/packages.sh
source "$root/tools/packages.sh"

# Arguments go to CMake. CMake 3.10 has neither -B nor --parallel.
configure() {
    mkdir -p "$build"
    (cd "$build" && cmake "$@" "$root")
}

compile() {
    cmake --build "$build" -- -j "$(nproc)"
}

# Leaves the command in build/bin, without needing the tests' packages.
build_command() {
    install_packages "${build_packages[@]}"
    if [[ -f $build/CMakeCache.txt ]]; then
        configure
    else
        configure -DBANDWISE_TESTS=OFF
    fi
    compile
}

# For proving that an install needs nothing from the build folder. Call show_build on exit.
hide_build() {
    [[ ! -d $build ]] || mv --no-target-directory "$build" "$build-hidden"
}

show_build() {
    [[ ! -d $build-hidden ]] || mv --no-target-directory "$build-hidden" "$build"
}

# Makes the virtual environment FOLDER from the file REQUIREMENTS, and again when that changes.
make_environment() {
    local folder=$1 requirements=$2
    cmp --silent "$requirements" "$folder/requirements.txt" && return
    install_packages "${python_packages[@]}"
    python3 -m venv --clear "$folder"
    "$folder/bin/python" -m pip install --quiet --disable-pip-version-check -r "$requirements"
    cp "$requirements" "$folder/requirements.txt"
}
