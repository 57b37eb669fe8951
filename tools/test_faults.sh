#!/usr/bin/env bash
# Installs what is missing, and runs the tests that need a sanitizer, each in a build of its own.
# Usage: tools/test_faults.sh [address] [thread]
set -euo pipefail
# shellcheck source=tools/common.sh
source "$(dirname "$0")/common.sh"

(($#)) || set -- address thread
install_packages "${build_packages[@]}" "${sanitizer_packages[@]}"
# Kernels that tools/test.sh or the other build has compiled are not compiled again.
export POCL_CACHE_DIR=$build/cache/pocl/kcache
for sanitizer in "$@"; do
    build=$root/build-$sanitizer
    configure -DCMAKE_C_COMPILER=clang -DBANDWISE_SANITIZE="$sanitizer" -DBANDWISE_TESTS=ON >/dev/null
    cmake --build "$build" --target sanitized -- -j "$(nproc)" >/dev/null
    (cd "$build" && ctest -j 2 --output-on-failure -L sanitized &&
        sed -n '/ Test: /h; /^Faults injected/{x;/faults_injected/{x;p}}' Testing/Temporary/LastTest.log)
done
