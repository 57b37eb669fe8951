#!/usr/bin/env bash
# `energy`, --report, and `monitor` without a terminal.
# shellcheck disable=SC2016  # the scripts in single quotes are for other shells
# shellcheck source=tests/energy/board.sh
source "$(dirname "$0")/board.sh"

# ends_with STATUS COMMAND...
ends_with() {
    local status=0
    "${@:2}" >"$stdout" 2>"$stderr" || status=$?
    ((status == $1)) || fail "exit status $status, not $1, from: ${*:2}"
}

test_the_commands_streams_and_status_are_its_own() {
    ends_with 7 "$program" energy --idle 0 -- sh -c 'cat; echo "$1"; exit 7' sh --json <<<input
    [[ $(<"$stdout") == $'input\n--json' ]] || fail "the output was changed"
    contains "$stderr" 'too short for the sensor; run for at least 540|^[0-9.]+ J in '
    ends_with 127 "$program" energy --idle 0 -- no-such-program
    expect_one_error 'no-such-program: cannot run it'
    ends_with 126 "$program" energy --idle 0 -- /
}

# A starved sampler gives no figure, so a busy machine may need another try.
is_measured() {
    bandwise energy --json -o energy.json -- sh -c 'echo noise; sleep 0.7'
    [[ $(jq .joules_above_idle "$stdout") != null ]]
}

test_json() {
    eventually is_measured
    holds "$stdout" '.seconds >= 0.7 and (.joules / .seconds - 8 | fabs) < 0.001'
    holds "$stdout" '(.joules_above_idle | fabs) < 0.01 and .covers == "VDD_IN" and .samples > 4'
    holds "$stdout" '[.rails[] | [.name, .in_total, (.mean_watts | round)]] ==
        [["VDD_IN", true, 8], ["VDD_GPU", false, 3], ["VDD_CPU", false, 2]]'
    contains "$stderr" '^noise$'
    cmp "$stdout" energy.json
}

test_without_a_sensor() {
    export BANDWISE_SYSFS_ROOT=$PWD
    bandwise energy --json -- true
    holds "$stdout" '.joules == null and .rails == [] and (.reason | test("no power sensor"))'
    refuses 1 'no power sensor' monitor --log power.csv
}

test_signals_pass_both_ways() {
    "$program" energy --idle 0 -- sh -c \
        'trap "exit 9" TERM; touch ready; while :; do sleep 0.05; done' 2>"$stderr" &
    local measuring=$! status=0
    eventually test -e ready
    kill -TERM $measuring
    wait $measuring || status=$?
    ((status == 9)) || fail "exit status $status"
    ends_with 141 "$program" energy --idle 0 -- sh -c 'kill -PIPE $$'
}

test_a_meters_log_after_the_event() {
    echo time,watts >log.csv
    seq -f '%.0f,20' 1709553600 1709553660 >>log.csv
    bandwise energy --meter log.csv --start-ms 1709553610000 --end-ms 1709553640500
    contains "$stdout" '^610 J in 30.50 s; mean 20.0 W, peak 20.0 W \(meter\)'
    refuses 2 'would replace the input' monitor --meter log.csv --log log.csv
}

test_wrong_usage() {
    refuses 2 'a command is missing' energy --json
    refuses 2 'put -- before the command' energy touch file --json
    refuses 2 'needs a later --end-ms' energy --start-ms 5
    refuses 1 'missing.csv' energy --meter missing.csv -- touch file
    refuses 1 'nowhere' energy -o nowhere/energy.json -- touch file
}

test_a_report_has_energy_or_the_reason() {
    write_small_scene
    bandwise train cube.hdr labels.hdr --cost 1 --filter none -o model.safetensors --report a.json
    holds a.json '.energy.covers == "VDD_IN" and all(.stages[].energy; (.rails | length) == 3 and
        (.status == "measured") == (.joules != null))'
    export BANDWISE_SYSFS_ROOT=$PWD
    bandwise train cube.hdr labels.hdr --cost 1 --filter none -o model.safetensors --report b.json
    holds b.json 'all(.energy, .stages[].energy; .joules == null and .status == "not measured" and
        (.reason | test("no power sensor")))'
}

test_the_monitor_without_a_terminal_prints_its_log() {
    "$program" monitor --interval 0.05 >"$stdout" 2>"$stderr" &
    local monitor=$!
    eventually grep -Eq '^[0-9]{10}\.[0-9]{3},[0-9.]+,8.000,8.000,3.000,2.000$' "$stdout"
    kill -TERM $monitor
    wait $monitor
    contains "$stdout" '^time,seconds,total \(W\),VDD_IN \(W\),VDD_GPU \(W\),VDD_CPU \(W\)$'
    ends_with 1 sh -c '"$0" monitor --seconds 5 >/dev/full' "$program"
    bandwise monitor --seconds 0.2 --log power.csv
    contains power.csv '^[0-9]{10}\.'
}

run_tests
