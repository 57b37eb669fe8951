#!/usr/bin/env bash
# bandwise bench.
# shellcheck source=tests/cli/harness.sh
source "$(dirname "$0")/../cli/harness.sh"

# One device, as other tests use.
export BANDWISE_DEVICE=${BANDWISE_DEVICE:-0}

test_an_operation_on_a_users_cube_gives_json_and_csv() {
    write_small_scene
    mkdir -p sys/firmware/acpi
    echo quiet >sys/firmware/acpi/platform_profile
    BANDWISE_SYSFS_ROOT=sys bandwise bench gaussian --cube cube.hdr --model model.txt \
        --samples 4 --seconds 1e6 --machine '=1+1' -o results.json --csv results.csv
    holds results.json '.format_version == 1 and .machine.power_mode == "quiet"'
    holds results.json '.devices[0] | .bytes_per_second > 0 and .flops_per_second > 0'
    holds results.json 'all(.cases[]; .verdict == "correct" and .form == "gaussian"
        and .items == 8 and (.samples | length == 4) and (.input | endswith("cube.hdr")))'
    holds results.json '[.cases[] | select(.kind == "variant") | .operation + "=" + .variant]
        == ["gaussian=task", "gaussian=data"]'
    # Two classes under a mask of 7, by rows and by columns.
    holds results.json '.cases[0].stages[] | select(.name == "gaussian") | .flops == 8 * 2 * 28'
    contains results.csv "^\"'=1\\+1\",quiet,"
    contains "$stdout" 'classify gaussian +gaussian=data +[0-9]'
}

test_training_on_a_users_labels() {
    write_small_scene
    bandwise bench train --cube cube.hdr --labels labels.hdr --samples 1 --seconds 1e6 -o results.json
    holds results.json '[.cases[] | select(.kind == "default" and .verdict == "correct") | .form]
        == ["linear", "rbf"]'
    refuses 1 'nothing was measured: it needs labels' bench train --cube cube.hdr
    refuses 2 'would replace the input' bench --cube cube.hdr --labels results.json -o results.json
}

test_ctrl_c_saves_what_was_measured() {
    write_small_scene
    interrupt_at '^    classify' bench classify --cube cube.hdr --model model.txt --seconds 1e6 \
        -o results.json
    expect_one_error 'cancelled after [0-9]+ cases, which were saved'
    holds results.json '.interrupted and any(.omissions[]; .reason == "it was interrupted")'
    holds results.json 'all(.cases[]; .job == "classify")'
    holds results.json '.cases[] | select(.kind == "default" and .form == "gaussian")
        | .alternative_to == "knn" and .differing_share >= 0'
}

test_a_run_that_measures_nothing_replaces_nothing() {
    write_small_scene
    echo earlier >results.json
    refuses 1 'nothing was measured: the time ran out' bench --seconds 0.001 -o results.json
    refuses 1 'nothing was measured: it needs a model' bench classify --cube cube.hdr -o results.json
    refuses 1 'bands' bench classify --cube cube.hdr --model "$scene/linear.safetensors"
}

test_wrong_usage() {
    write_small_scene
    refuses 2 'no job "clasify".*classify, pca' bench clasify
    refuses 2 'needs --cube' bench --model model.txt
    refuses 2 'would replace the input' bench --cube cube.hdr --model model.txt -o model.txt
    refuses 2 'end the name with .json or .csv' bench -o results.png
    refuses 2 'ends in .csv' bench --csv results.txt
    refuses 1 'absent.hdr: cannot open' bench --cube absent.hdr
    refuses 1 'no device' bench --device 'no such card'
}

test_the_list_of_names() {
    bandwise bench --list
    contains "$stdout" '^jobs: classify pca '
    contains "$stdout" '^operations: .*knn_filter'
}

run_tests
