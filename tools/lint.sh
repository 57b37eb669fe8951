#!/usr/bin/env bash
# Checks the format and lints all C, OpenCL, shell and Python. Runs every check before it fails.
set -euo pipefail
# shellcheck source=tools/common.sh
source "$(dirname "$0")/common.sh"

# A folder of its own lets this run beside the tests.
build=$root/build-lint
failed=()

check() {
    echo "== $1"
    "${@:2}" || failed+=("$1")
}

# Includes files that are not yet committed.
sources() {
    git ls-files -z --cached --others --exclude-standard -- "$@"
}

check_format() {
    sources '*.c' '*.h' '*.cl' | xargs -0 clang-format --dry-run --Werror
}

# Only what this machine builds has compiler flags to lint with.
check_c() {
    jq -j --arg build "$build/" \
        '[.[].file | select(endswith(".c") and (startswith($build) | not))] | unique[] + "\u0000"' \
        "$build/compile_commands.json" |
        xargs -0 -n 1 -P "$(nproc)" clang-tidy --quiet -p "$build" 2>&1 |
        sed '/ warnings\? generated\.$/d'
}

check_shell() {
    sources '*.sh' '*.bash' .ci/run tools/peers/run 'tests/docs/bin/*' | xargs -0 shellcheck --external-sources
}

cd "$root"
install_packages "${build_packages[@]}" "${test_packages[@]}" "${lint_packages[@]}"
make_environment "$build/venv" tools/lint-requirements.txt
configure -DBANDWISE_TESTS=ON >/dev/null

check clang-format check_format
check clang-tidy check_c
check shellcheck check_shell
check "ruff check" "$build/venv/bin/ruff" check
check "ruff format" "$build/venv/bin/ruff" format --check
check mypy "$build/venv/bin/mypy" --strict

if ((${#failed[@]})); then
    printf 'Failed: %s\n' "${failed[@]}" >&2
    exit 1
fi
