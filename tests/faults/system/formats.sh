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
