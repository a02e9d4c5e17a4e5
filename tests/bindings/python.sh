#!/bin/sh
# The Python package's tests: on the interpreter, where plans are cheap and GPU arrays can be
# mocked, and on the real devices. There only the `brief` ones run, unless the run is a full one.
# shellcheck source=tests/support/tap.sh
. "$(dirname "$0")/../support/tap.sh"
# shellcheck source=tests/support/python.sh
. "$source_root/tests/support/python.sh"

# That module stands for NumPy 2, whose result types the tests expect.
python_needs "the Python package" numpy.lib.array_utils scipy pytest

sample=--sample
! tap_slow || sample=

# run_tests PREFIX MARKERS [VARIABLE=VALUE]
run_tests() {
    echo "$tap_count" >count
    env ${3:+"$3"} TAP_PREFIX="$1: " TAP_FIRST="$tap_count" TAP_COUNT="$scratch/count" \
        "$python" -m pytest -p tap -p no:terminal -p no:cacheprovider --capture=sys -m "$2" \
        ${sample:+"$sample"} "$python_tests" || tap_failures=$((tap_failures + 1))
    tap_count=$(cat count)
}

if [ ! -f "$interpreted" ]; then
    tap_skip "it needs the build tree" "the Python package on the interpreter"
elif tap_slow; then
    run_tests interpreter "" LD_PRELOAD="$interpreted"
else
    run_tests interpreter "not sweep" LD_PRELOAD="$interpreted"
fi
if tap_full; then
    run_tests devices ""
else
    run_tests devices brief
fi
if ! tap_slow; then
    tap_skip "FFTGEN_TEST_SLOW is not set" "the benchmarks"
elif "$python" -c 'import torch' 2>/dev/null; then
    for benchmark in python_calls.py python_lengths.py torch_jobs.py signal_jobs.py; do
        CUDA_VISIBLE_DEVICES='' "$python" "$source_root/bench/$benchmark" 2>errors
        tap_check "$benchmark imports the package, and asks for a GPU" \
            grep -x 'PyTorch finds no CUDA device' errors
    done
else
    tap_missing python "$python cannot import torch" "the benchmarks"
fi
tap_finish
