#!/usr/bin/env bash
# `monitor` in a real terminal.
# shellcheck source=tests/energy/board.sh
source "$(dirname "$0")/board.sh"

if ! command -v tmux >/dev/null; then
    echo 'Skipped: tmux is not installed'
    exit 77
fi

terminal() {
    tmux -u -f /dev/null -S "$scratch/tmux" "$@"
}

shows() {
    terminal capture-pane -p >"$stdout"
    grep -Eq -- "$1" "$stdout"
}

test_the_monitor_in_a_terminal() {
    trap 'terminal kill-server' EXIT
    SHELL=/bin/sh terminal new-session -d -x 80 -y 24 \
        "LC_ALL=C.UTF-8 '$program' monitor --interval 0.05; echo status \$?; stty -a; read -r _
         LC_ALL=C '$program' monitor; sleep 60"
    eventually shows 'VDD_GPU +3.00 W +3 W'
    eventually shows '███'
    local size
    for size in 1,1 20,3 45,4 140,50; do
        terminal resize-window -x "${size%,*}" -y "${size#*,}"
        sleep 0.1
    done
    eventually shows '^.{130,}now$'
    terminal send-keys q
    eventually shows ' icanon .* echo '
    contains "$stdout" '^status 0$'
    terminal send-keys Enter
    eventually shows '\|  *#'
    ! LC_ALL=C grep -q '[^ -~]' "$stdout" || fail "not ASCII"
}

run_tests
