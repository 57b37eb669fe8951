#!/usr/bin/env bash
# evaluate, train's choice of filter, and lists of scenes.
# shellcheck source=tests/cli/harness.sh
source "$(dirname "$0")/harness.sh"

# write_board NAME MARK: 8 x 8 pixels whose classes alternate and whose spectra are clear, so that any
# filter does harm. The cube has the type and the classes of the harness's small scene.
write_board() {
    local pixel cube=() labels=()
    for ((pixel = 0; pixel < 64; pixel++)); do
        if (((pixel / 8 + pixel) % 2)); then
            cube+=($((20 + pixel % 3)) $((pixel * 37 % 200))) labels+=(3)
        else
            cube+=($((30 + pixel % 3)) $((pixel * 37 % 200))) labels+=(7)
        fi
    done
    cube[1]=$2 # tells the boards apart
    write_raster "$1" 8 8 2 "${cube[@]}"
    write_raster "$1-labels" 8 8 1 "${labels[@]}"
}

# Three boards of two patients, listed as a spreadsheet saves them.
write_study() {
    mkdir study
    (cd study && write_board a 0 && write_board b 1 && write_board c 2)
    printf '%s\r\n' $'\xef\xbb\xbfGroup;Labels;Cube' 'ann;a-labels.hdr;a.hdr' \
        '"bob";b-labels.hdr;b.hdr' 'ann;c-labels.hdr;c.hdr' >study/scenes.csv
}

test_each_group_and_filter_is_reported_in_every_format() {
    write_study
    bandwise evaluate --list study/scenes.csv --json
    holds "$stdout" '.filter == "none" and .overall_accuracy == 1 and .wrong_pixels == 0'
    holds "$stdout" '.folds.count == 2 and .folds.rule == "groups"'
    holds "$stdout" '[.filters.knn.scenes[] | .name, .pixels] == ["ann", 128, "bob", 64]'
    holds "$stdout" '.filters.gaussian.overall_accuracy < 0.9 and .filters.none.classes[0].auc == 1'
    bandwise evaluate --list study/scenes.csv
    contains "$stdout" '^Held out: 2 folds of groups$'
    contains "$stdout" '^none +64 +100.0% .* bob$'
    bandwise evaluate --list study/scenes.csv --csv --filter none
    contains "$stdout" '^none,scene,"ann",,,pixels,128,'
    contains "$stderr" '2 folds of groups'
    ! grep --quiet knn "$stdout" || fail "another filter was tried"
}

test_the_fold_rule_falls_back_and_may_be_chosen() {
    write_study
    cd study
    bandwise evaluate a.hdr a-labels.hdr b.hdr b-labels.hdr c.hdr c-labels.hdr --filter none --json
    holds "$stdout" '.folds.count == 3 and .folds.rule == "scenes"'
    bandwise evaluate --list scenes.csv --hold-out scenes --folds 2 --filter none --json
    holds "$stdout" '.folds.count == 2 and .folds.rule == "scenes" and .pixels == 192'
    bandwise evaluate a.hdr a-labels.hdr --filter none
    contains "$stdout" '^Held out: 5 folds of pixels$'
    contains "$stdout" '^Neighbouring pixels flatter'
    refuses 1 'holding out groups needs two' evaluate a.hdr a-labels.hdr --hold-out groups
}

