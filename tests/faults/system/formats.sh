#!/usr/bin/env bash
# A full disk, SIGINT and SIGKILL at every step of writing each format of raster.
# shellcheck source=tests/faults/system/sweep.sh
source "$(dirname "$0")/sweep.sh"

# Its place and its names need a side-car.
write_map() {
    write_raster map 2 4 1 1 1 2 2 1 1 2 2
    printf '%s\n' 'file type = ENVI Classification' 'classes = 3' 'class names = {none, oak, ash}' \
        'map info = {UTM, 1, 1, 500000, 4000, 10, 10, 40, North, WGS-84}' >>map.hdr
}

test_the_formats_of_the_library() {
    write_small_scene
    write_map
    local extension
    for extension in npy csv png hdr; do
        sweep 'full int kill' convert map.hdr --quiet -o "out.d/x.$extension"
    done
    write_raster grey 1 2 1 0 255
    sweep 'full int kill' convert grey.hdr --quiet -o out.d/x.jpg
}

test_disks_without_unnamed_files_or_hard_links() {
    write_map
    FAULT_DISK=nfs sweep 'full int kill' convert map.hdr --quiet -o out.d/x.hdr
    FAULT_DISK=fat sweep 'full kill' convert map.hdr --quiet -o out.d/x.png
}

test_a_kill_leaves_a_whole_pair_if_the_header_stays_the_same() {
    write_small_scene
    rehearse convert cube.hdr -o out.d/x.hdr
    cp new/x.hdr earlier
    local step
    for step in {1..99}; do
        restore_earlier
        run_with kill "$step" convert cube.hdr -o out.d/x.hdr
        cmp {new,out.d}/x.hdr
        is_new x.img || cmp {earlier,out.d}/x.img
        [[ -n $met ]] || break
    done
    expect_all_new
}

# One run is held at each step in turn, while the other goes as far as it can.
test_two_runs_that_write_one_name_leave_the_pair_of_one() {
    write_small_scene
    write_map
    rehearse convert cube.hdr -o out.d/x.hdr
    mkdir other
    bandwise convert map.hdr -o other/x.hdr
    local step held
    for step in {1..99}; do
        restore_earlier
        rm --force "$FAULT_MARK"
        FAULT=stop FAULT_STEP=$step LD_PRELOAD=$faults "$program" convert cube.hdr -qo out.d/x.hdr &
        held=$!
        while grep --quiet --no-messages '^State:.[RSD]' /proc/$held/status; do sleep 0.01; done
        [[ -L $FAULT_MARK ]] || break
        FAULT_WAKE=$held LD_PRELOAD=$faults bandwise convert map.hdr -o out.d/x.hdr
        kill -CONT $held 2>/dev/null || true
        wait $held
        diff --brief new out.d >/dev/null || diff other out.d || fail "a mixed pair from step $step"
    done
    wait $held
    ((step > 5)) || fail "it was held at too few steps"
}

test_geotiff() {
    has_module gdal || return 0
    write_small_scene
    write_map
    sweep 'full kill' convert map.hdr -o out.d/x.tif
    sweep full convert cube.hdr -o out.d/x.tif
    steps=3 FAULT_DISK=nfs sweep 'int kill' convert cube.hdr -o out.d/x.tif
}

# From 10 GB, GDAL would look for room in the folder of the name that it is given.
test_a_huge_geotiff_is_begun_only_if_there_is_room() {
    has_module gdal || return 0
    write_raster huge 100000 102400 1 0
    truncate --size 10240000000 huge.img
    mkdir earlier out.d
    run_with full 2 convert huge.hdr --memory 100M -o out.d/x.tif
    expect_failure 1 'x.tif: cannot write: No space left'
    run_with kill 4 convert huge.hdr --memory 100M -o out.d/x.tif
    [[ $status == 137 && $met != *fclose* && -z $(ls -A out.d) ]] || fail "$met: status $status"
}

test_matlab() {
    has_module matlab || return 0
    write_map
    sweep 'full kill' convert map.hdr -o out.d/x.mat
    steps=3 FAULT_DISK=nfs sweep 'int kill' convert map.hdr -o out.d/x.mat
}

test_only_what_an_ended_process_left_is_removed() {
    write_map
    rehearse convert map.hdr -o out.d/x.npy
    restore_earlier
    FAULT_DISK=nfs run_with kill 2 convert map.hdr -o out.d/x.npy
    local left=(out.d/.bandwise-*) space
    IFS=- read -r _ space _ <<<"${left[0]}"
    local foreign=(out.d/.bandwise-1-{$$,$!}-0x1-0.tmp)
    local kept=("out.d/.bandwise-$space-$$-0x1-0.tmp" "${left[0]}.txt"
        out.d/.bandwise-{notes,2027-01-04,face-list}.tmp)
    touch --date 2001-01-01 "${kept[@]}" "${foreign[@]}"
    bandwise convert map.hdr -o out.d/other.npy
    [[ ! -e ${left[0]} ]] || fail "${left[0]} is still there"
    stat "${foreign[@]}" >/dev/null
    FAULT_DAYS=2 run_with '' 0 convert map.hdr -o out.d/other.npy
    [[ ! -e ${foreign[0]} && ! -e ${foreign[1]} ]] || fail "another machine's are still there"
    rm "${kept[@]}"
}

run_fault_tests
