#!/usr/bin/env bash
# Files pass between the formats, and a scene gives the same map in all of them.
# shellcheck source=tests/cli/harness.sh
source "$(dirname "$0")/harness.sh"

# The extensions that this build writes cubes in.
extensions=(npy hdr csv)
for module in gdal:tif matlab:mat; do
    ! has_module "${module%:*}" || extensions+=("${module#*:}")
done

# write_mask NAME COLOUR...: a PNG of 2 x 4 pixels, with each colour given as R,G,B.
write_mask() {
    local colours="${*:2}"
    # shellcheck disable=SC2086  # each number is an argument
    write_raster "$1" 2 4 3 ${colours//,/ }
    bandwise convert "$1.hdr" -o "$1.png"
}

test_a_scene_gives_the_same_map_in_every_format_interleave_and_byte_order() {
    write_small_scene
    mkdir cubes maps
    local extension order map
    for extension in "${extensions[@]}"; do
        bandwise convert cube.hdr --type int32 -o "cubes/as-$extension.$extension"
    done
    for order in bil bip; do
        bandwise convert cube.hdr --type int32 --interleave $order -o cubes/$order.hdr
    done
    bandwise convert cube.hdr -o cubes/picture.png
    sed 's/type = 1/type = 12/; s/order = 0/order = 1/' cube.hdr >cubes/big-endian.hdr
    printf '%b' "$(od -An -v -tx1 -w64 cube.img | sed 's/ /\\x00\\x/g')" >cubes/big-endian.img

    bandwise classify cubes/*.[!i]?? --model model.txt --filter none -o 'maps/{name}.csv'
    [[ $(find maps -name '*.csv' | wc -l) == $((${#extensions[@]} + 4)) ]] || fail "maps are missing"
    for map in maps/*.csv; do
        [[ $(<"$map") == $'3,3,7,7\n3,7,7,7' ]] || fail "$map is $(<"$map")"
    done
}

test_a_map_is_the_same_in_every_format() {
    write_small_scene
    local extension
    for extension in "${extensions[@]}" png; do
        bandwise classify cube.hdr --model model.txt --filter none -o "map.$extension"
        bandwise compare "map.$extension" labels.hdr --json
        holds "$stdout" '.pixels == 8 and .wrong_pixels == 1'
    done
}

test_colour_masks_train_and_score() {
    write_small_scene
    local red=255,0,0 black=0,0,0 grey=155,155,155
    write_mask mask $red $red $black $black $red $grey $black $black
    write_mask truth $red $red $grey $grey $red $grey $grey $grey
    bandwise train cube.hdr mask.png --unlabelled 9B9B9B --filter none -o model.safetensors
    bandwise info model.safetensors --json
    holds "$stdout" '[.classes[] | .label, .colour] == [1, "#000000", 2, "#ff0000"]'
    bandwise classify cube.hdr --model model.safetensors --filter none -o map.png
    bandwise compare map.png truth.png --unlabelled 9b9b9b --json
    holds "$stdout" '.pixels == 3 and .wrong_pixels == 0'
    bandwise convert mask.png -o mask.jpg
    contains "$stderr" 'JPEG changes values'
    refuses 1 "mask.jpg: JPEG can't hold labels" train cube.hdr mask.jpg -o model.safetensors
    refuses 2 "'grey' cannot be" compare map.png truth.png --unlabelled grey
}

test_a_newcomers_slips_are_named() {
    write_small_scene
    local red=255,0,0 blue=0,0,255 white=255,255,255 black=0,0,0
    write_mask mask $red $blue $white $white $white $white $white $white
    refuses 1 'mask.png: it is mostly white.*--unlabelled white' compare mask.png mask.png
    write_mask mask $red $black $black $blue $red $black $black $black
    refuses 1 'mask.png: it is mostly black.*--unlabelled black' train cube.hdr mask.png -o model
    refuses 1 'mostly black' convert mask.png --labels -o map.hdr
    bandwise compare mask.png mask.png --unlabelled black --json
    holds "$stdout" '.pixels == 3'
    bandwise convert mask.png --labels --unlabelled none -o map.hdr
    bandwise compare map.hdr mask.png --json
    holds "$stdout" '.pixels == 8 and .wrong_pixels == 0'
    bandwise compare mask.png mask.png --palette helicoid --json
    holds "$stdout" '.pixels == 8'
    bandwise compare mask.png mask.png --palette mask.png --json
    holds "$stdout" '.pixels == 8'
    write_mask binary $white $black $black $black $white $black $black $black
    bandwise compare binary.png binary.png --json
    holds "$stdout" '.pixels == 8'
    bandwise convert cube.hdr --type float32 -o copy.npy
    refuses 1 'copy.npy: scenes 1 and 2 are the same cube' \
        train cube.hdr labels.hdr copy.npy labels.hdr -o model
    write_raster bands-first 1 2 4 1 2 3 4 5 6 7 8
    refuses 1 'bands come first' train bands-first.hdr labels.hdr -o model.safetensors
}

test_convert_says_what_it_leaves_out() {
    write_small_scene
    printf '%s\n' 'wavelength = {500, 600}' 'map info = {UTM, 1, 1, 5, 9, 2, 3}' >>cube.hdr
    bandwise convert cube.hdr -o copy.hdr
    [[ ! -s $stderr ]] || fail "something was left out"
    bandwise info copy.hdr --json
    holds "$stdout" '.wavelengths == [500, 600] and .transform == [5, 2, 0, 9, 0, -3]'
    bandwise convert cube.hdr -o copy.npy
    contains "$stderr" "no place for the input's wavelengths, georeferencing"
    bandwise convert labels.hdr --shape 2x4 --labels -o map.png
    bandwise info map.png --json
    holds "$stdout" '[.classes[].label] == [3, 7]'
    refuses 2 'needs rows and columns' convert cube.hdr --shape 8 -o x.npy
    refuses 2 'needs --labels' convert cube.hdr --unlabelled black -o x.npy
    refuses 2 'replace the input' convert cube.img -o cube.hdr
}

test_a_full_disk_leaves_no_file() {
    local extension
    ulimit -f 64
    for extension in "${extensions[@]}"; do
        refuses 1 'cannot write' convert "$scene/cube.npy" -o "cube.$extension"
    done
}

test_a_build_without_modules_says_what_to_install() {
    write_small_scene
    printf 'II*\0....' >x.tif
    printf 'MATLAB 5.0 MAT-file' >x.mat
    mkdir bare
    cp "$(dirname "$program")"/../lib/libbandwise.so* bare
    export LD_LIBRARY_PATH=$PWD/bare
    bandwise convert cube.hdr -o copy.hdr
    refuses 1 'x.tif: .* install libgdal-dev' info x.tif
    refuses 1 'y.tif: .* install libgdal-dev' convert cube.hdr -o y.tif
    refuses 1 'x.mat: .* install libmatio-dev' info x.mat
}

run_tests
