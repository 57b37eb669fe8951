#!/usr/bin/env bash
# terrain classify and terrain cost: their files, their weights and what they refuse.
# shellcheck source=tests/cli/harness.sh
source "$(dirname "$0")/harness.sh"

one='\x00\x00\x80\x3f' minus_one='\x00\x00\x80\xbf' hundred='\x00\x00\xc8\x42'

zeros() {
    printf '\\x00%.0s' $(seq $((4 * $1)))
}

# One path through the network carries the centre pixel's first band. Above 100 it is surely
# class 3, and below it class 7.
write_model() {
    local centre header
    centre=$(zeros 12)$one$(zeros 12)
    header=$(jq --null-input --compact-output '
        [["first.weight", [1, 75]], ["second.weight", [1, 25]], ["hidden.weight", [1, 25]],
         ["last.weight", [2, 1]], ["centre", [3]], ["scale", [3]], ["first.bias", [1]],
         ["second.bias", [1]], ["hidden.bias", [1]], ["last.bias", [2]], ["thresholds", [2]]]
        | reduce .[] as [$name, $shape] ({at: 0};
            (.at + 4 * $shape[0] * ($shape[1] // 1)) as $stop
            | .[$name] = {dtype: "F32", $shape, data_offsets: [.at, $stop]} | .at = $stop)
        | del(.at)
        | .__metadata__ = {format: "bandwise", format_version: "1", kind: "terrain",
            targets: "centre", classes: ([{"label": 3, name: "Road, paved"},
                {"label": 7, name: "water", colour: [16, 32, 255]}] | tojson)}')
    printf '%b%s%b' "$(printf '\\x%02x' $((${#header} % 256)) $((${#header} / 256)) 0 0 0 0 0 0)" \
        "$header" \
        "$centre$(zeros 50)$centre$centre$one$minus_one$hundred$(zeros 2)$one$one$one$(zeros 7)" \
        >model.safetensors
}

# Road, water, no-data and road, over a row of water.
write_inputs() {
    write_model
    write_raster image 2 4 3 200 1 1 9 1 1 200 0 1 200 1 1 9 1 1 9 1 1 9 1 1 9 1 1
    printf '%s\n' 'data ignore value = 0' \
        'map info = {UTM, 1, 1, 500000, 4000, 10, 10, 40, North, WGS-84}' >>image.hdr
}

classify=(terrain classify image.hdr --model model.safetensors)
cost=(terrain cost image.hdr --model model.safetensors)

# has_rows FILE ROW...
has_rows() {
    [[ $(<"$1") == "$(printf '%s\n' "${@:2}")" ]] || fail "$1 holds: $(<"$1")"
}

test_maps_in_temporary_files_are_the_same() {
    write_inputs
    bandwise "${cost[@]}" --weights 7=3 -o cost.npy --map map.npy --probabilities all.npy
    bandwise "${cost[@]}" --weights 7=3 -o cost2.npy --map map2.npy --probabilities all2.npy \
        --memory 0.02K
    cmp <(cat cost.npy map.npy all.npy) <(cat cost2.npy map2.npy all2.npy)
}

test_classes_and_probabilities() {
    write_inputs
    bandwise "${classify[@]}" -o map.csv --probabilities probabilities.hdr --report report.json
    has_rows map.csv 3,7,0,3 7,7,7,7
    contains probabilities.hdr water
    holds report.json '.stages[0] | .name == "terrain" and (.variant == "task" or .variant == "data")'
    bandwise "${classify[@]}" -o task.csv --variant task --report report.json
    cmp map.csv task.csv
    holds report.json '.stages[0].variant == "task"'
}

test_a_strided_map_lies_on_its_pixels() {
    write_inputs
    bandwise "${classify[@]}" --stride 2 -o map.hdr
    contains "$stdout" '1 x 2 cells at stride 2'
    contains map.hdr 'map info = \{UTM, 1, 1, 499995, 4005, 20, 20, 40'
    bandwise convert map.hdr -o map.csv
    has_rows map.csv 3,0
}

test_weights_go_by_name_label_or_colour() {
    write_inputs
    local weights
    for weights in 'Road, paved=-0.5,water=3' ' 7 = +3 , road, PAVED=-5e-1, ' '#1020FF=3,3=-.5'; do
        bandwise "${cost[@]}" --weights "$weights" -o cost.csv
        has_rows cost.csv 0.5,4,nan,0.5 4,4,4,4
    done
    bandwise "${cost[@]}" --weights water=inf --weights 3=-9 -o cost.csv --map map.csv
    contains cost.csv '^0.00100000[0-9]*,inf,nan,0.00100000[0-9]*$'
    has_rows map.csv 3,7,0,3 7,7,7,7
    bandwise "${cost[@]}" --weights water=1 --unknown-cost 5 -o cost.csv
    has_rows cost.csv 5,6,nan,5 6,6,6,6
}

test_refusals() {
    write_inputs
    refuses 2 'needs --weights' "${cost[@]}" -o cost.csv
    refuses 2 "no class 'sea'; it has 3 \(Road, paved\), 7 \(water\)" "${cost[@]}" --weights sea=1 \
        -o cost.csv
    refuses 2 "CLASS=NUMBER.* not '5'" "${cost[@]}" --weights water=0,5 -o cost.csv
    refuses 2 CLASS=NUMBER "${cost[@]}" --weights water=nan -o cost.csv
    refuses 2 'second weight' "${cost[@]}" --weights water=1,7=2 -o cost.csv
    refuses 2 'weight of class 7' "${cost[@]}" --weights water=-inf -o cost.csv
    refuses 2 stride "${classify[@]}" --stride 0 -o map.csv
    refuses 2 input "${classify[@]}" -o image.hdr
    write_small_scene
    refuses 1 'cube.hdr has 2 bands' terrain classify cube.hdr -m model.safetensors -o map.csv
    refuses 1 model.txt terrain classify image.hdr -m model.txt -o map.csv
}

run_tests
