#!/usr/bin/env bash
# No state of bandwise's kernel cache, the driver's, the tuning file or the home folder changes a
# map. Most cases start from a copy of a warm cache, since each compilation takes a second or two.
# shellcheck source=tests/faults/system/sweep.sh
source "$(dirname "$0")/sweep.sh"

unset BANDWISE_CACHE_DIR POCL_CACHE_DIR XDG_CACHE_HOME XDG_DATA_HOME BANDWISE_TUNING
export HOME=$scratch/home TMPDIR=$scratch/temporary
mkdir "$TMPDIR"
classify=(classify cube.hdr --model model.txt --filter none)

# is_right [NAME]
is_right() {
    [[ $(od -An -v -tu1 "${1:-map}.img" | xargs) == '3 3 7 7 3 7 7 7' ]] || fail "a wrong map"
    echo cache >>"$scratch/injected"
}

# classifies [FAULT]
classifies() {
    rm -f map.img
    run_with "${1:-}" 1 "${classify[@]}" -o map.hdr --report run.json
    ((status == 0)) || fail "exit status $status"
    is_right
}

# Sorted first, so that it leaves the warm cache.
test_1_eight_first_runs_at_once() {
    write_small_scene
    local run processes=()
    for run in {1..8}; do
        "$program" "${classify[@]}" -o "map$run.hdr" >>"$stdout" 2>>"$stderr" &
        processes+=($!)
    done
    for run in {1..8}; do
        wait "${processes[run - 1]}" || fail "exit status $? from run $run"
        is_right "map$run"
    done
    classifies
    holds run.json '.programs_compiled == 0'
}

warm_up() {
    write_small_scene
    cp -r "$HOME" home
    HOME=$PWD/home
}

# damage HOW FIND_TEST...
damage() {
    local file
    find home -type f -size +0 "${@:2}" | while read -r file; do
        case $1 in
        empty) : >"$file" ;;
        halve) truncate --size $(($(stat --format %s "$file") / 2)) "$file" ;;
        zero) head --bytes "$(stat --format %s "$file")" /dev/zero >zeros && cp zeros "$file" ;;
        esac
    done
}

test_damaged_caches() {
    warm_up
    damage zero -name '*.kernel'
    classifies
    local how
    for how in empty halve zero; do
        damage $how '(' -name '*.bc' -o -path '*/0-0-0/*' ')'
        classifies
        holds run.json '.programs_compiled == 0'
    done
    damage halve
    classifies
    classifies
    holds run.json '.programs_compiled == 0'
}

# The driver moves to one folder for all of these, and so compiles once.
test_a_home_that_is_read_only_full_or_nowhere() {
    warm_up
    chmod -R a-w home
    FAULT_USER=yes classifies
    chmod -R u+w home
    holds run.json '.programs_compiled == 0'
    rm -r home/.cache/bandwise
    FAULT_FOLDER=/home/.cache/ classifies filled
    [[ -z $(find home -name '*.kernel*') ]] || fail "a partial entry was left"
    HOME=$PWD/cube.img/home classifies
    POCL_CACHE_DIR=$PWD/cube.img/pocl classifies
}

test_no_home_at_all() {
    warm_up
    # Without this, PoCL would write in /tmp.
    export POCL_CACHE_DIR=$HOME/.cache/pocl/kcache
    unset HOME
    classifies
    run_with '' 0 tune
    expect_one_error 'no tuning file to save to'
}

test_tuning_files() {
    warm_up
    classifies
    local device change
    device=$(jq '.device | {backend, name, driver, compute_units}' run.json)
    jq --argjson device "$device" --argjson stage "$(jq '.stages[] | select(.name == "svm")' run.json)" \
        --null-input '{format_version: 1, devices: [$device + {measurements: [{operation: "svm",
            shape: {pixels: 8, bands: 2, bands_adjacent: 1, classes: 2}, workload: "",
            winner: $stage.variant,
            variants: {($stage.variant): {seconds: 1, tried: 1, tunables: $stage.tunables}}}]}]}' \
        >sound.json
    export BANDWISE_TUNING=tuning.json
    install --mode 444 sound.json tuning.json
    FAULT_USER=yes classifies
    holds run.json 'any(.stages[]; .choice == "tuned")'
    FAULT_USER=yes run_with '' 0 tune
    expect_one_error 'tuning.json: cannot write: Permission denied'
    rm --force tuning.json

    local entry='.devices[0].measurements[0]'
    for change in '.format_version = 2' '.devices[0].name = "other"' '.devices[0].driver = "0.1"' \
        "$entry.winner = \"unknown\"" "$entry.operation = \"unknown\"" "$entry.shape[] = -1" \
        "$entry.shape[] = 0" "$entry.variants[].tunables.UNKNOWN = 1" \
        "$entry.variants[].tunables |= (.[] = 2147483647 | .WIDTH = -1)" \
        "$entry.variants[].seconds = -1" "$entry = null" '.devices = 7' 'tojson[:99]'; do
        jq --raw-output "$change" sound.json >tuning.json
        classifies
        holds run.json 'all(.stages[]; .choice != "tuned")'
    done
    BANDWISE_TUNING=. classifies
}

run_fault_tests
