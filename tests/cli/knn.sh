#!/usr/bin/env bash
# knn on tables, a cube and folders of pictures.
# shellcheck source=tests/cli/harness.sh
source "$(dirname "$0")/harness.sh"

# has_lines FILE LINE...
has_lines() {
    [[ $(<"$1") == "$(printf '%s\n' "${@:2}")" ]] || fail "$1 holds: $(<"$1")"
}

write_tables() {
    printf '%s\n' id,x,y,kind a,0,0,oak b,3,4,oak 'c,30,40,"=SUM(A1,A2)"' d,0,0,ash >train.csv
    printf '%s\n' 'y;x;id;kind' '0;0;@p;oak' '39,5;30;q;ash' >test.csv
}

test_a_table_gets_a_row_for_each_query() {
    write_tables
    bandwise knn train.csv test.csv -k 1 -o out.csv
    has_lines out.csv id,prediction "\"'@p\",oak" "q,\"'=SUM(A1,A2)\""
    contains "$stdout" '^train.csv: a header, labels in column 4 \(kind\), identifiers in column 1'
    contains "$stdout" '^Error rate 50.00%: 1 of 2 '
    contains "$stdout" '^2 \| +1 +\. +\.  ash$'
    bandwise knn train.csv test.csv -k 2 --metric manhattan -o /dev/stdout --neighbours near.csv
    has_lines "$stdout" id,prediction "\"'@p\",ash" "q,\"'=SUM(A1,A2)\""
    has_lines near.csv 'id,neighbour 1,neighbour 2,distance 1,distance 2,id 1,id 2' \
        "\"'@p\",0,3,0,0,a,d" q,2,1,0.5,62.5,c,b
}

test_zero_is_a_class_of_a_table() {
    printf '%s\n' 0.5,0 9.5,1 >train.csv
    printf '%s\n' 1,0 2,1 8,1 >test.csv
    bandwise knn train.csv test.csv -k 1 -o out.csv --json
    has_lines out.csv prediction 0 0 1
    holds "$stdout" '.wrong_pixels == 1 and (.error_rate * 3000 | round) == 1000'
    printf '%s\n' 0.5,2 9.5,1 >others.csv
    bandwise knn others.csv test.csv -k 1 -o out.npy --distances far.npy --json
    holds "$stdout" '.wrong_pixels == 2'
    bandwise convert far.npy -o far.csv
    has_lines far.csv 0.5 1.5 1.5
}

# A float64 brute-force search in NumPy gets 3015 wrong.
test_the_sample_scene_is_classified_from_its_labelled_pixels() {
    bandwise knn "$scene/cube.npy" "$scene/cube.npy" --labels "$scene/train.npy" \
        --query-labels "$scene/test.npy" -o map.png --report report.json
    contains "$stdout" '^Error rate 32.69%: 3015 of 9224 '
    holds report.json '[.stages[].name] == ["index", "queries", "nearest", "confirm"]'
    bandwise compare map.png "$scene/test.npy" --json
    holds "$stdout" '.wrong_pixels == 3015'
}

test_pictures_are_classified_by_their_folders() {
    mkdir -p known/dark known/light new
    write_raster dark 1 2 1 10 20
    write_raster light 1 2 1 200 220
    write_raster wide 1 4 1 190 210 200 230
    bandwise convert dark.hdr -o known/dark/1.png
    bandwise convert light.hdr -o known/light/1.png
    bandwise convert wide.hdr -o new/a.jpg
    bandwise knn known new -k 1 -o out.csv
    has_lines out.csv file,prediction new/a.jpg,light
    bandwise knn known known/ -k 1 -o out.csv
    contains "$stdout" '^Error rate 0.00%: 0 of 2 '
}

test_mistakes_are_refused() {
    write_tables
    write_small_scene
    refuses 1 'k is 5, but there are only 4 references' knn train.csv test.csv -o out.csv
    refuses 2 '1024' knn train.csv test.csv -k 1025 -o out.csv
    refuses 2 'would replace the input' knn train.csv test.csv -k 1 -o test.csv
    refuses 2 'the labels are text' knn train.csv test.csv -k 1 -o out.npy
    refuses 1 "no column 'sort'.*id, x, y, kind" knn train.csv test.csv --label-column sort -o out.csv
    write_raster counts 1 2 1 200 220
    printf '%s\n' 0.5,oak 0.75,ash >reflectance.csv
    refuses 1 'counts.hdr has values of about 2.*same units' knn reflectance.csv counts.hdr -k 1 -o out.png
    bandwise knn reflectance.csv counts.hdr -k 1 -o out.png --metric cosine
    refuses 1 'name their file with --labels' knn cube.hdr cube.hdr -o out.png
}

run_tests