test_a_class_of_one_group_or_scene_is_not_learnt_from_it() {
    write_study
    cd study
    printf '\x09\x09' | dd of=b-labels.img conv=notrunc status=none
    bandwise evaluate --list scenes.csv --class-weight 9=2 --filter none --json
    holds "$stdout" '.folds.classes[2] == {"label": 9, "rule": "groups", "unlearnt": true}'
    holds "$stdout" '.filters.none.classes[2] | .support == 2 and .sensitivity == 0'
    bandwise evaluate a.hdr a-labels.hdr b.hdr b-labels.hdr --filter none --json
    holds "$stdout" '.folds.classes[2] == {"label": 9, "rule": "scenes", "unlearnt": true}'
    holds "$stdout" '.filters.none.scenes[1].classes[2] | .support == 2 and .predicted == 0'

    # Scenes that share just one class leave nothing to learn, so the others fall back.
    tr '\007' '\011' <a-labels.img >b-labels.img
    bandwise evaluate a.hdr a-labels.hdr b.hdr b-labels.hdr --filter none --json
    holds "$stdout" '[.folds.classes[].rule] == ["scenes", "pixels", "pixels"]'
    bandwise evaluate a.hdr a-labels.hdr b.hdr b-labels.hdr --filter none
    contains "$stdout" '^Held out by pixels instead, .*: class 7, class 9$'

    tr '\011\007' '\003' <a-labels.img >b-labels.img
    refuses 1 'with ann held out: .*only class 3' evaluate --list scenes.csv
    bandwise train --list scenes.csv -o model.safetensors
    contains "$stdout" '^Skipped trying the filters, so classify will use knn: with ann held out'
}

test_no_data_under_a_label_is_wrong() {
    write_study
    echo 'data ignore value = 37' >>study/b.hdr
    bandwise evaluate --list study/scenes.csv --filter none --json
    holds "$stdout" '.pixels == 192 and .wrong_pixels == 1'
}

test_classify_uses_the_filter_that_training_chose() {
    write_study
    bandwise train --list study/scenes.csv -o model.safetensors
    contains "$stdout" '^Held-out accuracy \(2 folds of groups\):$'
    contains "$stdout" "^  none +100.00% +100.00%  classify's default$"
    local classify=(classify --list study/scenes.csv --model model.safetensors -o '{name}.hdr')
    bandwise "${classify[@]}"
    contains "$stdout" '^c.hdr: 8 x 8 pixels, filter none'
    cmp c.img study/c-labels.img
    bandwise "${classify[@]}" --filter gaussian
    contains "$stdout" 'filter gaussian'
    bandwise "${classify[@]}" -k 3
    contains "$stdout" 'filter knn'

    bandwise train --list study/scenes.csv --filter gaussian -o model.safetensors --report times.json
    holds times.json '[.stages[].variant] | unique == ["host"]'
    bandwise info model.safetensors --json
    holds "$stdout" '.filter == "gaussian"'
}

test_training_needs_no_device() {
    write_study
    mkdir vendors
    export OCL_ICD_VENDORS=$PWD/vendors CUDA_VISIBLE_DEVICES=
    unset OCL_ICD_FILENAMES BANDWISE_DEVICE
    bandwise train --list study/scenes.csv -o model.safetensors
    contains "$stdout" '^Held-out accuracy before filtering: 100.00% \(2 folds of groups\)'
    contains "$stdout" '^Skipped trying the filters, so classify will use knn: no device'
    refuses 1 'no device' train --list study/scenes.csv --scale -o other.safetensors
    refuses 1 'no device' evaluate --list study/scenes.csv
}

test_lists_that_do_not_suit_the_command() {
    write_study
    cd study
    refuses 2 'not both' evaluate --list scenes.csv a.hdr a-labels.hdr
    refuses 2 'scenes.csv' train --list scenes.csv -o scenes.csv
    bandwise train --list scenes.csv --filter none -o model.safetensors
    refuses 2 'needs \{name\}' classify --list scenes.csv -m model.safetensors -o map.png
    refuses 2 'a-labels' classify --list scenes.csv -m model.safetensors -o '{name}-labels.hdr'
    printf '%s\n' cube,labels,group a.hdr,a-labels.hdr,ann b.hdr,b-labels.hdr, >gap.csv
    refuses 1 'gap.csv: row 3 has no group' evaluate --list gap.csv
    printf '%s\n' cube,labels,group a.hdr,a-labels.hdr,ann ./a.hdr,a-labels.hdr,bob >twice.csv
    refuses 1 'a.hdr: it is the same file as' evaluate --list twice.csv
    refuses 1 'a.hdr: it is the same file as' evaluate a.hdr a-labels.hdr a.hdr a-labels.hdr
    printf '%s\n' cube a.hdr >cubes.csv
    refuses 1 "cubes.csv: row 2 has nothing under 'labels'" evaluate --list cubes.csv
}

run_tests
