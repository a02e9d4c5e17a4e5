#!/bin/sh
# The fftgen command as a user meets it: what it prints, what it writes, and how it fails.
# shellcheck disable=SC2317 # tap_check calls the functions.
# shellcheck source=tests/support/tap.sh
. "$(dirname "$0")/../support/tap.sh"
# shellcheck source=tests/support/command.sh
. "$source_root/tests/support/command.sh"

tap_check "--version" prints '^fftgen [0-9]' --version
tap_check "the command runs on the shared library's exported calls" "$build_root/tests/cli/public" 8 -o public
# error.h is only macros over the public calls.
includes_only_public_headers() {
    grep -rh '^#include "' "$source_root/cli" "$source_root/mpi/command" >includes &&
        ! grep -vE '"(cli/|mpi/command/|fftgen[a-z-]*\.h|format/support/error\.h)' includes
}
if [ -d "$source_root/mpi/command" ]; then
    tap_check "the commands include only public headers and their own" includes_only_public_headers
else
    tap_skip "there is no source tree" "the commands' headers"
fi
tap_check "--help" prints 'explain .*schedule' --help
tap_check "a command's help" prints '--budget SECONDS' tune -h

refuses 2 "no problem was given"
refuses 2 "unknown command 'chek'; did you mean 'check'?" chek 8
refuses 2 "unknown flag '--targt'; did you mean '--target'?" --n 8 --targt cuda
refuses 2 "did you mean '--in-place'?" --n 8 --inplace
refuses 2 "--n needs a value" --n --target cuda
refuses 2 "unknown flag '--precis'" --n 8 --precis f64
refuses 2 "unknown flag '-output'; did you mean '--output'?" 8 -output result
refuses 2 "-o needs a value" 8 -o
refuses 2 "--inverse takes no value" 8 --inverse=1
refuses 2 "unknown word '--json'" 8 -- --json
tap_check "a flag's name may be in either case" prints '^Dashed$' --N 8 --Inverse -o=Dashed
flags_follow_operands() {
    POSIXLY_CORRECT=1 "$fftgen" explain 8 --target wgsl
}
tap_check "flags may follow operands, whatever the environment says" flags_follow_operands
refuses 2 "--cubin takes no value" --n 8 --cubin=yes
refuses 2 "--target is given twice" --n 8 --target cuda --target wgsl
refuses 2 "'batch' is given twice" '8 batch=2' --batch 3
refuses 2 "emit does not take --budget" --n 8 --budget 3
refuses 2 "--budget needs a positive number" tune 8 --budget soon
refuses 2 "--batch-bytes needs a size" bench 8 --batch-bytes 9999999999T
refuses 2 "unknown target 'metal'" --n 8 --target metal
refuses 2 "unknown target 'metal'" --n 8 --target hip,metal
refuses 2 "--cubin needs the target cuda" --n 8 --target wgsl --cubin
refuses 2 "did you mean 'sm_90'?" --n 8 --arch sm90
refuses 2 "give --arch card.json, or, without --cubin" --n 8 --arch sm_61 --cubin
refuses 2 "the profile cuda names none: give your card's" --n 8 --arch cuda --cubin
refuses 2 "these are 2 problems: put each in quotes of its own" c2c 8 r2c 16
refuses 2 "joined by x" check r2c 8 16
refuses 2 "'--budgt'; use --json, --help or --version" devices --budgt 1
refuses 2 "length 0" 'c2c f32 0'
refuses 2 "unknown action 'marge'" wisdom marge
refuses 2 "did you mean 'causal'?" --kind conv --n 8 --filter 3 --mode casual
refuses 2 "only run does" check 'conv 8' --filter taps.npy
refuses 2 "NAME=NUMBER or NAME=FILE.npy" check 8 --extra gain=loud
refuses 1 "f64" --n 8 --precision f64 --target wgsl
refuses 1 "WGSL has no f64" --n 8 --precision f64 --target all
refuses 1 "opencl:99" check 8 --device opencl:99
refuses 1 "cannot read absent.txt" --list absent.txt

