#!/bin/sh
# One command line for several cards, and for several problems.
# shellcheck disable=SC2317 # tap_check calls the functions.
# shellcheck source=tests/support/tap.sh
. "$(dirname "$0")/../support/tap.sh"
# shellcheck source=tests/support/command.sh
. "$source_root/tests/support/command.sh"

# members KEY FILE: the values of a key in a JSON file, on one line.
members() {
    grep -o "\"$1\": \"\\?[^\",]*" "$2" | sed 's/.*: "\?//' | tr '\n' ';'
}

has_each_schedule() {
    ends 0 'c2c f32 32768' --arch sm_75,sm_120,sm_90 -o three || return
    for arch in sm_120 sm_90 sm_75; do
        "$fftgen" 'c2c f32 32768' --arch "$arch" -o "$arch" --json
    done >alone.json
    [ "$(members architecture three/manifest.json)" = '120;90;75;' ] &&
        [ "$(members schedule three/manifest.json)" = "$(members schedule alone.json)" ] &&
        ! grep architecture sm_90/manifest.json
}
tap_check "a bundle has each card's own schedule, the latest first" has_each_schedule

spelt() {
    ends 0 'c2c f32 32768' --arch "$1" -o again && diff -r three again
}
tap_check "a list with spaces, capitals and a repeat" spelt ' SM_90, sm_75 ,,sm_120,sm_90,'

names_each() {
    ends 0 8 --arch sm_80,webgpu,sm_90 --json -o mixed &&
        [ "$(members arch out)" = 'sm_90;sm_80;' ] && [ "$(members target out)" = 'cuda;cuda;wgsl;' ]
}
tap_check "--json has a line for each profile, and targets may be mixed" names_each
explains_each() {
    ends 0 explain 8 --arch sm_75,sm_100 --json && [ "$(members device out)" = 'NVIDIA B200;Tesla T4;' ]
}
tap_check "explain takes the list" explains_each

card='{"target": "cuda", "name": "a card", "architecture": 90, "threads": 64, "shared_bytes": 4096}'
echo "$card" >'a,b.json'
echo "$card" >card.json
tap_check "a file with a comma in its name is no list" prints 'a card' explain 8 --arch a,b.json
tap_check "nor is a profile's JSON" prints 'a card' explain 8 --arch "$card"
refuses 2 "and so not NVIDIA H100 80GB HBM3 from a card" 8 --arch sm_90,card.json
refuses 2 "only by their CUDA architecture" 8 --arch gfx90a,gfx1100
refuses 2 "did you mean 'sm_90'?" 8 --arch sm_75,sm90
refuses 2 "names no profile" 8 --arch ,
refuses 1 "none of the profiles sm_75,sm_90 is for wgsl" 8 --arch sm_75,sm_90 --target wgsl
refuses 2 "only a bundle can be for several" 8 --arch sm_75,sm_90 --device-function
refuses 1 "for Tesla T4: " 256x256 --arch sm_75,sm_90 \
    --schedule '16x16;16x16 axes=1,1 / join=cluster axes=0,0'

has_cubins() {
    [ "$(cd cubins && echo ./*.cubin)" = "./c2c_f32_8.sm_120.cubin ./c2c_f32_8_variant2.sm_75.cubin\
 ./c2c_f32_8_variant3.sm_120.cubin ./c2c_f32_8_variant3.sm_75.cubin" ]
}
if "$fftgen" 8 --arch sm_75,sm_120 --cubin --portable -o cubins >/dev/null 2>reason; then
    tap_check "each card's kernels have its cubins, and the portable ones have all" has_cubins
else
    tap_missing nvrtc "$(cat reason)" "cubins for several cards"
fi
one_general_plan() {
    ends 0 1000 --general --arch sm_75,sm_90 -o general &&
        [ "$(members problem general/manifest.json)" = 'c2c f32 1000;' ]
}
tap_check "general kernels serve every card" one_general_plan

as_a_list() {
    printf '%s\n' 'r2c 16' 'c2r 16 norm=backward' >pair.txt
    ends 0 --list pair.txt --batch 4 -o listed &&
        prints '^generated/r2c_f32_16_batch-4_and_1_more$' 'r2c 16' 'c2r 16 norm=backward' --batch 4 &&
        diff -r listed "$(cat out)" && rm -r generated
}
tap_check "several problems give the bundle that their list does" as_a_list
refuses 2 "16 batch=2: 'batch' is given twice" 8 '16 batch=2' --batch 3
refuses 1 "c2c f64 16: WGSL has no f64" explain 8 'f64 16' --target wgsl
refuses 2 "16 invrse: unknown word 'invrse'" 'c2c 8' 'c2c 16 invrse'
refuses 2 "this command takes one" 8 16 --device-function

need_device "check on several problems"
checks_each() {
    ends 1 check 'c2c 8 load=absent.lua' 'r2c 6' --device "$device" &&
        grep -q '^r2c f32 6 .* ok ' out && grep -q '1 of 2 problems failed' err
}
tap_check "check goes on after a problem that fails" checks_each
tap_finish
