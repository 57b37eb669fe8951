#!/usr/bin/env bash
# Installs what is missing, and fuzzes the parsers under ASan and UBSan, one after another. Each
# goes on from the inputs that earlier runs kept in build-address/corpus.
# Usage: tools/fuzz.sh [SECONDS [TARGET...]]    The default is 600 seconds for every target.
set -euo pipefail
# shellcheck source=tools/common.sh
source "$(dirname "$0")/common.sh"

seconds=${1:-600}
targets=("${@:2}")
known=("$root"/tests/fuzz/seeds/*)
known=("${known[@]##*/}")
((${#targets[@]})) || targets=("${known[@]}")
for target in "${targets[@]}"; do
    if [[ ! $seconds =~ ^[1-9][0-9]*$ || " ${known[*]} " != *" $target "* ]]; then
        echo "Usage: $0 [SECONDS [TARGET...]]; the targets are ${known[*]}" >&2
        exit 2
    fi
done

build=$root/build-address
install_packages "${build_packages[@]}" "${sanitizer_packages[@]}"
configure -DCMAKE_C_COMPILER=clang -DBANDWISE_SANITIZE=address -DBANDWISE_TESTS=ON >/dev/null
cmake --build "$build" --target fuzzers -- -j "$(nproc)" >/dev/null

for target in "${targets[@]}"; do
    corpus=$build/corpus/$target
    mkdir -p "$corpus"
    if ! "$root/tests/fuzz/run.sh" "$build/tests/fuzz/fuzz_$target" -max_total_time="$seconds" \
        "$corpus" 2>"$corpus.log"; then
        tail -n 60 "$corpus.log" >&2
        echo "$target: failed; the whole log is $corpus.log" >&2
        exit 1
    fi
    echo "$target: $(grep '^Done' "$corpus.log"), no findings"
done
