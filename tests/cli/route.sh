#!/usr/bin/env bash
# terrain route: its points, its files and what it refuses.
# shellcheck source=tests/cli/harness.sh
source "$(dirname "$0")/harness.sh"

# The only cheap way from the top left to the top right is round the wall of no-data. The top left
# cell's centre is on the equator, at zone 40's meridian of 57 degrees east.
write_costs() {
    write_raster cost 3 3 1 2 0 2 2 0 2 9 2 9
    echo 'data ignore value = 0' >>cost.hdr
    [[ ${1:-} != placed ]] ||
        echo 'map info = {UTM, 1, 1, 499995, 5, 10, 10, 40, North, WGS-84}' >>cost.hdr
}

route=(terrain route cost.hdr)
across=("${route[@]}" --from '0,0' --to '0,2')

test_json_has_the_cost_and_the_path() {
    write_costs
    BANDWISE_DEVICE=absent bandwise "${route[@]}" --from '(0, 0)' --to ' 0 , 2.0' --json \
        --report report.json
    holds "$stdout" '.path == [[0,0], [1,0], [2,1], [1,2], [0,2]]'
    holds "$stdout" '(.cost - 4 - 4 * (2 | sqrt) | fabs) < 1e-12'
    holds report.json '.stages[0].name == "route"'
    bandwise "${route[@]}" --from 2,2 --to 2,2 --json -o route.geojson
    holds "$stdout" '.cost == 0 and .path == [[2,2]]'
    holds route.geojson '.features[0].geometry.coordinates == [[2.5,2.5], [2.5,2.5]]'
}

test_map_coordinates_go_in_and_come_out() {
    write_costs placed
    bandwise "${route[@]}" --coordinates map --from 500001,-4 --to 500020,0 -o route.csv
    contains "$stdout" 'from 0,0 to 0,2'
    [[ $(head -3 route.csv) == $'row,column,cost,x,y\n0,0,0,500000,0\n1,0,2,500000,-10' ]] ||
        fail "$(<route.csv)"
    refuses 1 'read as x and y, is outside' "${route[@]}" --coordinates map --from 0,0 --to 1,1
}

test_geojson_is_in_longitude_and_latitude() {
    write_costs placed
    if ! has_module gdal; then
        refuses 1 'needs GDAL' "${across[@]}" -o route.geojson
        return
    fi
    bandwise "${route[@]}" --coordinates lonlat --from 57,0 --to 57.00018,0 -o route.geojson
    contains "$stdout" 'from 0,0 to 0,2'
    holds route.geojson '.features[0].geometry.coordinates[1] |
        (.[0] - 57 | fabs) < 1e-9 and (.[1] + 0.00009047 | fabs) < 1e-8'
}

test_pictures_over_the_costs_and_over_an_image() {
    write_costs
    bandwise "${across[@]}" -o costs.png
    # shellcheck disable=SC2046  # a word for each value
    write_raster image 5 6 3 $(seq 90)
    bandwise "${across[@]}" -o route.csv --picture image.png --image image.hdr
    bandwise info image.png --json
    holds "$stdout" '.bands == 3 and .rows * 6 == .columns * 5'
}

test_what_cannot_be_routed_is_said_plainly() {
    write_costs
    refuses 1 'the start 0,1 is impassable' "${route[@]}" --from 0,1 --to 0,2 -o route.csv
    refuses 1 '3,0, read as row and column, is outside' "${route[@]}" --from 0,0 --to 3,0
    refuses 1 'is outside' "${route[@]}" --from -1,0 --to 0,0
    refuses 1 'no georeferencing' "${across[@]}" --coordinates map
    bandwise convert cost.hdr -o cost.csv
    refuses 2 'would replace the input' terrain route cost.csv --from 0,0 --to 1,0 -o cost.csv
    write_raster cost 1 3 1 1 7 1
    refuses 1 'no route from 0,0 to 0,2' "${across[@]}" --no-data 7 -o route.csv
    write_raster cost 1 3 2 1 1 1 1 1 1
    refuses 1 'one band, not 2' "${across[@]}"
    local point
    for point in 1 1,2,3 1.5,2 a,b '1 2' nan,1 0x1,1 ','; do
        refuses 2 '--from needs ROW,COL' "${route[@]}" --from "$point" --to 0,0
    done
    refuses 2 'use .csv, .geojson, .png' "${across[@]}" -o route.npy
    refuses 2 'use .png, .jpg or .tif' "${across[@]}" --picture route.csv
    write_raster labels 1 3 1 1 2 1
    bandwise convert labels.hdr --labels -o cost.hdr
    refuses 1 'a map of classes' "${across[@]}"
    refuses 2 '--image has no effect' "${across[@]}" --image image.png -o route.csv
    refuses 2 "did you mean 'route'" terrain rout
}

test_a_spoilt_first_row_is_not_skipped_as_a_header() {
    printf '%s\n' 'n/a,2,3' 1,1,1 1,1,1 >spoilt.csv
    refuses 1 "row 1, column 1 holds the text 'n/a'" terrain route spoilt.csv --from 0,1 --to 1,1
}

run_tests
