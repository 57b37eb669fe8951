#!/usr/bin/env bash
# Installs what is missing, builds, and puts bandwise in PREFIX: tools/install.sh [PREFIX]
# The default is ~/.local, or /usr/local for root.
set -euo pipefail
# shellcheck source=tools/common.sh
source "$(dirname "$0")/common.sh"

if (($# > 1)) || [[ ${1:-} == -* ]]; then
    echo "Usage: tools/install.sh [PREFIX]" >&2
    exit 2
fi
default=/usr/local
((EUID == 0)) || default=$HOME/.local
prefix=$(realpath --canonicalize-missing "${1:-$default}")

# Only the copying needs root, if anything does, so the build folder stays the user's.
runner=()
if ! mkdir -p "$prefix" 2>/dev/null || [[ ! -w $prefix ]]; then
    runner=(as_root)
    if ! as_root true 2>/dev/null; then
        echo "Only root can write to $prefix: name a folder of your own" >&2
        exit 1
    fi
fi

build_command
# This is `cmake --install`, which CMake 3.10 lacks.
rm -f "$build/install_manifest.txt"
"${runner[@]}" cmake -DCMAKE_INSTALL_PREFIX="$prefix" -P "$build/cmake_install.cmake" >/dev/null
if [[ $prefix == /usr/local ]] && ((EUID == 0 || ${#runner[@]})); then
    as_root ldconfig
fi

printf '\nbandwise is in %s, and the sample scene in %s\n' "$prefix/bin" \
    "$prefix/share/bandwise/models"
if [[ :$PATH: != *":$prefix/bin:"* ]]; then
    # shellcheck disable=SC2016  # it is for the user's shell to expand
    printf 'Put it on your path with: export PATH=%q:$PATH\n' "$prefix/bin"
fi
