# shellcheck shell=bash
# Runs each test_* function of the script that sources this, in an empty folder of its own.
# That script takes the path of the command as its argument, and ends by calling run_tests.
# shellcheck disable=SC2034  # the variables are read by the tests

program=$(realpath "$1")
scene=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../../models/indian-pines")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
# What the latest command printed, kept outside the test's folder so that its files can be counted.
stdout=$scratch/stdout
stderr=$scratch/stderr
export BANDWISE_TUNING=

fail() {
    printf '%s\n' "$*" '--- standard output' "$(<"$scratch/stdout")" \
        '--- standard error' "$(<"$stderr")"
    exit 1
}

# bandwise ARGUMENT...: must succeed.
bandwise() {
    "$program" "$@" >"$stdout" 2>"$stderr" || fail "exit status $? from: bandwise $*"
}

# contains FILE PATTERN
contains() {
    grep --quiet --extended-regexp -- "$2" "$1" || fail "$(basename "$1") lacks: $2"
}

# holds FILE CONDITION: a jq expression must be true of the JSON in the file.
holds() {
    [[ $(jq "$2" "$1") == true ]] || fail "not true of $(basename "$1"): $2"
}

same_maps() {
    bandwise compare "$1" "$2" --json
    holds "$stdout" '.overall_accuracy >= 0.9999'
}

# has_module NAME: if not, it says that something is skipped.
has_module() {
    [[ -e $(dirname "$program")/../lib/bandwise/$1.so ]] || ! echo "skipped: there is no $1 module"
}

folder_contents() {
    find . -type f -exec cksum {} + | sort
}

# expect_one_error PATTERN: apart from the notice that a cold kernel cache gives.
expect_one_error() {
    [[ $(grep -vc '^bandwise: compiling' "$stderr") == 1 ]] || fail "not one line of error"
    contains "$stderr" "^bandwise: .*$1"
}

# refuses STATUS PATTERN ARGUMENT...: fails with one matching line, and changes no file.
refuses() {
    local expected=$1 pattern=$2 status=0 before
    shift 2
    before=$(folder_contents)
    "$program" "$@" >"$stdout" 2>"$stderr" || status=$?
    ((status == expected)) || fail "exit status $status, not $expected, from: bandwise $*"
    expect_one_error "$pattern"
    [[ ! -s $stdout ]] || fail "results were printed by: bandwise $*"
    [[ $(folder_contents) == "$before" ]] || fail "files were changed by: bandwise $*"
}

# interrupt_at PATTERN ARGUMENT...: gets SIGINT once it has printed a matching line, and dies of it.
interrupt_at() {
    local pattern=$1 status=0
    shift
    "$program" "$@" >"$stdout" 2>"$stderr" &
    process=$!
    trap 'kill -KILL "$process"' EXIT
    until grep --quiet -- "$pattern" "$stdout"; do
        kill -0 "$process"
        sleep 0.02
    done
    kill -INT "$process"
    wait "$process" || status=$?
    trap - EXIT
    ((status == 130)) || fail "exit status $status"
}

# write_raster NAME ROWS COLUMNS BANDS VALUE...: ENVI, uint8, with each pixel's bands together.
write_raster() {
    printf '%s\n' ENVI "lines = $2" "samples = $3" "bands = $4" 'data type = 1' \
        'interleave = bip' 'byte order = 0' >"$1.hdr"
    printf '%b' "$(printf '\\x%02x' "${@:5}")" >"$1.img"
}

# Two rows of four pixels in two bands: class 3 on the left and class 7 on the right, but for one
# stray pixel. The model's decision value is the first band less the second. Tests share this shape
# because each new one costs seconds of compiling.
write_small_scene() {
    write_raster cube 2 4 2 9 1 8 1 1 8 1 9 9 2 4 5 2 8 2 9
    write_raster labels 2 4 1 3 3 7 7 3 3 7 7
    printf '%s\n' 'svm_type c_svc' 'kernel_type linear' 'nr_class 2' 'total_sv 2' 'rho 0' \
        'label 3 7' 'probA -1' 'probB 0' 'nr_sv 1 1' SV '0.25 1:4' '-0.25 2:4' >model.txt
}

run_tests() {
    local test failures=0
    for test in $(compgen -A function test_); do
        mkdir "$scratch/$test"
        : >"$stdout" 2>"$stderr"
        # Not part of a condition, where set -e would be ignored.
        (
            set -euo pipefail
            cd "$scratch/$test"
            "$test"
        )
        case $? in
        0) echo "ok: $test" ;;
        *) echo "FAILED: $test" && failures=$((failures + 1)) ;;
        esac
    done
    ((failures == 0))
}
