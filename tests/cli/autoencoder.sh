#!/usr/bin/env bash
# Training, resuming, compressing and clustering with an autoencoder.
# shellcheck source=tests/cli/harness.sh
source "$(dirname "$0")/harness.sh"

train=(autoencoder train cube.hdr --code 1 --hidden 4)

test_a_resumed_run_writes_the_file_of_one_long_run() {
    write_small_scene
    local optimizer
    for optimizer in adam delta; do
        bandwise "${train[@]}" --optimizer "$optimizer" --iterations 70 -o whole
        contains "$stdout" "^whole: 70 updates by $optimizer on 8 pixels"
        bandwise "${train[@]}" --optimizer "$optimizer" --iterations 32 -o begun
        bandwise "${train[@]}" --optimizer "$optimizer" --iterations 38 --resume begun -o ended \
            --log log.csv
        cmp whole ended
        [[ $(cut -d, -f1 log.csv | xargs) == "iteration $(seq -s ' ' 33 70)" ]] || fail "the log"
    done
    bandwise "${train[@]}" --iterations 1 --resume ended -o other
    contains "$stdout" '^The optimiser started afresh'
    bandwise info ended --json
    holds "$stdout" '.kind == "autoencoder" and .iterations == 70 and .code == 1'
}

# With more threads than cores, work-items give up waiting and leave their parts to the others.
test_crowded_threads_write_the_model_of_one() {
    local values
    mapfile -t values < <(seq 2048 | awk '{ print $1 * $1 % 251 }')
    write_raster cube 32 32 2 "${values[@]}"
    export POCL_MAX_PTHREAD_COUNT=32 POCL_AFFINITY=0
    bandwise "${train[@]}" --batch 1024 --iterations 300 --threads 1 -o alone
    bandwise "${train[@]}" --batch 1024 --iterations 300 -o crowded
    cmp alone crowded
}

test_a_cube_comes_back_with_its_units_wavelengths_and_no_data() {
    write_raster cube 2 4 2 90 10 80 20 70 30 255 255 50 50 40 60 30 70 20 80
    printf '%s\n' 'wavelength = {500, 600}' 'data ignore value = 255' \
        'map info = {UTM, 1, 1, 500000, 4000000, 2, 2, 16, North, WGS-84}' >>cube.hdr
    bandwise "${train[@]}" --error 1e-4 -o model
    local codes
    for codes in codes.npy codes.csv codes.hdr; do
        bandwise autoencoder encode cube.hdr --model model -o "$codes"
        contains "$stdout" '^Compression ratio 1\.0'
        contains "$stdout" '^Mean squared error [0-9.]+e-05'
        bandwise autoencoder decode "$codes" --model model -o restored.hdr
        contains "$stdout" ' 7 valid pixels'
        bandwise info restored.hdr --json
        holds "$stdout" '.wavelengths == [500, 600]'
        od -An -v -f -w4 restored.img | awk '
            NR == 4 || NR == 12 { if ($1 !~ /nan/) exit 1 }
            NR == 2 { if ($1 < 77 || $1 > 83) exit 1 }' || fail "the values are wrong"
    done
    holds "$stdout" '.transform[0] == 500000'
}

test_clusters_by_codes() {
    write_small_scene
    bandwise cluster cube.hdr --method autoencoder --clusters 2 --iterations 50 -o map.npy \
        --centres centres.npy
    contains "$stdout" '^Codes of 10'
    bandwise info centres.npy --json
    holds "$stdout" '.rows == 2 and .columns == 10'
    bandwise cluster cube.hdr --method autoencoder --clusters 3 --assign argmax --iterations 5 \
        -o map.npy
    contains "$stdout" '^Codes of 3'
}

test_refusals() {
    write_small_scene
    bandwise "${train[@]}" --iterations 1 -o model
    local cluster=(cluster cube.hdr -o map.npy)
    refuses 2 '--assign needs --method autoencoder' "${cluster[@]}" --assign argmax
    cluster+=(--method autoencoder --model model)
    refuses 2 '--code is for training' "${cluster[@]}" --code 3
    refuses 2 'argmax .* model has 1' "${cluster[@]}" --assign argmax
    refuses 2 'power of two' "${train[@]}" --batch 100 -o other
    refuses 2 'keeps its code' autoencoder train cube.hdr --resume model --code 2 -o other
    refuses 1 'not a safetensors' autoencoder encode cube.hdr --model model.txt -o codes.npy
    refuses 1 'where an autoencoder is needed' autoencoder encode cube.hdr -o codes.npy \
        --model "$scene/linear.safetensors"
    refuses 1 'makes codes of 1' autoencoder decode cube.hdr --model model -o restored.npy
}

# Nothing shows when the first update is done, so the signal comes later and later.
test_an_interrupted_run_saves_its_best_weights() {
    write_small_scene
    local delay
    for delay in 1 2 4 8 16 32 64; do
        timeout --signal INT --preserve-status "$delay" "$program" "${train[@]}" -o model \
            --iterations 2000000000 >"$stdout" 2>"$stderr" && fail "it ended by itself"
        [[ -e model ]] && break
    done
    expect_one_error 'interrupted after [0-9]+ updates: model has the best weights'
    bandwise "${train[@]}" --resume model --iterations 1 -o more
}

run_tests
