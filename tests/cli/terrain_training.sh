#!/usr/bin/env bash
# terrain train, on three bands of the sample scene, through to a route.
# shellcheck source=tests/cli/harness.sh
source "$(dirname "$0")/harness.sh"

test_label_train_plan_add_labels_and_plan_again() {
    bandwise view "$scene/cube.npy" --bands 50,27,17 --scale 1 -o farm.png
    bandwise terrain train farm.png "$scene/train.npy" --palette "$scene/classes.csv" \
        --patterns 12800 -o first --report report.json
    contains "$stdout" '16 classes from 12800 patterns around 1025 pixels'
    contains "$stdout" '^ +14 +[0-9]+ .*%  Woods$'
    holds report.json 'any(.stages[]; .name == "terrain_gradient")'
    bandwise terrain classify farm.png --model first -o first.png
    bandwise compare first.png "$scene/test.npy" --json
    holds "$stdout" '.overall_accuracy > 0.55' # the commonest class has 0.24
    local before
    before=$(jq .overall_accuracy "$stdout")

    bandwise terrain train farm.png "$scene/train.npy" farm.png "$scene/test.npy" --resume first \
        --patterns 12800 -o second
    bandwise info second --json
    holds "$stdout" '.kind == "terrain_model" and .layers == [6, 50, 100] and .bands == 3 and
        .classes[13].name == "Woods" and (.thresholds | length) == 16'
    bandwise terrain classify farm.png --model second -o second.png
    bandwise compare second.png "$scene/test.npy" --json
    holds "$stdout" ".overall_accuracy > $before"
    bandwise terrain cost farm.png --model second --weights Woods=9 -o cost.npy
    bandwise terrain route cost.npy --from 0,0 --to 144,144 --json --image farm.png -o route.png
    holds "$stdout" '.cost > 144 * (2 | sqrt) and .path[-1] == [144, 144]'
}

test_the_seed_decides_the_model_and_absent_classes_are_rehearsed() {
    write_raster image 1 3 3 9 0 0 0 9 0 0 0 9
    write_raster mask 1 3 3 255 0 0 0 0 255 155 155 155
    local train=(terrain train image.hdr mask.hdr --patterns 64)
    bandwise "${train[@]}" --unlabelled 9B9B9B -o one
    bandwise "${train[@]}" --unlabelled 9B9B9B -o two --repeat 2
    bandwise "${train[@]}" --unlabelled 9B9B9B -o three --seed 1
    cmp one two
    ! cmp --quiet one three || fail "the seed changed nothing"
    bandwise "${train[@]}" --unlabelled 0000FF --resume one -o four
    contains "$stdout" '^ +2 +1 .*#FF0000$'
    contains "$stdout" '^ +3 +1 .*#9B9B9B  \(new\)$'
    contains "$stdout" '^ +1 +0 +1 .*#0000FF$'
    bandwise "${train[@]}" --unlabelled 9B9B9B --keep 0 -o bare
    refuses 1 'bare: it has kept no tiles, so it would forget its class 1' "${train[@]}" \
        --unlabelled 0000FF --resume bare -o five
    refuses 2 'would replace the input' "${train[@]}" --resume one -o one
    refuses 1 "kind 'terrain', where an SVM" classify image.hdr --model one -o map.png
}

test_alpha_is_no_channel_but_near_infrared_is() {
    write_raster plain 1 3 3 9 0 0 0 9 0 0 0 9
    write_raster opaque 1 3 4 9 0 0 255 0 9 0 255 0 0 9 255
    write_raster holed 1 3 4 9 0 0 255 0 9 0 200 0 0 9 0
    write_raster infrared 1 3 4 9 0 0 255 0 9 0 200 0 0 9 30
    write_raster marked 1 3 3 9 0 0 0 9 0 77 77 77
    write_raster labels 1 3 1 1 2 2
    local name
    for name in opaque holed infrared; do
        bandwise convert $name.hdr -o $name.png
    done
    bandwise terrain train plain.hdr labels.hdr --patterns 64 -o three
    bandwise terrain train opaque.png labels.hdr --patterns 64 -o four
    cmp three four
    local cost=(terrain cost --model three --weights "1=1,2=3")
    for name in plain.hdr opaque.png holed.png; do
        bandwise "${cost[@]}" $name -o "${name%.*}.csv"
    done
    bandwise "${cost[@]}" marked.hdr --no-data 77 -o marked.csv
    cmp plain.csv opaque.csv
    cmp marked.csv holed.csv
    refuses 1 'infrared.png has 4 bands' "${cost[@]}" infrared.png -o infrared.csv
}

test_images_in_other_units_are_refused() {
    write_raster bytes 1 3 3 200 90 90 90 200 90 90 90 200
    write_raster dark 1 3 3 1 0 0 0 1 0 0 0 1
    write_raster labels 1 3 1 1 2 2
    local name gain
    for name in words:257 fractions:0.004; do
        gain=${name#*:} name=${name%:*}
        write_raster "$name" 1 3 3 200 90 90 90 200 90 90 90 200
        echo "data gain values = {$gain, $gain, $gain}" >>"$name.hdr"
    done
    local train=(terrain train --patterns 64) classify=(terrain classify --model model -o map.csv)
    bandwise "${train[@]}" bytes.hdr labels.hdr -o model
    bandwise "${classify[@]}" dark.hdr
    refuses 1 'words.hdr: its values reach 51400, but model is for' "${classify[@]}" words.hdr
    refuses 1 'fractions.hdr: .* same units' "${classify[@]}" fractions.hdr
    refuses 1 'same units' "${train[@]}" words.hdr labels.hdr --resume model -o next
    refuses 1 'bytes.hdr: .* same units' "${train[@]}" words.hdr labels.hdr bytes.hdr labels.hdr -o next
}

test_refusals() {
    write_small_scene
    write_raster image 1 2 3 9 9 9 7 7 7
    write_raster two 1 2 1 1 2
    write_raster one 1 2 1 1 0
    write_raster none 1 2 1 0 0
    local train=(terrain train -o model)
    refuses 1 '3 or 4 bands, not 2' "${train[@]}" cube.hdr labels.hdr
    refuses 1 "doesn't fit" "${train[@]}" image.hdr labels.hdr
    refuses 1 'one.hdr: it has only one class' "${train[@]}" image.hdr one.hdr
    refuses 1 'none.hdr: no pixel is labelled' "${train[@]}" image.hdr none.hdr
    refuses 1 'fewer than two classes' "${train[@]}" image.hdr two.hdr --no-data 7
    refuses 1 'not a safetensors file' "${train[@]}" image.hdr two.hdr --resume model.txt
    refuses 1 'where a terrain model is needed' "${train[@]}" image.hdr two.hdr \
        --resume "$scene/linear.safetensors"
    refuses 2 '--hidden has no effect with --resume' "${train[@]}" a b --resume c --hidden 9
    refuses 2 'from 1 to 512' "${train[@]}" a b --hidden 513
    refuses 2 'a file is missing' "${train[@]}" a b c
}

run_tests