printf '8\r\n\r\n# a remark\r\n16 invrse\r\n' >slip.txt
printf '# nothing\n' >empty.txt
refuses 2 "slip.txt:4: unknown word 'invrse'; did you mean 'inverse'?" check --list slip.txt
refuses 2 "empty.txt lists no problem" --list empty.txt
refuses 2 "not both" 8 --list slip.txt
refuses 2 "a list needs --list slip.txt" slip.txt
printf '2024\nproblem\n8\n' >year.csv
printf 'class,problem\na,8\nTotal,\n' >total.csv
printf 'class,problem\na,8 store=fftshift,power\n' >commas.csv
printf 'problem,note\n8,"open\n16,x\n' >open.csv
printf 'class,size\na,8\n' >unnamed.csv
refuses 2 "year.csv:1: a problem stands above the table's header" --list year.csv
refuses 2 "total.csv:3: the row's problem is empty" --list total.csv
refuses 2 "commas.csv:2: the row has more cells" --list commas.csv
refuses 2 "open.csv:2: a cell's quote is not closed" --list open.csv
refuses 2 "a column named 'problem'" --list unnamed.csv

npy '<c8' '2, 4' 64 >complex.npy
npy '<c8' '2, 4' 63 >short.npy
refuses 2 "run needs two files" run complex.npy
refuses 1 "slip.txt: it is not a .npy file" run slip.txt result
refuses 1 "short.npy: it is cut short" run short.npy result
refuses 2 "the input is complex" run --kind r2c complex.npy result
refuses 2 "complex.npy is a file, not a problem" run complex.npy short.npy result
refuses 2 "no axis 2" run --axes 2 complex.npy result
refuses 2 "axis 1 twice" run --axes 1,-1 complex.npy result
refuses 2 "holds 2 transforms, not batch=3" run --batch 3 complex.npy result
refuses 2 "has length 4, but the problem takes 3" run '4 in-shape=3' complex.npy result
refuses 2 "span 10 elements" run '4 in-strides=3' complex.npy result
refuses 1 "manifest.json" run --bundle absent complex.npy result

# Lists that all mean the same two problems.
printf 'c2c f32 4x8\nc2c f32 16 batch=2 in-strides=20,1\n' >clean.txt
printf '\357\273\277 C2C\t4\303\2278 # one\r\n\r\n2^4  Batch=2 in-strides=20,1' >typed.txt
printf '4X8\r16 batch=2 in-strides=20,1\r' >returns.txt
printf 'class\tproblem\tcufft\na\t4x8\t1.0\nb\t16 batch=2 in-strides=20,1\t2\n' >table.tsv
printf 'a\tc2c f32 4x8\t1.0\nb\tc2c f32 16 batch=2 in-strides=20,1\t2\n' >rows.tsv
printf 'Problem,note\n4x8,x\n,\n"16 batch=2 in-strides=20,1",y\n' >sheet.csv
printf 'Radar sizes, 2 of them\n\n,values\n' | cat - sheet.csv >titled.csv
printf 'sep=,\r\n' | cat - sheet.csv >excel.csv
printf 'note;problem\n"two\n""#1"" lines";4x8\n"";""\nx;16 batch=2 in-strides=20,1\n' >notes.csv
{
    printf '\377\376'
    iconv -f UTF-8 -t UTF-16LE clean.txt
} >unicode.txt
means_the_same() {
    ends 0 explain --target wgsl --json --list "$1" && [ "$(wc -l <out)" -eq 2 ] && cmp out clean.json
}
"$fftgen" explain --target wgsl --json --list clean.txt >clean.json
for list in typed.txt returns.txt table.tsv rows.tsv sheet.csv titled.csv excel.csv notes.csv unicode.txt; do
    tap_check "the list $list" means_the_same "$list"
done
printf '{"target": "cuda", "threads": 64, "shared_bytes": 4096, "name": "ré"}\r\n' |
    iconv -f UTF-8 -t UTF-16 >powershell.json
tap_check "a profile in UTF-16" prints '"device": "ré"' explain 8 --arch powershell.json --json
picks_a_class() {
    ends 0 explain --target wgsl --json --list table.tsv --class b && sed 1d clean.json | cmp - out
}
tap_check "--class" picks_a_class

