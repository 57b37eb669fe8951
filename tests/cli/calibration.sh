#!/usr/bin/env bash
# Pre-processing by all three commands, on a capture small enough to work out by hand.
# shellcheck source=tests/cli/harness.sh
source "$(dirname "$0")/harness.sh"

references=(--white white.hdr --dark dark.hdr)

# In the current folder: two rows of two pixels in four bands, whose left column rises and whose
# right falls. White is 128 above dark.
write_capture() {
    write_raster raw 2 2 4 48 80 112 144 144 112 80 48 32 64 96 128 255 128 64 32
    write_raster white 1 2 4 144 144 144 144 144 144 144 144
    write_raster dark 1 2 4 16 16 16 16 16 16 16 16
    write_raster labels 2 2 1 1 2 1 2
    echo 'wavelength = {500, 510, 520, 530}' >>raw.hdr
}

# first_row_is NAME VALUE...: the two pixels of each band in turn.
first_row_is() {
    local found
    found=$(od -An -v -w16 -tf4 "$1.img" | awk '{ printf "%.5g %.5g\n", $1, $2 }' | xargs)
    [[ $found == "${*:2}" ]] || fail "$1 starts with $found, not ${*:2}"
}

test_reflectance_and_its_report() {
    write_capture
    bandwise calibrate raw.hdr "${references[@]}" -o cube.hdr
    first_row_is cube 0.25 1 0.5 0.75 0.75 0.5 1 0.25
    contains "$stdout" '^Clipped at 255 in the capture: 25% of band 1$'
    write_raster white 1 2 4 144 144 144 144 144 144 16 144
    bandwise calibrate raw.hdr "${references[@]}" -o cube.hdr
    contains "$stdout" 'white is not above dark.*: 2 of 16 samples$'
    bandwise calibrate raw.hdr "${references[@]}" --saturation 200 --json -o cube.hdr
    holds "$stdout" '.ceiling == 200 and .unlit_samples == 2 and .clipped.capture == [0.25, 0, 0, 0]'
}

test_steps_and_their_record() {
    write_capture
    bandwise calibrate raw.hdr "${references[@]}" --noise-filter moving-average --window 3 \
        --wavelengths 500-520 -o cube.hdr
    first_row_is cube 0.375 0.875 0.5 0.75 0.75 0.5
    bandwise calibrate raw.hdr --preset helicoid --noise-filter none --band-range 1-4 --average 2 \
        -o cube.hdr
    first_row_is cube 0 1 1 0
    bandwise info cube.hdr --json
    holds "$stdout" '.wavelengths == [505, 525] and (.preprocessing | endswith("average 2; scale"))'
}

test_a_model_remembers_and_each_folder_has_its_references() {
    for folder in a b; do
        mkdir $folder
        (cd $folder && write_capture)
    done
    (cd b && write_raster white 1 2 4 26 56 216 255 255 216 56 26)
    local each=(--white '{folder}/white.hdr' --dark '{folder}/dark.hdr')
    bandwise train a/raw.hdr a/labels.hdr "${each[@]}" --average 2 --scale --filter none \
        -o model.safetensors
    bandwise info model.safetensors --json
    holds "$stdout" '.preprocessing == "4 bands; reflectance; average 2; scale"'

    local classify=(classify --model model.safetensors --filter none)
    bandwise "${classify[@]}" a/raw.hdr b/raw.hdr "${each[@]}" -o '{folder}/map.hdr'
    cmp a/map.img a/labels.img || fail "the map isn't the labels"
    # That white reference turns every slope round.
    [[ $(od -An -tu1 b/map.img | xargs) == '2 1 2 1' ]] || fail "b has another's references"
    for cube in cube.hdr cube.npy; do
        bandwise calibrate a/raw.hdr "${each[@]}" --average 2 --scale -o $cube
        bandwise "${classify[@]}" $cube -o map.hdr
        cmp map.img a/map.img || fail "$cube gives another map"
    done

    printf '%s\n' cube,labels,white,dark a/raw.hdr,a/labels.hdr,a/white.hdr,a/dark.hdr >list.csv
    bandwise train --list list.csv --average 2 --scale --filter none -o listed.safetensors
    cmp listed.safetensors model.safetensors
    printf '%s\n' b/raw.hdr,,b/white.hdr,b/dark.hdr cube.hdr,,, >>list.csv
    bandwise "${classify[@]}" --list list.csv -o '{folder}/listed.hdr'
    for folder in a b .; do
        cmp $folder/listed.img $folder/map.img || fail "the list gives $folder other references"
    done
    refuses 1 'a/raw.hdr has values .* --dark, or insist' "${classify[@]}" a/raw.hdr -o map.hdr
    refuses 1 'a/raw.hdr has values .* --white and --dark$' train cube.hdr a/labels.hdr \
        a/raw.hdr a/labels.hdr -o mixed.safetensors
    sed -i 's/{500, 510, 520, 530}/{600, 610, 620, 630}/' b/raw.hdr
    refuses 1 'b/raw.hdr after pre-processing: band 1 is at 605 nm' "${classify[@]}" b/raw.hdr \
        "${each[@]}" -o map.hdr
}

