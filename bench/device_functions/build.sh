#!/bin/sh
# usage: build.sh FFTGEN MATHDX ARCHITECTURE FOLDER
# Builds FOLDER/compare, which times fftgen's device functions beside cuFFTDx's. FFTGEN is the
# command, MATHDX is the folder that holds MathDx's include/, and ARCHITECTURE is a number such as 90.
# It needs nvcc, and no GPU.
set -eu
[ $# = 4 ] || {
    sed -n 's/^# usage/usage/p' "$0" >&2
    exit 2
}
fftgen=$1 mathdx=$2 architecture=$3 folder=$4
here=$(dirname "$0")
lengths='64 128 256 512 1024 2048 4096 8192 16384'
block_elements=2048 # short transforms share a block, up to so many complex values

# add KIND LENGTH DIRECTION: emits a function, and adds it to both lists.
add() {
    name=$1_$2
    elements=$2
    [ "$1" = c2c ] || elements=$(($2 / 2))
    transforms=$(((block_elements + elements - 1) / elements))
    "$fftgen" "$1 f32 $2 batch=$transforms" --device-function --target cuda \
        --arch "sm_$architecture" --name "$name" -o "$folder" >/dev/null
    schedule=$(sed -n 's|^// Schedule: ||p' "$folder/$name.cuh")
    echo "#include \"$name.cuh\"" >>"$folder/includes.h"
    echo "FUNCTION($1, $name, $3, \"$schedule\")" >>"$folder/functions.h"
}

mkdir -p "$folder"
rm -f "$folder/includes.h" "$folder/functions.h"
for length in $lengths; do
    add c2c "$length" forward
    add r2c "$length" forward
    add c2r "$length" inverse
done
echo "#define LENGTHS $lengths" | sed 's/\([0-9]\) /\1, /g' >"$folder/lengths.h"

nvcc -std=c++17 -O2 -gencode "arch=compute_$architecture,code=sm_$architecture" \
    -DARCHITECTURE="$architecture" -I"$folder" -isystem "$mathdx/include" \
    -isystem "$mathdx/external/cutlass/include" -o "$folder/compare" \
    "$here/main.cu" "$here/fftgen.cu" "$here/cufftdx.cu"