flags_are_words() {
    ends 0 --n 16 --inverse --batch=3 --target opencl &&
        [ "$(cat out)" = generated/c2c_f32_16_batch-3_inverse_opencl ] &&
        prints '^a folder$' emit 'INVERSE batch=3' 2^4 --target OpenCL -o 'a folder' &&
        diff -r generated/c2c_f32_16_batch-3_inverse_opencl 'a folder'
}
tap_check "flags and text give the same bundle" flags_are_words
tap_check "emit --json" prints '^{"problem": "c2c f32 8", "schedule": ".*"target": "wgsl"' \
    --n 8 --json -o every
f64_passes_over_wgsl() {
    ends 0 'c2c f64 8' -o wide && [ -f wide/c2c_f64_8.cu ] && [ -f wide/c2c_f64_8.cl ] &&
        [ ! -e wide/c2c_f64_8.wgsl ]
}
tap_check "with no --target, f64 goes to the targets that have it" f64_passes_over_wgsl

# emits EXTENSIONS FLAG...
emits() {
    extensions=$1
    shift
    rm -rf chosen
    ends 0 --n 8 -o chosen "$@" &&
        [ "$(find chosen -name 'c2c*' | sed 's/.*\.//' | sort | xargs)" = "$extensions" ]
}
tap_check "HIP is no part of the default" emits 'cl cu wgsl'
tap_check "nor of all" emits 'cl cu wgsl' --target all --arch tiny
tap_check "but comes with one of its profiles" emits hip --arch gfx942
tap_check "or by name, in a list" emits 'cl cu hip wgsl' --target 'all, HIP' --arch gfx1100

