#!/usr/bin/env bash
# Inputs that change while they are mapped, closed standard streams, and temporary files.
# shellcheck source=tests/faults/system/sweep.sh
source "$(dirname "$0")/sweep.sh"

# notices_cut FILE SIZE STEP ARGUMENT...: the command says so, and the file is put back.
notices_cut() {
    restore_earlier
    cp "$1" whole
    FAULT_INPUT=$1 FAULT_SIZE=$2 run_with cut "${@:3}"
    expect_failure 1 'cut short'
    cp whole "$1"
}

# Lost pages raise SIGBUS, and fail a write from them. The lost end of a page reads as zeros.
test_an_input_that_is_cut_while_it_is_converted() {
    bandwise convert "$scene/labels.npy" --type uint16 -o in.npy
    local extensions=(npy hdr png csv) extension size step
    ! has_module gdal || extensions+=(tif)
    ! has_module matlab || extensions+=(mat)
    for extension in "${extensions[@]}"; do
        rehearse convert in.npy -o "out.d/x.$extension"
        for size in 200 $(($(stat --format %s in.npy) - 2)); do
            for step in 0 1; do
                notices_cut in.npy $size $step convert in.npy --quiet -o "out.d/x.$extension"
            done
        done
    done
}

test_an_input_that_is_cut_during_a_job() {
    write_small_scene
    local classify=(classify cube.hdr --model model.txt --filter none -o out.d/map.hdr) size
    rehearse "${classify[@]}"
    for size in 0 15; do
        notices_cut cube.img $size 0 "${classify[@]}"
    done
    local train=(train cube.hdr labels.hdr --filter none -o out.d/model)
    notices_cut cube.img 0 0 "${train[@]}"
    notices_cut cube.img 15 0 "${train[@]}"
    notices_cut labels.img 0 0 "${train[@]}"
    notices_cut labels.img 7 0 "${train[@]}"
}

test_a_cut_cube_fails_alone_among_several() {
    write_small_scene
    write_raster second 2 4 2 9 1 8 1 1 8 1 9 9 2 4 5 2 8 2 9
    mkdir out.d
    FAULT_INPUT=cube.img FAULT_SIZE=15 run_with cut 0 \
        classify cube.hdr second.hdr --model model.txt --filter none -o 'out.d/{name}.npy'
    contains "$stderr" 'cube.img: it was cut short'
    [[ $status == 1 && $(ls -A out.d) == second.npy ]] || fail "status $status: $(ls -A out.d)"
}

test_a_cut_reference_fails_every_cube_that_shares_it() {
    write_small_scene
    cp cube.hdr second.hdr && cp cube.img second.img
    write_raster white 1 4 2 10 10 10 10 10 10 10 10
    write_raster dark 1 4 2 1 1 1 1 1 1 1 1
    mkdir out.d
    local classify=(classify cube.hdr second.hdr --model model.txt --filter none
        --white white.hdr --dark dark.hdr -o 'out.d/{name}.npy')
    bandwise "${classify[@]}"
    cmp out.d/{cube,second}.npy
    rm out.d/*
    FAULT_INPUT=dark.img FAULT_SIZE=7 run_with cut 0 "${classify[@]}"
    contains "$stderr" 'dark.img: it was cut short'
    [[ $status == 1 && -z $(ls -A out.d) ]] || fail "status $status: $(ls -A out.d)"
}

# One that grows can be read again, but the guide that all share was made from the earlier one.
test_a_changed_tile_fails_its_whole_mosaic() {
    write_small_scene
    write_raster second 2 4 2 9 1 8 1 9 2 8 2 9 1 8 1 9 2 8 2
    mkdir earlier out.d
    FAULT_INPUT=second.img FAULT_SIZE=17 run_with cut 0 \
        classify cube.hdr second.hdr --mosaic --model model.txt -o 'out.d/{name}.npy'
    expect_failure 1 'second.img: it was changed'
}

test_sigint_before_the_device_is_open() {
    write_small_scene
    mkdir earlier out.d
    FAULT_INPUT=cube.img run_with int 0 pca cube.hdr -o out.d/scores.npy
    expect_failure 130 cancelled
}

test_closed_standard_streams() {
    write_small_scene
    local convert=(convert cube.hdr -o out.d/x.hdr)
    rehearse "${convert[@]}"
    restore_earlier
    status=0 met='closed standard output'
    "$program" "${convert[@]}" >&- 2>"$stderr" || status=$?
    expect_failure 1 'standard output: cannot write'

    # The reader has gone before the command starts.
    status=0 met='a closed pipe'
    exec {pipe}> >(true)
    wait $!
    "$program" "${convert[@]}" 1>&$pipe 2>"$stderr" || status=$?
    expect_failure 1 'standard output: cannot write: Broken pipe'
    status=0
    "$program" convert cube.hdr -o /dev/stdout 1>&$pipe 2>"$stderr" || status=$?
    expect_failure 1 '/dev/stdout: cannot write: Broken pipe'
    refuses 1 '/dev/full: cannot write: No space left' convert cube.hdr -o /dev/full

    met='no standard streams'
    "$program" "${convert[@]}" --quiet <&- >&- 2>&-
    expect_all_new
}

test_temporary_files_for_what_is_past_the_memory_limit() {
    local convert=(convert "$scene/labels.npy" --type float32 --memory 100K -o out.d/x.npy)
    mkdir spill.d
    export TMPDIR=$PWD/spill.d FAULT_FOLDER=spill.d
    rehearse "${convert[@]}"
    restore_earlier
    run_with full 1 "${convert[@]}"
    expect_failure 1 'spill.d: cannot make a temporary file.*No space left.*set TMPDIR'
    run_with kill 1 "${convert[@]}"
    [[ $status == 137 && -z $(ls -A spill.d) ]] || fail "status $status: $(ls -A spill.d)"
    chmod a-w spill.d
    FAULT_USER=yes run_with '' 0 "${convert[@]}"
    expect_failure 1 'spill.d: cannot make a temporary file.*Permission denied'
}

run_fault_tests
