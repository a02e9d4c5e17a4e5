#!/bin/sh
# The examples of device functions run, and each checks its own result.
# shellcheck source=tests/support/tap.sh
. "$(dirname "$0")/support/tap.sh"

# shellcheck disable=SC2317
report() {
    cat output
    [ "$status" = 0 ] && grep -q 'relative error' output
}

# example BACK_END ARGUMENT...
example() {
    name=examples/lowpass/$1
    facility=$1
    shift
    if [ ! -x "$build_root/$name" ]; then
        tap_skip "this configuration does not build it" "$name"
        return
    fi
    "$build_root/$name" "$@" >output 2>&1
    status=$?
    if [ "$status" = 77 ]; then
        tap_missing "$facility" "$(tail -n 1 output)" "$name"
    else
        tap_check "$name" report
    fi
}

tap_check "the command writes a device function for each target" \
    "$fftgen" "c2c f32 256 batch=4 norm=backward" --device-function --target all -o .
example cuda
example opencl fft.cl "$source_root/examples/lowpass/lowpass.cl"
example webgpu fft.wgsl "$source_root/examples/lowpass/lowpass.wgsl"
tap_finish