test_reflectance_without_a_record_is_not_calibrated_again() {
    write_capture
    bandwise calibrate raw.hdr "${references[@]}" -o cube.npy
    bandwise convert raw.hdr --type float32 -o counts.npy
    local steps=("${references[@]}" --average 2 --scale) cause='cube.npy .* reflectance already'
    refuses 1 "$cause" calibrate cube.npy "${steps[@]}" -o twice.hdr
    refuses 1 "$cause" train cube.npy labels.hdr "${steps[@]}" --filter none -o model.safetensors
    bandwise train counts.npy labels.hdr "${steps[@]}" --filter none -o model.safetensors
    local classify=(classify --model model.safetensors "${references[@]}" -o '{name}.png')
    refuses 1 "$cause" "${classify[@]}" cube.npy
    bandwise "${classify[@]}" counts.npy
    # The second cube has the first one's plan.
    ! "$program" "${classify[@]}" counts.npy cube.npy >"$stdout" 2>"$stderr" || fail "it was taken"
    contains "$stderr" "$cause"
    [[ ! -e cube.png ]] || fail "its map was written"
    bandwise "${classify[@]}" --ignore-level cube.npy
}

test_refusals() {
    write_capture
    write_raster wide 1 3 4 9 9 9 9 9 9 9 9 9 9 9 9
    local calibrate=(calibrate raw.hdr -o cube.hdr)
    refuses 1 'wide.hdr is 1 x 3 x 4 and raw.hdr is 2 x 2 x 4' "${calibrate[@]}" \
        --white white.hdr --dark wide.hdr
    bandwise "${calibrate[@]}" --white white.hdr --dark wide.hdr --column-offset 1
    refuses 2 'white' calibrate raw.hdr "${references[@]}" -o white.hdr
    refuses 2 'page-locked' "${calibrate[@]}" --scale --page-locked
    refuses 2 'page-locked' train raw.hdr labels.hdr --page-locked -o model.safetensors
    refuses 1 'cube.hdr has been pre-processed' view cube.hdr "${references[@]}" -o picture.png
    refuses 2 'nothing to do' "${calibrate[@]}"
    refuses 2 '--dark is missing' "${calibrate[@]}" --white white.hdr
    refuses 2 '--column-offset has no effect' "${calibrate[@]}" --scale --column-offset 0
    refuses 2 '--window has no effect' "${calibrate[@]}" --window 3
    refuses 2 'not both' "${calibrate[@]}" --wavelengths 1-2 --band-range 1-2
    for range in 3 3- -3 3-2 0-2 1-2x 1.5-2; do
        refuses 2 '--band-range needs' "${calibrate[@]}" --band-range "$range"
    done
}

run_tests
