#!/usr/bin/env bash
# Every command that writes, with all its outputs at once, under a full disk, SIGINT, SIGKILL, a
# folder that it may not write in, and standard output that is full. The inputs have the shapes of
# those in tests/cli, whose kernels they share.
# shellcheck source=tests/faults/system/sweep.sh
source "$(dirname "$0")/sweep.sh"

report=(--report out.d/report.json)

# withstands ARGUMENT...: formats.sh signals at every step, so here one will do.
withstands() {
    sweep full "$@"
    local fault
    for fault in ${signals:-int kill}; do
        restore_earlier
        run_with "$fault" 2 "$@"
        ((status != 0)) || fail "$fault had no effect on: bandwise $*"
        judge "$fault" "$@"
    done

    restore_earlier
    chmod a-w out.d
    FAULT_USER=yes run_with '' 0 "$@"
    chmod u+w out.d
    met="an unwritable folder: $*"
    expect_failure 1 'out.d/.*Permission denied'

    status=0 met="a full standard output: $*"
    "$program" "$@" >/dev/full 2>"$stderr" || status=$?
    expect_failure 1 'standard output: cannot write: No space left'
    printf '%s\n' unwritable stdout >>"$scratch/injected"
}

test_classify() {
    write_small_scene
    local classify=(classify cube.hdr --model model.txt --filter none -o out.d/map.hdr
        --probabilities out.d/probabilities.npy "${report[@]}")
    withstands "${classify[@]}"
    sweep kill "${classify[@]}"
}

test_train_and_evaluate() {
    write_small_scene
    withstands train cube.hdr labels.hdr --filter none -o out.d/model.safetensors
    withstands evaluate cube.hdr labels.hdr --filter none --cost 1 "${report[@]}"
}

test_pca_and_cluster() {
    write_small_scene
    withstands pca cube.hdr -o out.d/scores.npy
    withstands cluster cube.hdr --method kmeans --clusters 2 -o out.d/map.png \
        --centres out.d/centres.csv
}

test_calibrate() {
    write_raster raw 2 2 4 48 80 112 144 144 112 80 48 32 64 96 128 140 128 64 32
    write_raster white 1 2 4 144 144 144 144 144 144 144 144
    write_raster dark 1 2 4 16 16 16 16 16 16 16 16
    withstands calibrate raw.hdr --white white.hdr --dark dark.hdr -o out.d/cube.npy
}

test_autoencoder() {
    write_small_scene
    withstands autoencoder train cube.hdr --code 1 --hidden 4 --iterations 2 -o out.d/model \
        --log out.d/log.csv
    cp new/model .
    withstands autoencoder encode cube.hdr --model model -o out.d/codes.npy
    cp new/codes.npy .
    withstands autoencoder decode codes.npy --model model -o out.d/cube.npy
}

test_knn() {
    printf '%s\n' 0.5,0 9.5,1 >table.csv
    withstands knn table.csv table.csv -k 1 -o out.d/labels.csv --neighbours out.d/near.csv
}

test_terrain() {
    write_raster image 1 3 3 9 0 0 0 9 0 0 0 9
    write_raster labels 1 3 1 1 2 0
    withstands terrain train image.hdr labels.hdr --patterns 64 -o out.d/model
    cp new/model .
    withstands terrain classify image.hdr --model model -o out.d/map.png
    withstands terrain cost image.hdr --model model --weights 1=1,2=5 -o out.d/cost.npy
    write_raster cost 1 3 1 1 2 3
    withstands terrain route cost.hdr --from 0,0 --to 0,2 -o out.d/route.geojson \
        --picture out.d/route.png
}

test_pictures() {
    write_small_scene
    withstands view cube.hdr --map labels.hdr -o out.d/picture.png
    withstands compare labels.hdr labels.hdr --differences out.d/differences.png
    write_raster tiny 1 2 1 7 9
    withstands faces tiny.hdr -o out.d/boxes.png
}

# Once its command has ended, SIGINT no longer stops it.
test_energy() {
    signals='kill' withstands energy --idle 0 --json -o out.d/energy.json -- true
}

test_report() {
    command -v gnuplot >/dev/null || ! echo "skipped: there is no gnuplot" || return 0
    jq '.cases |= .[:1]' "$scene/../../tests/bench/version-1.json" >results.json
    withstands report results.json -o out.d/page.html
}

test_bench() {
    write_small_scene
    steps=3 sweep full bench gaussian --cube cube.hdr --model model.txt \
        --samples 4 --seconds 1e6 -o out.d/results.json --csv out.d/results.csv
}

# The file is saved once before anything is measured, and that leaves it as it was.
test_tune() {
    write_small_scene
    mkdir earlier
    cp "$scene/../../tests/tune/version-1.json" earlier/tuning.json
    local fault step
    for fault in full kill; do
        for step in 1 3 6 8 9; do
            restore_earlier
            run_with $fault $step tune cube.hdr --tuning out.d/tuning.json
            [[ $fault == kill ]] || expect_failure 1 'tuning.json: cannot write: No space left'
            cmp earlier/tuning.json out.d/tuning.json
        done
    done
}

run_fault_tests
