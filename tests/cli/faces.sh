#!/usr/bin/env bash
# faces, on the shipped portrait. OpenCV gives the same boxes.
# shellcheck source=tests/cli/harness.sh
source "$(dirname "$0")/harness.sh"

portrait=$scene/../faces/astronaut.png
cascade=$scene/../faces/lbpcascade_frontalface.xml

test_text_json_and_a_picture() {
    bandwise faces "$portrait" -o boxes.jpg --report report.json
    contains "$stdout" 'astronaut.png: 1 face, '
    contains "$stdout" '^ +171 +64 +104 +104 +16$'
    holds report.json '[.stages[].name] == ["pyramid", "cascade", "grouping"]'
    bandwise faces boxes.jpg --cascade "$cascade" --json
    holds "$stdout" 'length == 1 and .[0].file == "boxes.jpg"'
    holds "$stdout" '.[0].faces | any((.x - 171 | fabs) < 9 and (.height - 104 | fabs) < 12)'
}

test_the_options_reach_the_search() {
    bandwise faces "$portrait" --scale 1.02 --min-neighbours 2 --min-size 60 --json
    holds "$stdout" '[.[0].faces[].width] == [101, 81, 73, 62]'
    bandwise faces "$portrait" --min-neighbours 1 --min-size 30 --max-size 90 --json
    holds "$stdout" '[.[0].faces[].width] == [76, 66]'
    bandwise faces "$portrait" --min-size 600 --json
    holds "$stdout" '.[0].faces == []'
    bandwise faces "$portrait" --scan epiphany --min-neighbours 0 --min-size 100 --max-size 120 --json
    holds "$stdout" '[.[0].faces[].width] | unique == [110]'
}

test_an_image_smaller_than_the_window_has_no_faces() {
    write_raster tiny 1 2 1 7 9
    bandwise faces tiny.hdr -o tiny.png
    contains "$stdout" '^tiny.hdr: 0 faces'
    [[ -s tiny.png ]] || fail "there is no picture"
}

test_bad_files_are_reported_and_the_others_finish() {
    head -c 9000 "$portrait" >cut.png
    local status=0
    "$program" faces cut.png absent.jpg "$scene/cube.npy" "$portrait" --json -o '{name}-boxes.png' \
        >"$stdout" 2>"$stderr" || status=$?
    ((status == 1)) || fail "exit status $status"
    holds "$stdout" 'length == 1 and .[0].faces[0].x == 171'
    contains "$stderr" '^bandwise: cut.png: '
    contains "$stderr" '^bandwise: absent.jpg: '
    contains "$stderr" 'cube.npy has 200 bands of uint16'
    contains "$stderr" '3 of the 4 images could not be searched'
    [[ $(echo *-boxes.png) == astronaut-boxes.png ]] || fail "the pictures are: $(ls)"
}

test_json_keeps_odd_names() {
    cp "$portrait" $'a"\tb\\.png'
    cp "$portrait" $'caf\xe9.png'
    bandwise faces a*.png caf*.png --min-size 600 --json
    holds "$stdout" '[.[].file] == ["a\"\tb\\.png", "caf?.png"]'
}

test_refusals() {
    cp "$portrait" photo.png
    sed 's/>LBP</>HAAR</' "$cascade" >haar.xml
    head -c 9000 "$cascade" >cut.xml
    refuses 1 'haar.xml: it is a Haar cascade' faces photo.png --cascade haar.xml
    refuses 1 'cut.xml: broken XML at line [0-9]+: it ends too soon' faces photo.png --cascade cut.xml
    refuses 1 'photo.png: it is not XML' faces photo.png --cascade photo.png
    refuses 1 'absent.png: cannot open' faces absent.png --json
    refuses 2 'would replace the input' faces photo.png -o photo.png
    refuses 2 'boxes.png: with several images' faces photo.png "$portrait" -o boxes.png
    refuses 2 '--scale needs a number' faces photo.png --scale 1
    refuses 2 '--scale has no effect' faces photo.png --scan epiphany --scale 1.2
    refuses 2 'the largest size, 40, is below' faces photo.png --min-size 50 --max-size 40
}

run_tests
