#!/bin/sh
# libfftgen-mpi on real ranks, its command, and its example.
# shellcheck disable=SC2317 # tap_check calls the functions.
# shellcheck source=tests/support/tap.sh
. "$(dirname "$0")/../support/tap.sh"
# shellcheck source=tests/support/mpi.sh
. "$tap_root/tests/support/mpi.sh"

mpi_needs "distributed transforms"
command=$build_root/fftgen-mpi

# prints PATTERN RANKS ARGUMENT...
prints() {
    pattern=$1
    count=$2
    shift 2
    ranks "$count" "$command" "$@" >output && grep -E "$pattern" output
}

# refuses CAUSE MPIRUN_ARGUMENT...: as wrong usage, and in one line however many ranks there are.
refuses() {
    cause=$1
    shift
    ranks "$@" 2>errors
    status=$?
    cat errors
    [ "$status" = 2 ] && [ "$(grep -c "^fftgen-mpi: .*$cause" errors)" = 1 ]
}

# One line, even where Mesa would complain of the environment as the devices are listed.
names_the_rank_once() {
    ranks 2 env -u XDG_RUNTIME_DIR "$command" check 8 2>errors
    cat errors
    grep '^fftgen-mpi: rank 0: a distributed' errors && ! grep XDG_RUNTIME_DIR errors
}

# That is the command over an MPI that spoils one number of each message.
notices_a_fault() {
    ranks 2 "$build_root/tests/mpi/garbled" check "$@" >output
    [ $? = 1 ] && grep '^WRONG' output
}

# The manual's lines, on a small grid and one size of machine.
runs_the_manual() {
    sed -En 's/[0-9]+x[0-9]+x[0-9]+/16x16x16/; s/^    (mpirun -n ([0-9]+) )?fftgen-mpi /0\2 /p' \
        "$source_root/docs/mpi.md" >lines
    [ -s lines ] || return
    while read -r count arguments; do
        eval "ranks $((count ? count : 1)) \"\$command\" $arguments --ranks 16 --device $1" || return
    done <lines
}

for device in $devices; do
    relay "$device: tests/mpi/ranks" ranks 6 "$build_root/tests/mpi/ranks" "$device"
    set -- --device "$device"
    tap_check "$device: bench compares one rank with the plain plan" \
        prints '"ok": true.*"plain_seconds"' 1 bench "r2c 8x8x8 norm=ortho" --json "$@"
    tap_check "$device: check passes" \
        prints '^ok  r2c f64 6x9x10  2x1 natural' 2 check "r2c f64 6x9x10" --chunks=2 "$@"
    tap_check "$device: the command runs on the shared libraries' exported calls" \
        ranks 1 "$build_root/tests/mpi/public" model 8x8x8 --ranks 2 "$@"
    tap_check "$device: check can fail" \
        notices_a_fault "r2c f64 6x9x10" --chunks=2 --transport staged "$@"
    tap_full || continue
    tap_check "$device: check takes every kind, and turns the spectrum's side" \
        prints '^ok  c2r f32 9x7 .*transposed-in' 2 check --order transposed "$@" \
        "r2c 8x6 in-place" "c2c f64 8x6 inverse norm=ortho" "c2r 9x7 norm=backward"
    # Rank 0 sends 3 parcels of 4x4x16 points over the network: 6,144 bytes, and 3 latencies.
    tap_check "$device: model prices rank 0's messages" \
        prints '"modelled_link_seconds": 0.006174,' 1 model 16x16x16 --order transposed --json \
        --ranks 4 --node-ranks 1 --network 0.001 --latency 10 "$@"
    tap_check "$device: the manual's commands run" runs_the_manual "$device"
    tap_check "$device: the example solves Poisson's equation" \
        ranks 3 "$build_root/examples/poisson_mpi" "$device"
done

[ -z "$devices" ] || tap_check "a refused problem names its rank once" names_the_rank_once
tap_check "a misspelt option is refused once" refuses "--chunks" 2 "$command" check 8x8 --chunk 2
tap_check "a problem without its quotes is told so" refuses "pair of quotes" 1 "$command" check r2c 8x8
tap_check "ranks with different commands are told so" \
    refuses disagree 1 "$command" check 8x8 : -n 1 "$command" check 8x8 4x4
tap_finish