brings_its_filter() {
    printf 'conv 8 filter=3 in-real\ncorr 8 filter=3 in-real\n' >filters.txt
    ends 0 --list filters.txt --target wgsl -o filters &&
        [ "$(grep -c '"problem": "r2c' filters/manifest.json)" = 1 ] &&
        [ "$(find filters -name 'r2c*.wgsl' | wc -l)" = 1 ]
}
tap_check "convolutions bring their filter's problem, once" brings_its_filter

mkdir 'Мои #1' other
echo 'return function(x) return 2 * x end' >'Мои #1/Gain 二.lua'
echo 'return function(x) return 3 * x end' >'other/Gain 二.lua'
printf '8 load="Мои #1/Gain 二.lua" # doubled\n' >'список 1.txt'
printf 'problem;note\n"8 load=""Мои #1/Gain 二.lua""";x\n' >quoted.csv
paths_stay_text() {
    ends 0 --n 8 --load 'Мои #1/Gain 二.lua' --target opencl && folder=$(cat out) &&
        [ "${folder%/*}" = generated ] || return
    for list in 'список 1.txt' quoted.csv; do
        prints '"folder": "\\"é\\" \*/"' --list "$list" --target opencl --json -o '"é" */' &&
            diff -r "$folder" '"é" */' || return
    done
}
tap_check "a function's path may hold spaces, # and any script" paths_stay_text
rm -r generated
printf '8 load="other/Gain 二.lua"\n' >>'список 1.txt'
refuses 2 "other functions of the same names" --list 'список 1.txt'
refuses 2 "not a C identifier" --n 8 --embed --name 'x;y'
refuses 2 "a device function's name is" --n 8 --device-function --name '../x'

if [ -w /dev/full ]; then
    reports_a_full_disk() {
        ! "$fftgen" --version >/dev/full
    }
    tap_check "output that is lost is a failure" reports_a_full_disk
fi

need_device "the commands that need a device"

# WebGPU does not say how much memory it has.
if [ "${device%:*}" != webgpu ]; then
    refuses_too_much() {
        ends 1 check 8 --batch 1000000000000 --device "$device" && grep -q 'the data takes' out err
    }
    tap_check "data that the device cannot hold is refused before it is made" refuses_too_much
fi

mesa_is_quiet() {
    env -u XDG_RUNTIME_DIR "$fftgen" devices 2>err && ! grep XDG_RUNTIME_DIR err
}
tap_check "Mesa does not complain outside a login session" mesa_is_quiet

profile_travels() {
    "$fftgen" devices --json >devices.json && ends 0 --n 8 --arch devices.json -o far
}
tap_check "devices --json makes a profile" profile_travels
tap_check "check --json" prints '^{"problem": "c2c f32 8", .*"error": [0-9].*"ok": true' \
    check --n 8 --device "$device" --json

printf '4 batch=9\n4 inverse\nr2c 4\n8\n' >several.txt
"$fftgen" --list several.txt --device "$device" -o several >/dev/null
tap_check "a bundle's problem is picked by flags" prints '^c2c f32 4 batch=2 inverse$' \
    run --bundle several --inverse --norm none --device "$device" complex.npy picked.npy
refuses 2 "both fit" run --bundle several --device "$device" complex.npy result
refuses 1 "none of the bundle's 4" run --bundle several '4 norm=ortho' complex.npy result
refuses 1 "not a regular file" run --bundle several 4 --device "$device" complex.npy several

goes_on() {
    printf '8 load=absent.lua\n8\n' >mixed.txt
    ends 1 check --list mixed.txt --device "$device" && grep -q '^c2c f32 8 .* ok ' out &&
        grep -q '^fftgen: mixed.txt:1: .*absent.lua' err && grep -q '1 of 2 problems failed' err
}
tap_check "a list goes on after a row that fails" goes_on

marks_failure() {
    printf 'error("gr\366\337er")\n' >latin.lua
    printf '8 load=latin.lua\n8\n' >mixed.txt
    ends 1 check --list mixed.txt --device "$device" --json &&
        sed 1q out | grep -q '"ok": false, "failure": "' && sed 1d out | grep -q '"ok": true'
}
tap_check "its JSON has the failure, though the message is not UTF-8" marks_failure

means_by_class() {
    printf 'class\tproblem\nsmall\t8\nsmall\t8 inverse\n' >suite.tsv
    ends 0 bench --list suite.tsv --device "$device" --batch-bytes 64K --peers none &&
        awk '/^c2c/ { product = (rows++ ? product : 1) * $(rows == 1 ? 6 : 7) }
             $1 == "small" { ratio = $5 / sqrt(product) }
             END { exit !(rows == 2 && ratio > 0.97 && ratio < 1.03) }' out
}
tap_check "bench ends with each class's geometric mean" means_by_class

tunes_and_ships() {
    printf '4\n' >ship.txt
    prints '^shipped$' tune --list ship.txt --device "$device" --budget 0.5 --batch-bytes 64K \
        --wisdom mine.txt -o shipped &&
        prints '^c2c f32 4 batch=2$' run --bundle shipped --device "$device" complex.npy result &&
        prints 'took 1 entry' wisdom merge mine.txt --wisdom ours.txt &&
        prints '"problem": "c2c f32 4", .*"built_in": false' wisdom list --wisdom ours.txt --json
}
tap_check "tune leaves a bundle and wisdom" tunes_and_ships

# The row and the bundle have the period of the fastest entry, and a plain problem keeps its own.
tries_periods() {
    ends 0 tune 'conv 40 filter=3 batch=8' --try-periods --device "$device" --budget 0.01 \
        --wisdom periods.txt --json -o periodic || return
    [ "$(grep -c 'conv f32 40 ' periods.txt)" = 4 ] || return
    period=$(grep -o ' period=[0-9]*' out)
    sed 1d periods.txt | sort -t "$(printf '\t')" -k 6,6n | cut -f 3,6 >ranked
    grep -q "^conv f32 40 filter=3$period.$(sed 1q ranked | cut -f 2)\$" ranked &&
        grep -q "filter=3$period\"" periodic/manifest.json &&
        prints '^conv f32 40 batch=8 filter=3, ' explain 'conv 40 filter=3 batch=8' \
            --device "$device" --wisdom periods.txt
}
tap_check "tune --try-periods names the fastest of four periods" tries_periods

takes_new_rows_first() {
    printf '4\n2\n' >ship.txt
    ends 0 tune --list ship.txt --device "$device" --budget 0.1 --batch-bytes 64K \
        --wisdom mine.txt --json && sed 1q out | grep -q '^{"problem": "c2c f32 2", .*"timed": [1-9]'
}
tap_check "tune starts with what has no wisdom" takes_new_rows_first

runs_nothing() {
    npy '<c8' '0, 4' 0 >none.npy
    prints 'batch=0' run none.npy result --device "$device" && cmp none.npy result
}
tap_check "an empty batch gives an empty file" runs_nothing

tap_finish
