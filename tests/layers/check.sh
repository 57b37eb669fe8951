#!/usr/bin/env bash
# check.sh ROOT: the includes of the tree at ROOT are those that its docs/architecture.md allows.
set -euo pipefail
rules=$(realpath "$(dirname "$0")/includes.awk")
cd "$1"
mapfile -t sources < <(find backends cl host src tools -name '*.[ch]' -o -name '*.cl' | sort)
awk -f "$rules" docs/architecture.md "${sources[@]}"
