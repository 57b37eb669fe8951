#!/usr/bin/env bash
# What classify's options and the common options do, on a scene small enough to work out by hand.
# shellcheck source=tests/cli/harness.sh
source "$(dirname "$0")/harness.sh"

classify=(classify cube.hdr --model model.txt -o map.hdr)

# has_labels NAME LABEL...
has_labels() {
    local found
    found=$(od -An -v -tu1 "$1.img" | xargs)
    [[ $found == "${*:2}" ]] || fail "$1 holds $found, not ${*:2}"
}

test_without_a_filter_the_stray_pixel_stays() {
    write_small_scene
    bandwise "${classify[@]}" --filter none --probabilities probabilities.hdr
    has_labels map 3 3 7 7 3 7 7 7
    # The stray pixel's decision value is -1, which gives class 3 a probability of 1 / (1 + e).
    od -An -j 20 -N 4 -tf4 probabilities.img >stray.json
    holds stray.json '. > 0.26893 and . < 0.26895'
}

test_doubtful_pixels_are_left_unclassified() {
    write_small_scene
    bandwise classify cube.hdr --model model.txt --filter none --min-confidence 0.9 \
        --confidence confidence.npy -o map.npy
    contains "$stdout" '^1 pixels have a confidence below 0.9'
    bandwise compare map.npy labels.hdr --json
    holds "$stdout" '.wrong_pixels == 1 and .no_data_predictions == [1, 0]'
    bandwise info confidence.npy --json
    holds "$stdout" '[.bands, .type] == [1, "float32"]'
}

test_tiles_of_a_mosaic_share_a_guide() {
    write_small_scene
    write_raster left 2 4 2 9 1 8 1 9 2 8 2 9 1 8 1 9 2 8 2
    local classify=(classify cube.hdr left.hdr --model model.txt --guide '{name}.csv' -o '{name}.png')
    bandwise "${classify[@]}"
    [[ $(tr ',' '\n' <left.csv | tr -d '\r' | grep -cxE '0|1') -ge 4 ]] || fail "not its own range"
    bandwise "${classify[@]}" --mosaic
    tr ',' '\n' <left.csv | sort -g | sed -n '1p;$p' | jq -s '.[1] - .[0]' >range.json
    holds range.json '. < 0.2'
}

test_gaussian_options() {
    write_small_scene
    bandwise "${classify[@]}" --filter gaussian
    has_labels map 3 3 7 7 3 3 7 7
    bandwise "${classify[@]}" --filter gaussian --sigma 0.1
    has_labels map 3 3 7 7 3 7 7 7
    bandwise "${classify[@]}" --filter gaussian --mask-size 1
    has_labels map 3 3 7 7 3 7 7 7
    bandwise "${classify[@]}" --filter gaussian --probabilities replicate.npy
    bandwise "${classify[@]}" --filter gaussian --probabilities mirror.npy --border mirror
    ! cmp --silent replicate.npy mirror.npy || fail "the border had no effect"
}

test_knn_options() {
    write_small_scene
    bandwise "${classify[@]}" --guide guide.npy
    has_labels map 7 7 7 7 7 7 7 7
    bandwise info guide.npy --json
    holds "$stdout" '[.rows, .columns, .bands, .type] == [2, 4, 1, "float32"]'
    bandwise "${classify[@]}" -k 1 --pca nipals
    has_labels map 3 3 7 7 3 7 7 7
    # In pixel space a pixel is not its own neighbour; with this weight the adjacent ones are.
    bandwise "${classify[@]}" -k 1 --knn-space pixels --lambda 1000 --probabilities adjacent.npy
    bandwise "${classify[@]}" -k 1 --knn-space pixels --lambda 0.001 --probabilities alike.npy
    ! cmp --silent adjacent.npy alike.npy || fail "lambda had no effect"
}

test_a_no_data_value_can_be_given() {
    write_small_scene
    bandwise "${classify[@]}" --filter none --no-data 9
    has_labels map 0 3 7 0 0 7 7 0
    rm map.*
    refuses 1 'uint8, so none can be the no-data value -9999' "${classify[@]}" --no-data -9999
}

