#!/usr/bin/env bash
# Under a memory limit that is far below the sample scene's 8 MB, every job gives the same files.
# shellcheck source=tests/cli/harness.sh
source "$(dirname "$0")/harness.sh"

cube=$scene/cube.npy

# same_within LIMIT ARGUMENT...: the outputs are named out-*.
same_within() {
    local limit=$1 file
    shift
    rm -rf whole out-*
    mkdir -p whole temporary
    bandwise "$@"
    mv out-* whole
    TMPDIR=temporary bandwise "$@" --memory "$limit"
    for file in whole/*; do
        cmp "$file" "${file#whole/}"
    done
    [[ -z $(ls -A temporary) ]] || fail "a temporary file was left"
    TMPDIR=absent "$program" "$@" --memory "$limit" >"$stdout" 2>"$stderr" && fail "nothing was spilled"
    contains "$stderr" 'cannot make a temporary file'
}

# The scene with its planes apart, and the same bytes as an image that lies by columns.
write_other_orders() {
    bandwise convert "$cube" --interleave bsq -o planes.hdr
    local header="{'descr': '<u2', 'fortran_order': True, 'shape': (145, 145, 200), }"
    printf '\x93NUMPY\x01\x00\x76\x00%-117s\n' "$header" | cat - planes.img >columns.npy
}

test_clusters() {
    write_other_orders
    local input
    for input in "$cube" columns.npy; do
        same_within 500K cluster "$input" --clusters 3 -o out-map.png --centres out-centres.npy
        same_within 500K cluster "$input" --clusters 4 --method kmeans --iterations 3 -o out-map.npy
    done
}

test_a_vote_and_its_pictures() {
    same_within 400K classify "$cube" --model "$scene/linear.safetensors" --filter none --vote \
        --clusters 3 --density out-density.png --picture out-picture.png --no-legend -o out-map.hdr
}

test_training() {
    write_other_orders
    bandwise convert "$scene/train.npy" -o labels.png --labels
    same_within 50K train planes.hdr labels.png --cost 0.01 --folds 2 --filter none -o out-model
    same_within 50K train columns.npy labels.png --cost 0.01 --folds 2 --filter none -o out-model
    same_within 500K train "$cube" labels.png --scale --cost 0.01 --folds 2 --filter none -o out-model
}

test_full_size_references() {
    write_other_orders
    cp planes.hdr dark.hdr
    cp planes.img dark.img
    echo "data gain values = {$(printf '0.5,%.0s' {1..199})0.5}" >>dark.hdr
    local input
    for input in "$cube" columns.npy; do
        same_within 3M calibrate "$input" --white planes.hdr --dark dark.hdr -o out-cube.hdr
    done
}

test_the_autoencoder() {
    write_other_orders
    local train=(autoencoder train planes.hdr --code 3 --hidden 4 --iterations 20) input
    bandwise "${train[@]}" --sample 0.02 -o model
    bandwise "${train[@]}" --sample 0.02 --memory 1M -o again
    cmp model again
    bandwise "${train[@]}" --memory 1M -o fitted
    contains "$stdout" ' on 326 pixels'
    refuses 1 'only 652 fit in memory' "${train[@]}" --sample 1 --memory 1M -o new
    for input in columns.npy planes.hdr; do
        same_within 500K autoencoder encode "$input" --model model -o out-codes.hdr
    done
    same_within 500K cluster planes.hdr --method autoencoder --model model --clusters 4 -o out-map.npy
    same_within 150K cluster planes.hdr --method autoencoder --model model --clusters 3 \
        --assign argmax -o out-map.npy
    bandwise autoencoder encode planes.hdr --model model -o codes.hdr
    same_within 500K autoencoder decode codes.hdr --model model -o out-cube.npy
}

test_a_cube_as_queries() {
    write_other_orders
    same_within 1M knn "$cube" planes.hdr --labels "$scene/train.npy" -o out-map.npy \
        --neighbours out-neighbours.npy --distances out-distances.hdr
}

test_commands_that_need_no_device() {
    same_within 1M convert "$cube" --type float32 -o out-cube.hdr
    same_within 200K view "$cube" --map "$scene/labels.npy" --no-legend -o out-picture.png
}

run_tests
