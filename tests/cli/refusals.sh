#!/usr/bin/env bash
# Bad input gives one line, a failing exit status and no output file.
# shellcheck source=tests/cli/harness.sh
source "$(dirname "$0")/harness.sh"

classify=(classify cube.hdr --model model.txt --filter none -o map.png)

test_missing_files() {
    write_small_scene
    refuses 1 'absent.hdr: .*No such file' classify absent.hdr --model model.txt -o map.png
    refuses 1 'absent.txt: .*No such file' classify cube.hdr --model absent.txt -o map.png
    refuses 1 'absent.npy: .*No such file' train cube.hdr absent.npy -o model.safetensors
    refuses 1 'absent.npy: .*No such file' pca absent.npy -o scores.npy
    refuses 1 'absent.npy: .*No such file' compare labels.hdr absent.npy
    refuses 1 'absent.npy: .*No such file' info absent.npy
    rm cube.img
    refuses 1 'cube.hdr: its data file is missing' "${classify[@]}"
}

test_truncated_files() {
    write_small_scene
    head -c 100000 "$scene/cube.npy" >cut.npy
    refuses 1 'cut.npy: truncated' classify cut.npy --model "$scene/linear.safetensors" -o map.png
    head -c 20000 "$scene/linear.safetensors" >cut.safetensors
    refuses 1 'cut.safetensors: truncated' \
        classify "$scene/cube.npy" --model cut.safetensors -o map.png
    head -n -1 model.txt >cut.txt
    refuses 1 'cut.txt: truncated' classify cube.hdr --model cut.txt -o map.png
    truncate --size 15 cube.img
    refuses 1 'cube.img: truncated: it has 15 bytes .* needs 16' "${classify[@]}"
    refuses 1 'cube.img: truncated' train cube.hdr labels.hdr -o model.safetensors
    refuses 1 'cube.img: truncated' pca cube.hdr -o scores.npy
}

test_a_model_for_other_bands() {
    write_small_scene
    refuses 1 'cube.hdr has 2 bands, but .* 200' \
        classify cube.hdr --model "$scene/linear.safetensors" -o map.png
    refuses 1 'cube.npy has 200 bands, but model.txt .* 2' \
        classify "$scene/cube.npy" --model model.txt -o map.png
}

test_labels_of_another_size() {
    write_small_scene
    refuses 1 'labels.hdr.* 145' train "$scene/cube.npy" labels.hdr -o model.safetensors
    refuses 1 '145' compare labels.hdr "$scene/test.npy"
    refuses 1 'order of the files' train "$scene/train.npy" "$scene/cube.npy" -o model.safetensors
}

test_a_single_class() {
    write_small_scene
    write_raster labels 2 4 1 3 3 0 0 3 3 0 0
    refuses 1 'labels.hdr: only class 3 ' train cube.hdr labels.hdr -o model.safetensors
}

test_no_opencl_device() {
    write_small_scene
    mkdir vendors
    export OCL_ICD_VENDORS=$PWD/vendors BANDWISE_DEVICE=opencl
    unset OCL_ICD_FILENAMES
    refuses 1 'OpenCL' "${classify[@]}"
    refuses 1 'OpenCL' pca cube.hdr -o scores.npy
    refuses 1 'OpenCL' train cube.hdr labels.hdr -o model.safetensors
    bandwise info cube.hdr
}

test_a_device_or_variant_is_never_swapped() {
    write_small_scene
    refuses 1 'abacus' "${classify[@]}" --device abacus
    BANDWISE_DEVICE=abacus refuses 1 'abacus' "${classify[@]}"
    refuses 2 'tsak.*task' "${classify[@]}" --variant tsak --variant task
}

test_an_even_mask() {
    write_small_scene
    refuses 2 'odd' "${classify[@]}" --filter gaussian --mask-size 4
}

test_bad_output_names() {
    write_small_scene
    refuses 2 'map.gif' "${classify[@]}" -o map.gif
    refuses 2 'values.png' "${classify[@]}" --probabilities values.png
    refuses 2 'map.npy' "${classify[@]}" -o map.npy --probabilities map.npy
    refuses 1 'no folder absent/' "${classify[@]}" --report absent/report.json
    refuses 2 'run.npy: .*json' "${classify[@]}" --report run.npy
    refuses 2 'map.png: .*safetensors' train cube.hdr labels.hdr -o map.png
}

test_an_output_never_replaces_an_input() {
    write_small_scene
    refuses 2 'cube.hdr' "${classify[@]}" -o ./cube.hdr
    refuses 2 'model.txt' "${classify[@]}" --report model.txt
    refuses 2 'labels.img' train cube.hdr labels.hdr -o labels.img
}

test_a_bad_output_name_among_several_is_found_before_any_work() {
    write_small_scene
    mkdir cube
    write_raster other 2 4 2 9 1 8 1 1 8 1 9 9 2 4 5 2 8 2 9
    refuses 1 'other/map.png' "${classify[@]}" other.hdr -o '{name}/map.png'
}

test_lost_results_leave_an_earlier_map_whole() {
    write_small_scene
    echo earlier >map.png
    local stdout=/dev/full
    refuses 1 'standard output: .*No space' "${classify[@]}"
    refuses 1 'standard output: .*No space' info cube.hdr --json
    refuses 1 'standard output: .*No space' classify --help
}

run_tests
