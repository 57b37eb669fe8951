#!/usr/bin/env bash
# planted.sh ROOT: check.sh catches each kind of fault that is planted in a copy of the tree.
# shellcheck disable=SC2016 # the backticks are Markdown's
set -euo pipefail
root=$1
copy=$(mktemp -d)
trap 'rm -rf "$copy"' EXIT
cp -r "$root"/{backends,cl,docs,host,src,tools} "$copy"

# catches FINDING FILE EDIT: sed's EDIT of FILE, which starts as one line if it is new.
catches() {
    local findings
    mkdir -p "$(dirname "$copy/$2")"
    [[ -e $root/$2 ]] || echo >"$copy/$2"
    sed -i "$3" "$copy/$2"
    if findings=$(bash "$(dirname "$0")/check.sh" "$copy") || [[ $findings != *"$1"* ]]; then
        echo "FAILED: expected \"$1\", not \"$findings\""
        exit 1
    fi
    rm "$copy/$2"
    [[ ! -e $root/$2 ]] || cp "$root/$2" "$copy/$2"
}

catches 'host/plan.c:1: host may not include src/ops' host/plan.c '1i #include "src/ops/list.h"'
catches 'tools/cli may not include host' tools/cli/new.c '1i #  include <host/arena.h>'
catches 'src/include may not include host' src/include/bandwise/status.h '1i #include "host/error.h"'
catches 'src/knn may not include src/io' src/knn/deeper/new.h '1i #include "src/io/file.h"'
catches 'from the root of the tree' backends/cuda/new.c '1i #include "../../src/ops/list.h"'
catches 'src/new/job.c: its folder is not in the table' src/new/job.c '1i #include <math.h>'
catches 'src/ops is not below host' docs/architecture.md '/^| `host` |.*| |$/s#| |$#| `src/ops` |#'
catches 'backends includes nothing of cl' docs/architecture.md '/^| `backends` |/s# |$#, `cl` |#'
