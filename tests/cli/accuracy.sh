#!/usr/bin/env bash
# What compare prints of each class and scene, and labels that lie in a place.
# shellcheck source=tests/cli/harness.sh
source "$(dirname "$0")/harness.sh"

# The first map finds no tumour, and is still right on three quarters of the pixels.
write_patients() {
    write_raster truth 2 4 1 1 1 1 1 4 4 2 2
    write_raster first 2 4 1 1 1 1 1 4 4 1 1
    write_raster second 2 4 1 1 1 1 3 4 0 2 2
}

# place NAME EASTING: in pixels of 1 km, with the top left corner near 52.35° N on 15° E at 500000.
place() {
    echo "map info = {UTM, 1, 1, $2, 5800000, 1000, 1000, 33, North, WGS-84}" >>"$1.hdr"
}

test_a_missed_class_is_plain_to_see() {
    write_patients
    bandwise compare first.hdr truth.hdr --palette helicoid
    contains "$stdout" '^MISSED: class 2 tumour, with 0 of 2 found; it is absent from the map'
    contains "$stdout" '^ +2 +0\.0% +100\.0% +- +0\.0%  2 tumour$'
    bandwise compare first.hdr truth.hdr second.hdr truth.hdr --palette helicoid --by-scene
    contains "$stdout" '^MISSED: class 2 tumour, with no pixel found in first.hdr$'
    contains "$stdout" '^Absent from the truth: class 3 hypervascularised'
    contains "$stdout" '^No-data predictions, counted as wrong: 1$'
    contains "$stdout" "Student's 95% intervals"
    contains "$stdout" '^second.hdr:$'
}

test_json_has_each_scene_and_null_for_what_is_undefined() {
    write_patients
    bandwise compare first.hdr truth.hdr second.hdr truth.hdr --json
    holds "$stdout" '[.scenes[] | [.name, .absent_from_map]] ==
        [["first.hdr", [2, 3]], ["second.hdr", []]]'
    holds "$stdout" '.absent_from_truth == [3] and .overall_accuracy == 0.75'
    holds "$stdout" '.classes[2] | [.sensitivity, .precision, .auc] == [null, 0, null]'
    holds "$stdout" '.over_scenes.classes[1].precision ==
        {scenes: 1, mean: 1, low: null, high: null}'
}

test_the_maps_of_a_group_are_one_scene() {
    write_patients
    local three=(compare first.hdr truth.hdr second.hdr truth.hdr first.hdr truth.hdr)
    bandwise "${three[@]}" --groups p1,p2 --groups p1 --json
    holds "$stdout" '[.scenes[] | [.name, .pixels]] == [["p1", 16], ["p2", 8]]'
    bandwise "${three[@]}" --groups 'p1, p2 , P1' --json
    holds "$stdout" '[.scenes[] | [.name, .pixels]] == [["p1", 16], ["p2", 8]]'
    refuses 2 'at most 3 values' "${three[@]}" --groups p1,p2,p1,p2
    refuses 2 'a name for each' "${three[@]}" --groups p1,p2
    refuses 2 'a name for each' "${three[@]}" --groups p1,,p2
}

test_legends_that_number_a_name_differently_are_refused() {
    write_small_scene
    write_raster other 2 4 1 3 3 7 7 3 3 7 7
    echo 'class names = {none, gap, gap, normal, gap, gap, gap, tumour}' >>labels.hdr
    echo 'class names = {none, gap, gap, tumour, gap, gap, gap, normal}' >>other.hdr
    local conflict="other.hdr: 'tumour' is 3 here, but 7 in labels.hdr"
    refuses 1 "$conflict" compare other.hdr labels.hdr
    refuses 1 "$conflict" train cube.hdr labels.hdr cube.hdr other.hdr -o model.safetensors
    printf '%s\n' label,name 3,normal 7,tumour >names.csv
    bandwise compare other.hdr labels.hdr --palette names.csv
    bandwise compare labels.hdr labels.hdr
}

