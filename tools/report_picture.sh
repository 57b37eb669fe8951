#!/usr/bin/env bash
# Makes docs/images/report.png: four figures from the report of a benchmark, side by side.
#
#   tools/report_picture.sh [RESULTS.json ...]
#
# With no results it runs the benchmark, so keep the machine idle. It needs gnuplot and Chromium, and
# takes the command from build/bin unless BANDWISE names another.
set -euo pipefail

root=$(realpath "$(dirname "$0")/..")
bandwise=${BANDWISE:-$root/build/bin/bandwise}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

if (($# == 0)); then
    "$bandwise" bench -o "$work/results.json"
    set -- "$work/results.json"
fi
"$bandwise" report "$@" -o "$work/report.html" --export "$work"

# column FIGURE...: writes a column of figures, and notes the height of the tallest so far.
height=0
column() {
    local figure total=0
    echo '<div style="width:820px">'
    for figure in "$@"; do
        echo "<h3>$(sed -n 's|.*<title>\(.*\)</title>.*|\1|p' "$work/$figure.svg")</h3>"
        echo "<img src=\"$figure.svg\">"
        total=$((total + 40 + $(grep -m1 -oP 'viewBox="0 0 \d+ \K\d+' "$work/$figure.svg")))
    done
    echo '</div>'
    height=$((total > height ? total : height))
}

{
    echo '<!DOCTYPE html><meta charset="utf-8"><style>img{display:block;width:820px}'
    echo 'body{display:flex;gap:30px;margin:0 15px}'
    echo 'h3{margin:0 4px;font:bold 17px/40px Helvetica,Arial,sans-serif}</style>'
    column time-by-stage-classify strategies-by-operation
    column time-of-original-and-alternative-classify rooflines
} >"$work/picture.html"

# Chromium's sandbox refuses to run as root.
sandbox=()
((EUID != 0)) || sandbox=(--no-sandbox)
chromium --headless "${sandbox[@]}" --disable-background-networking --hide-scrollbars \
    --user-data-dir="$work/profile" --window-size="1700,$((height + 10))" \
    --screenshot="$root/docs/images/report.png" "file://$work/picture.html"
