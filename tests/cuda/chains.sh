#!/usr/bin/env bash
# Both chains on the real Indian Pines scene, through the CUDA back end and the stand-in driver.
# shellcheck source=tests/cli/harness.sh
source "$(dirname "$0")/../cli/harness.sh"

classify=(classify "$scene/cube.npy" --model "$scene/linear.safetensors")

if ! "$program" devices | grep --quiet '^ *cpu,'; then
    echo "Skipped: there is no CPU device to compare the maps with"
    exit 77
fi

# agrees_with_the_cpu FILTER OPTION...
agrees_with_the_cpu() {
    bandwise "${classify[@]}" --filter "$1" --device cpu -o cpu.npy
    bandwise "${classify[@]}" --filter "$@" --device cuda --report report.json -o cuda.npy
    contains "$stdout" ' on Simulation of .*\(not a GPU\)(, in a first run that compiled)?$'
    holds report.json '.device | .backend == "cuda" and (.name | startswith("Simulation"))'
    bandwise compare cuda.npy cpu.npy --json
    holds "$stdout" '.overall_accuracy >= 0.999'
}

test_the_original_chain() {
    agrees_with_the_cpu knn
}

test_the_alternative_chain() {
    agrees_with_the_cpu gaussian
}

test_a_cpu_and_a_gpu_share_a_cube_that_fits_neither() {
    bandwise "${classify[@]}" --filter knn --device cpu -o cpu.npy
    local devices
    for devices in cuda cuda,cpu; do
        bandwise "${classify[@]}" --filter knn --device $devices --memory 1M -o parts.npy
        bandwise compare parts.npy cpu.npy --json
        holds "$stdout" '.overall_accuracy >= 0.9999'
    done
}

test_cublas_from_page_locked_memory() {
    BW_STAND_IN_GPU='10020 75' agrees_with_the_cpu gaussian --variant blas --page-locked
}

test_a_second_run_compiles_nothing() {
    write_small_scene
    local small=(classify cube.hdr --model model.txt --filter none --device cuda -o map.npy)
    export BANDWISE_CACHE_DIR=$PWD/cache
    bandwise "${small[@]}" --report first.json
    bandwise "${small[@]}" --report second.json
    holds first.json '.programs_compiled > 0'
    holds second.json '.programs_compiled == 0 and .programs_from_cache > 0'
}

test_a_failed_kernel_leaves_no_map() {
    write_small_scene
    BW_STAND_IN_WATCHDOG=1 refuses 1 watchdog classify cube.hdr --model model.txt --filter none \
        --device cuda -o map.npy
}

test_the_stand_in_is_out_of_reach_without_its_library_path() {
    unset LD_LIBRARY_PATH
    bandwise devices
    ! grep Simulation "$stdout" || fail "the stand-in was found"
}

run_tests