test_names_in_a_csv_stay_text() {
    write_patients
    mv first.hdr @first.hdr && mv first.img @first.img
    printf '%s\n' label,name,colour '2,"=1+1, ""two""",' >names.csv
    bandwise compare @first.hdr truth.hdr --palette names.csv --csv
    contains "$stdout" '^scope,scene,label,class,metric,value,low,high,scenes$'
    contains "$stdout" "^scene,\"'@first.hdr\",2,\"'=1\\+1, \"\"two\"\"\",sensitivity,0,,,$"
    contains "$stdout" '^pooled,,2,.*,precision,,,,$'
    refuses 2 'not both' compare second.hdr truth.hdr --csv --json
}

test_probabilities_are_found_by_a_pattern() {
    write_raster truth 1 4 1 1 1 2 2
    write_raster a 1 4 1 1 1 1 2
    write_raster a-p 1 4 2 9 1 6 4 6 4 2 8
    write_raster b 1 4 1 1 1 1 1
    write_raster b-p 1 4 2 9 1 8 2 7 3 6 4
    local both=(compare a.hdr truth.hdr b.hdr truth.hdr)
    refuses 1 'b-p.hdr: .*--band-labels' "${both[@]}" --probabilities '{name}-p.hdr'
    refuses 2 'needs \{name\}' "${both[@]}" --probabilities a-p.hdr
    refuses 2 'different whole' "${both[@]}" --probabilities '{name}-p.hdr' --band-labels 1,1
    bandwise "${both[@]}" --probabilities '{name}-p.hdr' --band-labels 1,2 --json
    holds "$stdout" '[.scenes[].classes[1].auc, .classes[1].auc] == [0.875, 1, 0.875]'
}

test_differences_are_drawn() {
    write_patients
    bandwise compare first.hdr truth.hdr second.hdr truth.hdr --differences '{name}.png'
    bandwise info second.png --json
    holds "$stdout" '.bands == 3 and .columns > 400'
    ! cmp --silent first.png second.png || fail "the pictures are the same"
    refuses 1 'absent/x.png' compare first.hdr truth.hdr --differences absent/x.png
}

test_swapped_label_files_are_refused() {
    write_small_scene
    local tile
    for tile in 500000 504000; do
        cp cube.hdr "$tile.hdr" && cp cube.img "$tile.img" && place "$tile" "$tile"
        cp labels.hdr "$tile-labels.hdr" && cp labels.img "$tile-labels.img"
        place "$tile-labels" "$tile"
    done
    refuses 1 '504000-labels.hdr: its georeferencing differs from that of 500000.hdr by 4.0' \
        train 500000.hdr 504000-labels.hdr 504000.hdr 500000-labels.hdr -o model.safetensors
    refuses 1 'georeferencing differs' compare 500000-labels.hdr 504000-labels.hdr
    bandwise compare 500000-labels.hdr labels.hdr
}

test_one_empty_label_file_among_several_is_refused() {
    write_small_scene
    write_raster empty 2 4 1 0 0 0 0 0 0 0 0
    refuses 1 'empty.hdr: no pixel' train cube.hdr labels.hdr cube.hdr empty.hdr -o model.safetensors
    refuses 1 'empty.hdr: no pixel' compare labels.hdr labels.hdr labels.hdr empty.hdr
}

test_named_polygons_train_a_model_and_score_its_map() {
    has_module gdal || return 0
    write_small_scene
    place cube 500000
    # shellcheck disable=SC2016  # the variables are jq's
    jq --null-input '{type: "FeatureCollection", features: [
        ["water, deep ", 15, 15.029], ["crops", 15.029, 15.06] | . as [$kind, $west, $east] |
        {type: "Feature", properties: {$kind}, geometry: {type: "Polygon", coordinates:
            [[[$west, 52], [$east, 52], [$east, 53], [$west, 53], [$west, 52]]]}}]}' >both.geojson
    jq '.features |= .[:1]' both.geojson >water.geojson
    refuses 1 '--label-field: kind' train cube.hdr both.geojson -o model.safetensors
    bandwise train cube.hdr both.geojson --label-field kind --cost 100 -o model.safetensors
    bandwise classify cube.hdr --model model.safetensors --filter none -o map.hdr
    bandwise compare map.hdr water.geojson --label-field kind --json
    holds "$stdout" '.classes[-1] | [.label, .name, .support] == [2, "water, deep", 4]'
    holds "$stdout" '.overall_accuracy >= 0.75'
}

run_tests
