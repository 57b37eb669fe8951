#!/usr/bin/env bash
# What an install holds: symbols, headers, notices, man pages and completion.
# Arguments: the installed command, and its prefix.
# shellcheck source=tests/cli/harness.sh
source "$(dirname "$0")/../cli/harness.sh"

prefix=$(realpath "$2")
checkout=$(realpath "$(dirname "$0")/../..")
library=$(find "$prefix" -name libbandwise.so)
pages=$prefix/share/man/man1

exported() {
    nm --dynamic --defined-only "$1" | awk '{ print $3 }' | sort
}

# Each command that runs something, such as "classify" and "terrain train".
leaf_commands() {
    local command
    for command in $("$program" --help | awk '/^  [a-z]/ { print $1 }'); do
        "$program" "$command" --help |
            awk -v name="$command" '/^Commands:/ { group = listing = 1; next }
                                    /^$/ { listing = 0 }
                                    listing { print name, $1 }
                                    END { if (!group) print name }'
    done
}

test_the_library_exports_just_what_the_headers_declare() {
    cat "$prefix"/include/bandwise/*.h | tr '\n' ' ' | grep -oP 'BW_API [\w *]+?\Kbw_\w+(?=\()' |
        sort >declared
    contains declared '^bw_classify$'
    exported "$library" | diff declared - >"$stdout" || fail "declared (<) and exported (>) differ"
}

test_the_library_is_versioned() {
    readelf --dynamic "$library" >"$stdout"
    contains "$stdout" 'SONAME.*\[libbandwise\.so\.[0-9]+\]'
}

test_a_module_exports_only_its_table() {
    local module
    for module in "$(dirname "$library")"/bandwise/*.so; do
        [[ $(exported "$module" | grep -v '^_') == bw_module ]] || fail "$module exports more"
    done
}

test_each_header_compiles_alone_as_c_and_cpp() {
    local header name strict=(-fsyntax-only -Wall -Wextra -Wpedantic -Werror -I"$prefix/include")
    for header in "$prefix"/include/bandwise/*.h; do
        name=$(basename "$header")
        printf '#include <bandwise/%s>\n' "$name" "$name" >"$name.c"
        [[ $name == bandwise.h ]] || contains "$prefix/include/bandwise/bandwise.h" "/$name>"
    done
    cc -std=c11 "${strict[@]}" ./*.c
    c++ -std=c++11 -x c++ "${strict[@]}" ./*.c
}

test_cpp_links_to_every_function() {
    {
        echo '#include <bandwise/bandwise.h>'
        exported "$library" | sed 's/.*/auto use_& = \&&;/'
        echo 'int main() {}'
    } >all.cpp
    c++ all.cpp -I"$prefix/include" "$library" -Wl,-rpath-link,"$(dirname "$library")"
}

test_nothing_leads_back_to_the_checkout() {
    grep --recursive --fixed-strings "$checkout/" "$(dirname "$library")"/{cmake,pkgconfig} \
        >"$stdout" && fail "a path is absolute"
    readelf --dynamic "$program" >"$stdout"
    # shellcheck disable=SC2016  # the loader expands it
    contains "$stdout" 'PATH.*\[\$ORIGIN/\.\./lib'
}

test_the_models_come_with_their_licences() {
    contains "$prefix/share/doc/bandwise/LICENSE.opencv" 'Redistribution'
    contains "$prefix/share/doc/bandwise/NOTICES.md" 'CC BY 3.0'
    diff --recursive "$checkout/models" "$prefix/share/bandwise/models"
}

test_every_command_has_an_example_and_a_man_page_with_all_its_options() {
    local command page option
    leaf_commands >commands
    contains commands '^terrain route$'
    while read -r command; do
        # shellcheck disable=SC2086  # it may be two words
        bandwise $command --help
        contains "$stdout" "^  bandwise $command "
        page=bandwise-${command// /-}
        contains "$pages/bandwise.1" "^\.BR $page "
        groff -man -k -ww -Tascii -P-cbou "$pages/$page.1" >text 2>"$stderr"
        [[ ! -s $stderr ]] || fail "groff warns about $page"
        grep -oP '^ {2,6}(-\w, )?\K--[a-z-]+' "$stdout" | while read -r option; do
            contains text "^ +(-., )?$option( |$)"
        done
        # shellcheck disable=SC2086
        refuses 2 'did you mean --help' $command --hlep
    done <commands
}

# completes LINE WORDS: what Bash would offer at the end of the line.
completes() {
    local COMP_LINE=$1 COMP_POINT=${#1} COMPREPLY
    _bandwise "$program"
    [[ ${COMPREPLY[*]} == "$2" ]] || fail "'$1' gives '${COMPREPLY[*]}', not '$2'"
}

test_completion() {
    # shellcheck source=tools/cli/completion.bash
    source "$prefix/share/bash-completion/completions/bandwise"
    completes 'bandwise cl' 'classify cluster'
    completes 'bandwise help cla' classify
    completes 'bandwise terrain ro' route
    completes 'bandwise terrain route cost.tif --fr' --from
    completes 'bandwise classify --filter ' 'knn gaussian none'
    completes 'bandwise classify --filter=g' gaussian
    completes 'bandwise classify --variant svm=bl' blas
    completes 'bandwise classify --variant=svm=bl' blas
    completes 'bandwise classify --quiet --mod' --model
    # The shell then offers files.
    completes 'bandwise classify ' ''
    completes 'bandwise classify -o ' ''
    completes 'bandwise nonsense ' ''
    [[ -z $(folder_contents) ]] || fail "completion wrote a file"
}

run_tests
