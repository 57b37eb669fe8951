# shellcheck shell=bash
# The command's harness, with the faults of disk.c, which is the script's second argument. Commands
# write into the folder `out.d`.
# shellcheck source=tests/cli/harness.sh
source "$(dirname "${BASH_SOURCE[0]}")/../../cli/harness.sh"

faults=$(realpath "$2")
export FAULT_MARK=$scratch/mark FAULT_FOLDER=out.d
shopt -s nullglob

has_module() {
    [[ -e $(dirname "$program")/../lib/bandwise/$1.so ]] || ! echo "skipped: there is no $1 module"
}

# run_with FAULT STEP ARGUMENT...: sets `status`, and `met` to what happened; empty if nothing did.
run_with() {
    [[ ! -L $FAULT_MARK ]] || rm "$FAULT_MARK"
    status=0 met=
    # Unlike a pipeline's or a plain command's, this SIGINT doesn't end the script.
    FAULT=$1 FAULT_STEP=$2 LD_PRELOAD=$faults "$program" "${@:3}" >"$stdout" 2>"$stderr" &
    wait $! 2>/dev/null || status=$?
    if [[ -L $FAULT_MARK ]]; then
        met="$1 at step $2, $(readlink "$FAULT_MARK"), on ${FAULT_DISK:-a local disk}: ${*:3}"
        echo "$1" >>"$scratch/injected"
    fi
}

# Makes `new`, which holds what the command writes, and `earlier`, with other files of those names.
rehearse() {
    rm -rf out.d new earlier
    mkdir out.d earlier
    bandwise "$@"
    mv out.d new
    local file
    for file in new/*; do
        echo "an earlier ${file#new/}" >"earlier/${file#new/}"
    done
}

restore_earlier() {
    rm -rf out.d
    cp -r earlier out.d
}

# is_new NAME: JSON holds times, so it need only be whole.
is_new() {
    cmp --silent "new/$1" "out.d/$1" ||
        { [[ $1 == *.json ]] && jq --exit-status . "out.d/$1" &>/dev/null; }
}

expect_all_new() {
    local file
    for file in new/*; do
        is_new "${file#new/}" || fail "$met: ${file#new/} is not the new file"
    done
    [[ $(ls -A out.d) == "$(ls -A new)" ]] || fail "$met: there are other files: $(ls -A out.d)"
}

# expect_failure STATUS PATTERN: and no file has changed.
expect_failure() {
    ((status == $1)) || fail "$met: exit status $status"
    (expect_one_error "$2") || fail "$met"
    diff --recursive earlier out.d || fail "$met: files have changed"
}

# A header or a side-car may be absent, but never belongs to other data than lies beside it. So may
# any file on a disk without hard links.
expect_each_whole() {
    local file name
    local -A ages
    for file in new/*; do
        name=${file#new/}
        if is_new "$name"; then
            ages[$name]=new
        elif cmp --silent "earlier/$name" "out.d/$name"; then
            ages[$name]=earlier
        elif [[ -e out.d/$name || ($name != *.hdr && $name != *.xml && ${FAULT_DISK:-} != fat) ]]; then
            fail "$met: $name is partial or lost"
        fi
    done
    for name in "${!ages[@]}"; do
        file=${name/%.hdr/.img}
        [[ ${ages[${file%.aux.xml}]:-} == "${ages[$name]}" ]] || fail "$met: $name has other data"
    done
}

# judge FAULT ARGUMENT...: what a run that met the fault has left.
judge() {
    if [[ $1 == kill ]]; then
        ((status == 137)) || fail "$met: exit status $status"
        expect_each_whole
        local hidden=(out.d/.bandwise*)
        # Before the first link, a local disk has nothing to show but an empty lock.
        [[ -n ${FAULT_DISK:-}${linked:-} || ${hidden[*]} != *.tmp* ]] || fail "$met: left ${hidden[*]}"
        [[ $met != *link,* && $met != *rename,* ]] || linked=yes
        if ((${#hidden[@]})); then
            bandwise "${@:2}"
            expect_all_new
        fi
    elif ((status == 0)); then
        expect_all_new
    elif [[ $1 == int ]]; then
        expect_failure 130 cancelled
    else
        expect_failure 1 'out.d/.*: cannot '
    fi
}

# sweep FAULTS ARGUMENT...: each of the faults at every step in turn, or at each of $steps.
sweep() {
    local fault step
    rehearse "${@:2}"
    for fault in $1; do
        local linked='' failures=0
        for step in ${steps:-$(seq 999)}; do
            restore_earlier
            run_with "$fault" "$step" "${@:2}"
            [[ -n $met ]] || break
            failures=$((failures + (status != 0)))
            judge "$fault" "${@:2}"
        done
        ((failures > 0)) || fail "$fault never stopped: bandwise ${*:2}"
    done
}

run_fault_tests() {
    : >"$scratch/injected"
    local status=0
    (run_tests)
    status=$?
    echo "Faults injected: $(sort "$scratch/injected" | uniq --count | xargs)"
    return $status
}
