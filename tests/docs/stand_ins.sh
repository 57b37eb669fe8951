#!/usr/bin/env bash
# stand_ins.sh FOLDER: makes small files under the names that the manual takes for granted, such as
# cube.hdr and model.safetensors.
set -euo pipefail
here=$(realpath "$(dirname "$0")")
root=$here/../..
mkdir "$1"
cd "$1"
exec >/dev/null

# copy FILE NAME...
copy() {
    local name
    for name in "${@:2}"; do
        mkdir -p "$(dirname "$name")"
        cp "$1" "$name"
    done
}

# convert FILE NAME...: the names have one extension. Fails in a build without that format.
convert() {
    bandwise convert "$1" -o "converted.${2##*.}" 2>/dev/null && copy "converted.${2##*.}" "${@:2}"
}

python3 "$here/stand_ins.py"
cp --recursive "$root/models" .
cp "$root/tools/examples/classify.c" .
jq '.cases = [.cases[0] | (1, 2, 4) as $size | (.items, .seconds, .samples[]) *= $size]' \
    "$root/tests/bench/version-1.json" | tee laptop.json | jq '.machine.name = "board"' >jetson.json
convert models/faces/astronaut.png photo.jpg photos/a.jpg
convert labels.hdr {labels,truth,train,test,map}.png
convert mask.hdr {,a-,b-,c-}mask.png
convert photo.hdr image.jpg
convert photo.hdr known/{road,water}/{a,b,c}.png new/a.png
mkdir maps boxes

bandwise train cube.hdr labels.png --cost 1 --filter gaussian -o model.safetensors
bandwise terrain train image.jpg labels.png --palette classes.csv -o terrain.safetensors
bandwise autoencoder train cube.hdr --code 8 -o coder.safetensors

convert matrix.hdr samson.mat || true
if convert cube.hdr {a,c,tile,scene,tiles/a,tiles/b}.tif; then
    convert second.hdr b.tif
    convert labels.hdr {east,west}{,-truth}.tif
    convert probabilities.hdr {east,west}-p.tif
    convert photo.hdr aerial.tif
    convert costs.hdr cost.tif
    bandwise autoencoder encode cube.hdr --model coder.safetensors -o codes.tif
fi
