#!/usr/bin/env bash
# Runs under Open MPI, whose ranks here talk through shared memory and the loopback device only.
# shellcheck source=tests/cli/harness.sh
source "$(dirname "$0")/harness.sh"

if ! command -v mpirun >/dev/null || ! has_module mpi; then
    echo "Skipped: Open MPI is not installed"
    exit 77
fi
# shellcheck source=tests/cli/local_mpi.sh
source "$(dirname "$0")/local_mpi.sh"

model=(--model "$scene/linear.safetensors")
small=(--model model.txt --filter knn)

# ranks COUNT ARGUMENT...: must succeed.
ranks() {
    mpirun -n "$1" "$program" "${@:2}" >"$stdout" 2>"$stderr" || fail "exit status $? from: $*"
}

# same_with_ranks COUNTS ARGUMENT...
same_with_ranks() {
    local count
    bandwise classify "${@:2}" -o alone.npy
    for count in $1; do
        ranks "$count" classify "${@:2}" -o shared.npy
        [[ $(grep -c '^shared.npy' "$stdout") == 1 ]] || fail "not one summary"
        same_maps shared.npy alone.npy
    done
}

test_ranks_give_the_same_map() {
    bandwise convert "$scene/cube.npy" -o rows.hdr
    same_with_ranks '1 2 3' rows.hdr "${model[@]}" --filter knn
    same_with_ranks 3 rows.hdr "${model[@]}" --filter gaussian --min-confidence 0.5
}

test_neighbours_come_from_other_ranks_columns() {
    same_with_ranks 3 "$scene/cube.npy" "${model[@]}" --lambda 0.05 --memory 1M
}

test_more_ranks_than_rows() {
    write_small_scene
    same_with_ranks 3 cube.hdr "${small[@]}" -k 3
    cmp shared.npy alone.npy
}

test_principal_components_are_those_of_the_whole_cube() {
    write_small_scene
    bandwise pca cube.hdr -o alone.csv
    ranks 2 pca cube.hdr -o shared.csv
    paste -d, alone.csv shared.csv | awk -F, '{
        for (i = 1; i <= 4; i++) if (($i - $(i + 4)) ^ 2 > 1e-10 || $i == 0) exit 1 }' ||
        fail "the scores differ"
}

test_many_cubes_are_shared_out_and_a_bad_one_is_counted() {
    write_small_scene
    local name status=0
    for name in a b c; do
        cp cube.hdr "$name.hdr"
        cp cube.img "$name.img"
    done
    truncate --size 3 b.img
    mpirun -n 2 "$program" classify a.hdr b.hdr c.hdr "${small[@]}" -o '{name}.npy' \
        >"$stdout" 2>"$stderr" || status=$?
    ((status == 1)) || fail "exit status $status"
    [[ $(grep -c '1 of 3 cubes failed' "$stderr") == 1 ]] || fail "not counted once"
    [[ $(echo ./*.npy) == './a.npy ./c.npy' ]] || fail "not just the good cubes' maps"
}

test_ranks_with_other_arguments_work_alone() {
    write_small_scene
    local run=("$program" classify cube.hdr "${small[@]}")
    mpirun -n 1 "${run[@]}" -o first.npy : -n 1 "${run[@]}" -o second.npy >"$stdout" 2>"$stderr"
    cmp first.npy second.npy
}

test_a_failure_of_one_rank_is_told_once() {
    write_small_scene
    mkdir elsewhere
    cp model.txt elsewhere
    local run=("$program" classify cube.hdr "${small[@]}" -o map.npy) status=0
    mpirun -n 1 "${run[@]}" : -n 1 --wdir "$PWD/elsewhere" "${run[@]}" >"$stdout" 2>"$stderr" || status=$?
    ((status == 1)) || fail "exit status $status"
    [[ $(grep -c '^bandwise: cube.hdr: cannot open' "$stderr") == 1 ]] || fail "not told once"
    [[ ! -e map.npy ]] || fail "a map was written"
}

test_ranks_whose_files_differ_are_stopped() {
    write_small_scene
    mkdir elsewhere
    cp cube.* elsewhere
    echo 'bbl = {1, 0}' >>elsewhere/cube.hdr
    local run=("$program" pca cube.hdr -o scores.npy) status=0
    mpirun -n 1 "${run[@]}" : -n 1 --wdir "$PWD/elsewhere" "${run[@]}" >"$stdout" 2>"$stderr" || status=$?
    ((status == 1)) || fail "exit status $status"
    contains "$stderr" 'the ranks are not doing the same work'
}

# Gives the process of a rank of a launcher, once that has started its device.
find_rank() {
    local child
    while kill -0 "$1"; do
        for child in $(pgrep --parent "$1"); do
            if grep -qsxz "OMPI_COMM_WORLD_RANK=$2" "/proc/$child/environ" &&
                grep -qsE 'bandwise/(opencl|cuda)\.so' "/proc/$child/maps"; then
                echo "$child"
                return
            fi
        done
        sleep 0.1
    done
}

test_a_killed_rank_ends_the_run_and_leaves_no_file() {
    write_small_scene
    local before rank launcher status
    before=$(folder_contents)
    for rank in 0 1; do
        mpirun -n 2 "$program" classify cube.hdr "${small[@]}" --repeat 2000000000 -o map.npy \
            >"$stdout" 2>"$stderr" &
        launcher=$! status=0
        kill -KILL "$(find_rank "$launcher" "$rank")"
        wait "$launcher" || status=$?
        ((status != 0)) || fail "the run succeeded"
        [[ $(folder_contents) == "$before" ]] || fail "a file was left"
    done
}

run_tests
