#!/usr/bin/env bash
# The memory limit, several devices, and many cubes in one run.
# shellcheck source=tests/cli/harness.sh
source "$(dirname "$0")/harness.sh"

classify=(classify "$scene/cube.npy" --model "$scene/linear.safetensors" --filter knn)
small=(--model model.txt --filter none)

test_a_limit_changes_nothing_and_leaves_no_temporary_file() {
    mkdir temporary
    bandwise "${classify[@]}" -o whole.npy
    TMPDIR=temporary bandwise "${classify[@]}" --memory 1M --report report.json -o parts.npy
    same_maps parts.npy whole.npy
    holds report.json '.stages[] | select(.name == "knn_filter") | .calls > 1'
    [[ -z $(ls -A temporary) ]] || fail "a temporary file was left"
}

test_a_missing_temporary_folder_is_named() {
    TMPDIR=absent refuses 1 'absent: cannot make a temporary file.*TMPDIR' "${classify[@]}" \
        --memory 1M -o map.npy
}

test_a_limit_needs_its_unit() {
    local size
    for size in 512 -1G 1X 0M M 1,5G 0x10M; do
        refuses 2 'such as 512M' "${classify[@]}" --memory "$size" -o map.npy
    done
    write_small_scene
    for size in 512m 1.5G '2 GB' 64MiB; do
        bandwise classify cube.hdr "${small[@]}" --memory "$size" -o map.npy
    done
}

test_two_devices_share_a_cube() {
    bandwise "${classify[@]}" --device cpu -o one.npy
    export POCL_DEVICES='basic pthread'
    bandwise "${classify[@]}" --device all --memory 1M --report report.json -o two.npy
    holds report.json '.shares | length >= 2 and (map(.share) | add > 0.999)'
    same_maps two.npy one.npy
    refuses 2 'only classify, calibrate and pca' cluster "$scene/cube.npy" --device 0,1 -o map.npy
    refuses 1 'no device matches "77"' "${classify[@]}" --device 0,77 -o map.npy
}

write_three_scenes() {
    write_small_scene
    mkdir maps
    local name
    for name in a b c; do
        cp cube.hdr "$name.hdr"
        cp cube.img "$name.img"
    done
}

test_a_bad_cube_stops_no_other_and_a_rerun_does_only_that() {
    write_three_scenes
    truncate --size 3 b.img
    local status=0 run=(classify a.hdr b.hdr c.hdr "${small[@]}" -o 'maps/{name}.hdr')
    "$program" "${run[@]}" >"$stdout" 2>"$stderr" || status=$?
    ((status == 1)) || fail "exit status $status"
    contains "$stderr" 'b.img: truncated'
    contains "$stderr" '1 of 3 cubes failed'
    [[ $(echo maps/* maps/.[!.]*) == 'maps/a.hdr maps/a.img maps/c.hdr maps/c.img maps/.[!.]*' ]] ||
        fail "not just the good cubes' maps"

    cp cube.img b.img
    bandwise "${run[@]}" --skip-done
    [[ $(grep -c 'done already' "$stdout") == 2 ]] || fail "not two cubes were passed over"
    cmp maps/a.img maps/b.img
}

test_what_is_out_of_date_is_not_passed_over() {
    write_three_scenes
    local run=(classify a.hdr b.hdr c.hdr "${small[@]}" --skip-done -o 'maps/{name}.hdr')
    bandwise "${run[@]}"
    touch --date '1 hour' a.img
    rm maps/b.img
    bandwise "${run[@]}"
    [[ $(grep 'done already' "$stdout") == 'maps/c.hdr: done already' ]] || fail "not just c"
    touch --date '1 hour' model.txt
    bandwise "${run[@]}"
    ! grep 'done already' "$stdout" || fail "a map of an older model was kept"
}

# skips NAMES ARGUMENT...: passes over just the cubes with those one-letter names.
skips() {
    bandwise classify "${@:2}" --model model.txt --skip-done -o 'maps/{name}.npy'
    [[ $(sed -n 's/^maps.\(.\).*done already$/\1/p' "$stdout" | tr -d '\n') == "$1" ]] ||
        fail "not just '$1' passed over by: ${*:2}"
}

test_an_old_copy_or_a_wrong_clock_causes_no_skip() {
    write_three_scenes
    skips '' {a,b,c}.hdr --filter none
    touch --date '1 year ago' a.img
    touch --date '1 hour' maps/b.npy
    skips c {a,b,c}.hdr --filter none
}

test_a_changed_tile_makes_its_whole_mosaic_out_of_date() {
    write_three_scenes
    skips '' {a,b,c}.hdr --mosaic
    skips abc {a,b,c}.hdr --mosaic
    cp cube.img b.img
    skips '' {a,b,c}.hdr --mosaic
}

test_other_options_or_files_cause_no_skip() {
    write_three_scenes
    if ! python3 -c 'import os; os.setxattr("cube.hdr", "user.test", b"")'; then
        echo "Skipped: the file system has no extended attributes"
        return
    fi
    mkdir other
    cp b.hdr b.img other
    skips '' {a,b,c}.hdr -k 3
    skips abc {a,b,c}.hdr --neighbours 3 --memory 1G
    skips '' {a,b,c}.hdr -k 4
    printf '%s\n' cube a.hdr other/b.hdr c.hdr >list.csv
    skips ac --list list.csv -k 4
    skips '' {a,b,c}.hdr -k 4 --mosaic
    skips '' {a,b}.hdr -k 4 --mosaic

    # Another command changes a map's labels, but not its header.
    local run=(classify a.hdr --model model.txt --skip-done -o map.hdr)
    bandwise "${run[@]}"
    cp map.img right.img
    cp map.hdr other/edited.hdr
    tr '\0-\377' '\0' <map.img >other/edited.img
    bandwise convert other/edited.hdr -o map.hdr
    cmp map.hdr other/edited.hdr
    bandwise "${run[@]}"
    cmp map.img right.img
}

# A sparse file of 4.3 GB and over 2^32 samples, whose only pixels of class 3 are the last row.
test_offsets_past_four_gigabytes() {
    local rows=1030 columns=1024 bands=4096
    printf '%s\n' ENVI "lines = $rows" "samples = $columns" "bands = $bands" 'data type = 1' \
        'interleave = bsq' >huge.hdr
    truncate --size $((rows * columns * bands - columns)) huge.img
    head --bytes "$columns" /dev/zero | tr '\0' '\11' >>huge.img
    printf '%s\n' 'svm_type c_svc' 'kernel_type linear' 'nr_class 2' 'total_sv 2' 'rho 1' \
        'label 3 7' 'nr_sv 1 1' SV "1 $bands:1" '-1 1:1' >model.txt
    bandwise classify huge.hdr "${small[@]}" --ignore-level --memory 256M -o map.hdr
    [[ $(tr -d '\7' <map.img | wc --bytes) == "$columns" ]] || fail "not one row of class 3"
    [[ -z $(tail --bytes "$columns" map.img | tr -d '\3') ]] || fail "that is not the last"
}

run_tests
