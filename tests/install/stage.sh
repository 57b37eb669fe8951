#!/usr/bin/env bash
# stage.sh CMAKE BUILD FOLDER: installs under FOLDER. Going by components leaves alone the list of
# files, install_manifest.txt, with which the user may want to undo an install of their own.
set -euo pipefail
rm -rf "$3"
for component in runtime models development manual; do
    DESTDIR=$3 "$1" -DCOMPONENT=$component -P "$2/cmake_install.cmake"
done