test_stored_values() {
    write_small_scene
    echo 'data gain values = {10, 1}' >>cube.hdr
    bandwise "${classify[@]}" --filter none
    has_labels map 3 3 3 3 3 3 3 3
    bandwise "${classify[@]}" --filter none --stored-values
    has_labels map 3 3 7 7 3 7 7 7
}

test_a_cube_in_other_units_is_refused_unless_the_user_insists() {
    write_small_scene
    write_raster upper 2 4 1 3 3 7 7 0 0 0 0
    write_raster lower 2 4 1 0 0 0 0 3 3 7 7
    bandwise train cube.hdr upper.hdr cube.hdr lower.hdr --filter knn -o model.safetensors
    contains "$stdout" '2 classes from 8 pixels'
    echo 'data gain values = {100, 100}' >>cube.hdr
    refuses 1 'cube.hdr' "${classify[@]}" --model model.safetensors --filter none
    bandwise "${classify[@]}" --model model.safetensors --filter none --ignore-level
    [[ -s map.img ]] || fail "there is no map"
}

test_several_cubes_of_the_same_and_other_sizes() {
    write_small_scene
    mkdir maps
    write_raster same.1 2 4 2 1 9 1 9 1 9 1 9 9 1 9 1 9 1 9 1
    write_raster other 1 2 2 1 9 9 1
    bandwise classify cube.hdr same.1.hdr ./other.img --model model.txt --filter none \
        --page-locked -o 'maps/{name}.hdr' --report '{name}-{name}.json'
    [[ $(wc -l <"$stdout") == 3 ]] || fail "not one line per cube"
    has_labels maps/cube 3 3 7 7 3 7 7 7
    has_labels maps/same.1 7 7 7 7 3 3 3 3
    has_labels maps/other 7 3
    holds other-other.json '.runs == 1'
}

test_the_report_names_the_runs_and_the_forced_variant() {
    write_small_scene
    bandwise "${classify[@]}" --filter none --device 0 --variant data --repeat 3 --report run.json
    contains "$stdout" 'median of 3 runs'
    has_labels map 3 3 7 7 3 7 7 7
    holds run.json '.runs == 3 and .seconds > 0 and .device.index == 0'
    holds run.json '[.stages[].variant] - ["host"] | unique == ["data"]'
}

test_an_output_on_standard_output_is_all_that_is_printed() {
    write_small_scene
    bandwise "${classify[@]}" --filter none --report /dev/stdout
    jq --slurp . "$stdout" >printed.json
    holds printed.json 'length == 1 and .[0].runs == 1'
}

test_training_warns_of_folds_that_split_a_region() {
    write_small_scene
    bandwise train cube.hdr labels.hdr --filter knn -o model.safetensors
    contains "$stdout" ' on the host$'
    contains "$stdout" '^Neighbouring pixels flatter'
}

test_only_a_first_run_says_that_it_is_compiling() {
    write_small_scene
    BANDWISE_CACHE_DIR=first bandwise "${classify[@]}" --filter none
    [[ $(<"$stderr") == 'bandwise: compiling kernels '*cache ]] || fail "there was no notice"
    contains "$stdout" ', in a first run that compiled$'
    BANDWISE_CACHE_DIR=first bandwise "${classify[@]}" --filter none
    [[ ! -s $stderr ]] || fail "a warm run was not silent"
    ! grep --quiet compiled "$stdout" || fail "a warm run's time was excused"
    BANDWISE_CACHE_DIR=second bandwise "${classify[@]}" --filter none --quiet
    [[ ! -s $stderr && ! -s $stdout ]] || fail "a quiet run was not silent"
}

test_floats_declare_their_no_data() {
    write_small_scene
    bandwise classify cube.hdr --model model.txt --probabilities probabilities.hdr \
        --guide guide.hdr --confidence confidence.hdr -o map.hdr
    bandwise pca cube.hdr -o scores.hdr
    for name in probabilities guide confidence scores; do
        contains $name.hdr '^data ignore value = nan$'
    done
}

run_tests
