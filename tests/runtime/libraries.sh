#!/bin/sh
# Which of the libraries on a machine fftgen loads, where it has several releases or an unfit one.
# shellcheck disable=SC2317 # tap_check calls the functions.
# shellcheck source=tests/support/tap.sh
. "$(dirname "$0")/../support/tap.sh"

# stand_in FOLDER FILE RELEASE [SOURCE]
stand_in() {
    mkdir -p "$1" &&
        cc -shared -fPIC -DRELEASE="$3" -Wl,-soname,"$2" -o "$1/$2" \
            "$source_root/tests/runtime/stand_in.c" ${4:+"$4"} -ldl
}

# toolkit RELEASE
toolkit() {
    stand_in "nvrtc$1" "libnvrtc.so.$1" "$1" && stand_in "nvrtc$1" "libnvrtc-builtins.so.$1.99" "$1"
}

# with FOLDERS ARGUMENT...: runs the command with those folders first on the library path.
with() {
    path=$(printf '%s' "$1" | sed "s|[^ ]*|$scratch/&|g; s| $scratch|:$scratch|g")
    shift
    LD_LIBRARY_PATH=$path${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH} "$fftgen" "$@"
}

# compiles_with RELEASE FOLDERS ARCH
compiles_with() {
    rm -rf kernels
    with "$2" emit "c2c 4" --arch "$3" --cubin -o kernels && grep "NVRTC $1" kernels/*.cubin
}

# A program such as PyTorch loads its own NVRTC by path.
compiles_outside_the_path() (
    export LD_PRELOAD="${LD_PRELOAD:-} $scratch/nvrtc13/libnvrtc.so.13"
    compiles_with 13 driver13 sm_90
)

# named NVRTC_PATH RELEASE FOLDERS
named() (
    export FFTGEN_NVRTC_PATH="$1"
    compiles_with "$2" "$3" sm_90
)

# The wgpu-native that configure found takes over, if it is still there.
passes_over_wgpu() {
    with wgpu check "c2c 4" --device webgpu >output 2>&1 || grep 'is wgpu-native 99' output
}

if ! toolkit 12 2>errors; then
    tap_skip "there is no C compiler" "choosing libraries"
    tap_finish
fi
toolkit 13
stand_in driver12 libcuda.so.1 12
stand_in driver13 libcuda.so.1 13
# Like a real wgpu-native of another release, it has every call, and aborts in them.
grep -o 'X(wgpu[A-Za-z]*)' "$source_root/runtime/webgpu/shared.h" |
    sed 's/X(\(.*\))/void \1(void) { __builtin_abort(); }/' >aborting.c
stand_in wgpu libwgpu_native.so 99 aborting.c
echo '{"target": "cuda", "architecture": 70, "threads": 1024, "shared_bytes": 49152}' >v100.json

if "$fftgen" check 4 --device cuda 2>&1 | grep -q 'this build has no'; then
    tap_missing nvrtc "this build has no CUDA" "choosing an NVRTC"
else
    tap_check "the latest NVRTC is taken" compiles_with 13 "nvrtc12 nvrtc13 driver13" sm_90
    tap_check "but not for a card that it has dropped" \
        compiles_with 12 "nvrtc13 nvrtc12 driver13" v100.json
    tap_check "nor for a driver that is older than it" \
        compiles_with 12 "nvrtc13 nvrtc12 driver12" sm_90
    tap_check "an NVRTC outside the library path finds its built-in functions" \
        compiles_outside_the_path
    tap_check "FFTGEN_NVRTC_PATH comes before the library path" \
        named ":$scratch/absent:$scratch/nvrtc12" 12 "nvrtc13 driver13"
    tap_check "and its NVRTC is passed over if the driver is older" \
        named "$scratch/nvrtc13:$scratch/nvrtc12" 12 driver12
fi

if "$fftgen" check 4 --device webgpu >output 2>&1; then
    tap_check "a wgpu-native of another release is passed over" passes_over_wgpu
else
    tap_missing webgpu "there is no WebGPU device" "choosing a wgpu-native"
fi
tap_finish
