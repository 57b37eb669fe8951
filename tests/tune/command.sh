#!/usr/bin/env bash
# bandwise tune, and what later commands make of its file.
# shellcheck source=tests/cli/harness.sh
source "$(dirname "$0")/../cli/harness.sh"

classify=(classify cube.hdr --model model.txt -o map.hdr --report run.json)

test_an_interrupted_run_keeps_its_findings_and_later_runs_use_them() {
    write_small_scene
    interrupt_at '^  ' tune cube.hdr --model model.txt --tuning saved.json --seconds 1e6
    expect_one_error cancelled
    holds saved.json '.format_version == 1 and (.devices[0].measurements | length > 0)'

    bandwise "${classify[@]}" --tuning saved.json --untuned
    holds run.json '[.stages[].choice] | unique == [null, "default"]'
    cp map.img untuned.img
    BANDWISE_TUNING=saved.json bandwise "${classify[@]}"
    holds run.json 'any(.stages[]; .choice == "tuned")'
    holds run.json '.stages[] | select(.name == "knn_filter") | .tunables | length > 0'
    cmp map.img untuned.img
    bandwise "${classify[@]}" --tuning saved.json --variant svm=task
    holds run.json '.stages[] | select(.name == "svm") | .choice == "forced"'
}

test_the_file_is_in_the_data_folder_and_the_summary_says_what_was_not_reached() {
    unset BANDWISE_TUNING
    XDG_DATA_HOME=$PWD/data bandwise tune --seconds 0.001
    holds data/bandwise/tuning.json '.devices | length == 1'
    contains "$stdout" 'classes +not reached$'
    contains "$stdout" '^The time ran out'
    XDG_DATA_HOME='' HOME=$PWD bandwise tune --seconds 0.001 --quiet
    [[ -f .local/share/bandwise/tuning.json && ! -s $stdout ]] || fail "not saved quietly"
}

test_a_bad_file_stops_tune_but_no_other_command() {
    write_small_scene
    refuses 1 'model.txt: .*not a tuning file' tune --tuning model.txt
    bandwise "${classify[@]}" --tuning model.txt
    holds run.json '[.stages[].choice] | unique == [null, "default"]'
}

test_wrong_usage() {
    refuses 2 'no tuning file' tune
    refuses 2 'needs a cube' tune --model model.txt
    refuses 2 'no option --variant' tune --variant data
    refuses 2 'seconds needs a number' tune --seconds 0
    refuses 1 'absent.hdr: cannot open' tune absent.hdr --tuning saved.json
}

test_the_list_of_variants() {
    bandwise tune --list
    contains "$stdout" '^svm: task data blas$'
}

run_tests
