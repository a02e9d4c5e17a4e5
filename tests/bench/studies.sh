#!/bin/sh
# The programs in bench/ run as the manual says, on a tiny problem. No time is judged.
# shellcheck disable=SC2317 # tap_check calls the functions.
# shellcheck source=tests/support/tap.sh
. "$(dirname "$0")/../support/tap.sh"

problem='c2c f32 12'
if ! tap_slow; then
    tap_skip "FFTGEN_TEST_SLOW is not set" "the programs in bench/"
    tap_finish
elif ! "$fftgen" check "$problem" >/dev/null 2>&1; then
    tap_missing opencl "there is no device" "the programs in bench/"
    tap_finish
fi

# study NAME PATTERN
study() {
    "$build_root/bench/tuning" -p "$problem" -n 2 -b 0.1 -m 0.1 "$1" >output && cat output &&
        grep -E "$2" output
}

plans_a_list() {
    printf '# A title\r\n\r\n%s\r\nr2c f32 8 # a remark\r\n' "$problem" |
        "$build_root/bench/tuning" cold >output && cat output && grep '^general, over 2' output &&
        grep -E '^specialised, over 2: median [0-9.]+ ms, worst [0-9]' output
}

measures() {
    echo "$problem batch=10" | "$build_root/bench/calibration/measure" cuda >data.jsonl &&
        grep '^{"device":{"target":"cuda".*"copy_rate":[1-9]' data.jsonl &&
        grep -E '^\{"problem":"c2c f32 12 batch=10","schedules":.*\["[0-9x]+ threads=' data.jsonl
}

replays() {
    echo "$problem batch=10" >list.txt && "$build_root/bench/replays" list.txt untuned general |
        grep -E '^untuned is [0-9.]+ times as fast as general in the geometric mean of 1,'
}

# After a change to the model or to the data, `make calibrate` renews the file.
fit_is_current() {
    "$build_root/bench/calibration/fit" "$source_root"/bench/calibration/data/*.jsonl >fitted.c &&
        diff fitted.c "$source_root/gen/model/fitted.c"
}

reports() {
    printf 'class\tproblem\non-chip\t%s\n' "$problem" >suite.tsv
    python3 "$source_root/bench/report.py" --suite suite.tsv -o report \
        --command "'$fftgen' bench --batch-bytes 100000" &&
        grep -E "^\| on-chip \| .$problem. \| [0-9]+\.[0-9]{2} " report.md &&
        grep '<circle' report.svg
}

# Of two problems, one is twice as fast as the peer, and the peer refused the other.
plots() {
    printf 'problem\tuntuned us\tcufft us\tschedule\na<b\t1\t2\t8\nc\t1\t0.00\t8\na mean\n' >times.tsv
    python3 -B "$source_root/bench/plot.py" times.tsv Speed --over cufft >plot.svg &&
        grep '>a&lt;b<' plot.svg && ! grep '>c<' plot.svg &&
        grep -A 9 '<text x="490.0" .*>2<' plot.svg | grep '<circle cx="490.0"'
}

tap_check "the study of the model" study model "over the tuned, over 2: geometric mean [0-9]"
tap_check "the study of the budget" study budget "ten times as long, over 1: geometric mean [0-9]"
tap_check "the study of a sample" study sample "random schedule's, over [12]: geometric mean [0-9]"
tap_check "the study of untuned plans" study untuned "^${problem}[[:space:]][0-9]+[[:space:]][0-9]"
tap_check "the study of planning" study plan "^from a bundle[[:space:]][0-9]"
tap_check "the study of cold plans" plans_a_list
tap_check "the study of latency" study latency "threads=.*[0-9] microseconds"
if "$fftgen" devices 2>/dev/null | grep -q '^cuda'; then
    tap_check "measure prints calibration data" measures
    tap_check "replays compares its entrants" replays
else
    tap_missing cuda "there is no CUDA device" "the programs that time replays of a graph"
fi
tap_check "the model's constants are what the calibration data gives" fit_is_current
if python3 -c 'import sys; sys.exit(sys.version_info < (3, 10))' 2>/dev/null; then
    tap_check "report.py writes a table and a plot" reports
    tap_check "plot.py marks each problem's speed over a peer's" plots
else
    tap_missing python "there is no Python 3.10" "report.py writes a table and a plot"
fi
tap_finish
