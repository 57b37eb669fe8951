#!/usr/bin/env bash
# `bandwise report` as a user runs it. The second argument is write_machines.
# shellcheck disable=SC2016  # names that look like commands are meant literally
# shellcheck source=tests/cli/harness.sh
source "$(dirname "$0")/../cli/harness.sh"
write_machines=$(realpath "$2")
command -v gnuplot && command -v xmllint || exit 77

# lacks PATTERN FILE...
lacks() {
    ! grep --extended-regexp --only-matching --max-count 3 -- "$@" || fail "there should be no: $1"
}

# has TEXT FILE
has() {
    grep --quiet --fixed-strings -- "$1" "$2" || fail "$2 lacks: $1"
}

test_six_machines_give_one_page_that_needs_no_other_file() {
    "$write_machines"
    bandwise report ./?.json -o page.html --export figures --predict 1000x1000,5e5 --title Study
    contains "$stdout" '^page.html: 6 devices, 16 figures and 9 tables$'
    contains "$stdout" '^classify knn \(128 bands\), 500000 pixels on Made-up virtual CPU:$'
    contains "$stdout" '^  energy not measured: no power sensor was found$'
    contains "$stdout" '^  [0-9.]+ J of VDD_IN; up to [0-9.]+% off$'
    has '<h1>Study</h1>' page.html
    lacks '<script|<link|<img| src=|href=.[^#%d]|TICKET|\b(nan|inf)\b' page.html figures/*
    xmllint --noout figures/*.svg
    [[ -z $(sed 's/"data:[^"]*"//g' page.html | grep -oE " id=[\"'][^\"']*" | sort | uniq -d) ]] ||
        fail "an id is repeated"
    [[ $(grep -o '<a download' page.html | wc -l) == $(find figures -type f | wc -l) ]] ||
        fail "the links and the exported files differ"
    local link
    link=$(grep -o 'download="devices.csv" href="[^"]*' page.html | cut -d, -f2-)
    printf '%b' "${link//%/\\x}" | cmp - figures/devices.csv
}

test_the_same_results_give_the_same_page() {
    "$write_machines"
    bandwise report 1.json -o page.html
    bandwise report 1.json -o /dev/stdout
    cmp page.html "$stdout"
}

test_every_name_stays_text() {
    "$write_machines"
    # Every free text of the results starts with this, and a stand-in records what gnuplot gets.
    local name='=Zq`touch ran`"'\''<b>&_^{$x}%\@'
    jq --arg name "$name" '
        def marked: $name + . + "\n\u001b\uffffTICKET0";
        walk(if type == "object" then
                 reduce ("name", "job", "form", "input", "series", "unit", "operation", "check",
                         "alternative_to", "note", "driver", "date", "system") as $key
                     (.; if .[$key] | type == "string" then .[$key] |= marked else . end)
             else . end)' 2.json >"$name.json"
    printf '%s\n' '#!/bin/sh' 'tee -a scripts | gnuplot "$@"' >recorder
    chmod +x recorder
    bandwise report "$name.json" 5.json -o page.html --export figures --gnuplot ./recorder \
        --title "$name"$'\xe9' --predict 100x100
    [[ ! -e ran ]] || fail "a name was run"
    has 'set label' scripts
    lacks 'Zq|Made-up|[`$@\\"]' scripts
    lacks $'\e' "$stdout" page.html figures/*
    xmllint --noout figures/*.svg
    iconv -f UTF-8 -t UTF-8 page.html >/dev/null

    local escaped='=Zq`touch ran`&quot;&#39;&lt;b&gt;&amp;_^{$x}%\@'
    has "<h1>${escaped}é</h1>" page.html
    has ">$escaped.json<" page.html
    has ">${escaped}Made-up embedded GPU" figures/throughput.svg
    has 'TICKET0<' figures/throughput.svg
    lacks '<b>&|ran`"' page.html figures/*.svg
    has "\"'"'=Zq`touch ran`""'\''<b>&_^{$x}%\@.json",' figures/machines.csv
    lacks '(^|,)"?=' figures/*.csv
    has '=Zq\textasciigrave{}touch ran\textasciigrave{}\texttt{\char34}'\''\textless{}b\textgreater{}\&\_\textasciicircum{}\{\$x\}\%\textbackslash{}@.json &' \
        figures/machines.tex
    ! find figures -type f | grep -vE '^figures/[a-z0-9-]+\.(svg|csv|tex)$' || fail "an odd name"
}

test_bad_requests_change_nothing() {
    "$write_machines"
    echo '{"seconds": 1}' >run.json
    head -c 2000 1.json >cut.json
    cp 1.json results.html
    refuses 1 "run.json: it is not a benchmark's results" report 1.json run.json -o page.html
    refuses 1 'cut.json: it is damaged or cut short' report cut.json -o page.html
    refuses 2 '2.json: .*end its name with .html' report 1.json -o 2.json
    refuses 2 'would replace the input' report results.html -o results.html --export figures
    [[ ! -e figures ]] || fail "an empty folder was left"
    refuses 1 'no/such: cannot make this folder' report 1.json -o page.html --export no/such
    refuses 2 'takes no bands' report 1.json -o page.html --predict 100x100x64
    refuses 2 "needs a size .* not '000'" report 1.json -o page.html --predict 1,000
    refuses 2 'the labels are 1 and the devices 2' report 1.json 2.json -o page.html --labels one
    refuses 1 'absent: cannot run it .*install gnuplot' report 1.json -o page.html --gnuplot absent
    refuses 1 'false: it drew no chart' report 1.json -o page.html --gnuplot false
}

run_tests
