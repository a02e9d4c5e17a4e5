#!/bin/sh
# The npm package under Node and Deno: its command and its generator against the native ones, byte
# for byte, and its types and size.
# shellcheck disable=SC2317 # tap_check calls the functions.
# shellcheck source=tests/wasm/installed.sh
. "$(dirname "$0")/installed.sh"

here=$source_root/tests/wasm
command=node_modules/.bin/fftgen
cp "$here/constants.lua" "$here/problems.txt" .

# agrees ARGUMENT...: both commands print the same, end alike and write the same files.
agrees() {
    rm -rf native out
    "$fftgen" "$@" >native.txt 2>&1
    echo "status $?" >>native.txt
    [ ! -e out ] || mv out native
    "$command" "$@" >wasm.txt 2>&1
    echo "status $?" >>wasm.txt
    diff native.txt wasm.txt && { [ ! -e native ] || diff -r native out; }
}

# emits ARGUMENT...: they agree, and do not merely fail alike.
emits() {
    agrees emit "$@" -o out && [ -n "$(ls out)" ] && grep -qx 'status 0' wasm.txt
}

tap_check "the same kernels in f32, for every target" \
    emits --list problems.txt --precision f32 --target all,hip
tap_check "the same in f64, for an H100" \
    emits --list problems.txt --precision f64 --arch sm_90 --ignore-spills
tap_check "the same with built-in wisdom, for several cards" \
    emits 'c2c 65536' 'c2c 1024x1024' --arch sm_75,sm_90,sm_120 --portable --json --ignore-spills
tap_check "the same general kernels" emits 'r2c 1000' 'c2c 10007' --general --target opencl
tap_check "the same embedded bundle" emits 'c2c 30' --embed --name thirty
tap_check "the same device function" emits 'c2c 120 norm=ortho' --device-function
tap_check "the same real one" emits 'r2c 256 batch=4' --device-function
tap_check "the same schedules for the benchmark's problems" \
    agrees explain --list "$source_root/bench/suite.tsv" --arch sm_86 --wisdom none --json \
    --ignore-spills
tap_check "the same refusal and status" agrees emit 'c2c 8 invers' -o out

printf '%s\n' '{"device": "any CUDA device", "target": "cuda"' >damaged.txt
reads_environment() {
    FFTGEN_WISDOM=damaged.txt "$command" explain 8 --target cuda 2>&1 | grep 'damaged.txt'
}
tap_check "the command finds wisdom by the environment" reads_environment

keeps_edits() {
    "$command" 8 -o kept --target wgsl && "$command" 16 -o kept --target wgsl &&
        [ ! -e kept/c2c_f32_8.wgsl ] && echo '// mine' >>kept/c2c_f32_16.wgsl &&
        ! "$command" 16 -o kept --target wgsl --schedule 4x4 && grep mine kept/c2c_f32_16.wgsl
}
tap_check "it replaces its own bundle, and never an edited file" keeps_edits

refuses() {
    cause=$1
    shift
    ! "$command" "$@" 2>refusal.txt && grep "$cause" refusal.txt
}
tap_check "it says which commands it lacks" refuses 'needs the native fftgen' check 8
tap_check "it has no devices" refuses 'no cuda back end' emit 8 --device cuda
tap_check "it has no NVRTC" refuses 'no NVRTC' emit 8 --arch sm_90 --cubin

"$fftgen" emit 'r2c 1080x1920' 'c2c 1009 store=constants.lua' --target all -o expected >/dev/null
cp "$here/library.js" "$here/typed.ts" .
tap_check "the generator gives the same files under Node" node library.js
tap_check "and under Deno" deno run --allow-read library.js
tap_check "the types accept what is right, and refuse what is wrong" deno check typed.ts

bytes=$(cat "$installed"/*.js "$installed"/fftgen/* | gzip | wc -c)
tap_check "the module and its generator are $bytes bytes compressed" [ "$bytes" -le 600000 ]
tap_finish
