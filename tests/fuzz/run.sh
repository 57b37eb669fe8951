#!/usr/bin/env bash
# Runs a fuzz target from its seeds, with its dictionary, on files in memory. An input that fails
# is left beside the program.
# Usage: run.sh PROGRAM [LIBFUZZER'S OPTION...] [FOLDER THAT KEEPS NEW INPUTS]
set -euo pipefail

here=$(cd "$(dirname "$0")" && pwd)
program=$(realpath "$1")
name=${program##*/fuzz_}
TMPDIR=$(mktemp -d -p /dev/shm 2>/dev/null || mktemp -d)
trap 'rm -rf "$TMPDIR"' EXIT
export TMPDIR

# libFuzzer adds what it finds to the first folder that it is given.
mkdir "$TMPDIR/found"
# Whole stacks of allocations are slow to keep, but with under two frames no leak is reported.
# libFuzzer's own status for a failure is the one that CTest takes for a skipped test.
ASAN_OPTIONS=malloc_context_size=2:quarantine_size_mb=16:${ASAN_OPTIONS-} \
    "$program" -dict="$here/words/$name.dict" -artifact_prefix="$program-" -timeout=60 \
    -error_exitcode=1 -close_fd_mask=1 -print_final_stats=1 \
    "${@:2}" "$TMPDIR/found" "$here/seeds/$name"
