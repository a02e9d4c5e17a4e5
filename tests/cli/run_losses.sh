#!/bin/sh
# `fftgen run` has one norm, takes a file for its values, and loses none of them without a word.
# shellcheck disable=SC2317 # tap_check calls the functions.
# shellcheck source=tests/support/tap.sh
. "$(dirname "$0")/../support/tap.sh"
# shellcheck source=tests/support/command.sh
. "$source_root/tests/support/command.sh"

need_device "fftgen run"

# bundle FOLDER PROBLEM...
bundle() {
    folder=$1
    shift
    printf '%s\n' "$@" | "$fftgen" --list - --device "$device" -o "$folder" >/dev/null
}

# gives NUMBERS ARGUMENT...: the first floats of the output.
gives() {
    numbers=$1
    shift
    ends 0 run "$@" got.npy --device "$device" && od -An -j 128 -tf4 got.npy | xargs >got && cat got &&
        grep -q "^$numbers\( \|\$\)" got
}

# refuses_run STATUS CAUSE ARGUMENT...
refuses_run() {
    refuses "$@" result --device "$device"
}

npy_of_bytes '<f4' '8,' 8 '\0\0\0200\077' >ones.npy
npy_of_bytes '<f4' '8,' 8 '\0\0\0200\076' >quarters.npy
npy_of_bytes '<f4' '8,' 8 '\0315\0314\0314\075' >tenths.npy
npy_of_bytes '<f4' '8,' 8 '\0\0100\034\0106' >10000.npy
npy_of_bytes '<f4' '8,' 8 '\0\0\0\0177' >1.7e38.npy
npy_of_bytes '<f4' '8,' 8 '\0\0\0200\0177' >infinite.npy
npy_of_bytes '<f8' '8,' 8 '\0\0\0\0\0\0\0\0177' >5e303.npy
npy_of_bytes '<f8' '8,' 8 '\0\0\0\0\0\0\0\001' >7e-304.npy
npy_of_bytes '<f8' '8,' 8 '\0\0\0\001\0\0\0360\077' >nearly_ones.npy

bundle unscaled '8 inverse'
bundle forward 8
bundle both '8 inverse' '8 inverse norm=backward'
bundle mixed '8 norm=ortho' '8 inverse norm=backward'
tap_costly "flags get NumPy's norm" gives 1 --inverse ones.npy
tap_costly "and so does text" gives 1 f32 --inverse ones.npy
refuses_run 2 "give --norm none" run --bundle unscaled --inverse ones.npy
tap_costly "another norm runs once it is named" gives 8 --bundle unscaled --inverse --norm none ones.npy
tap_costly "a bundle that scales as NumPy does needs no word" gives 8 --bundle forward 'c2c 8' ones.npy
tap_costly "of two norms, NumPy's is taken" gives 1 --bundle both --inverse ones.npy
refuses_run 2 "both fit" run --bundle mixed ones.npy

bundle shorts 'r2c f32 8 in-type=i16'
bundle halves 'c2c f16 8'
bundle rounding 'r2c f32 8 out-type=i16'
refuses_run 2 "as i16, which cannot hold its 0.25: give --in-type i16" run --bundle shorts quarters.npy
tap_costly "whole numbers go into a bundle's integers" gives 8 --bundle shorts ones.npy
tap_costly "and others when that is asked for" gives 0 --bundle shorts --in-type i16 quarters.npy
refuses_run 2 "as f16, which cannot hold its 0.1: give --precision f16" run --bundle halves tenths.npy
refuses_run 2 "rounds its result to i16: give --out-type i16" run --bundle rounding quarters.npy
tap_costly "doubles round to a bundle's arithmetic" gives 8 --bundle forward nearly_ones.npy
refuses_run 2 "which overflows f32" run --bundle forward 5e303.npy
refuses_run 2 "which underflows f32" run --bundle forward 7e-304.npy
refuses_run 2 "the filter reaches 5.48612e+303" run --filter 5e303.npy ones.npy
refuses_run 2 "5e303.npy reaches" run --load multiply --extra in_factor=5e303.npy ones.npy

refuses_run 1 "overflows f16 with norm=backward: use out-type=f32, or norm=forward" \
    run --precision f16 10000.npy
tap_costly "that advice works" gives 80000 --precision f16 --out-type f32 10000.npy
tap_costly "and so does the norm" gives 10000 --precision f16 --norm forward 10000.npy
refuses_run 2 "the input reaches 1.70141e+38, which overflows f16" run --precision f16 1.7e38.npy
if [ "${device%:*}" != webgpu ]; then
    refuses_run 1 "overflows f32 with norm=backward" run 1.7e38.npy
    tap_costly "an input that is not finite may give a result that is not" \
        gives '-\?\(inf\|nan\)' infinite.npy
fi

# The columns of a matrix of 2 x 3, which is saved in either order.
bundle columns 'c2c 2 batch=3 in-strides=1,3 out-strides=1,3 out-real'
npy_of '2, 3' 1 2 3 10 20 30 >by_rows.npy
npy_of '2, 3' 1 10 2 20 3 30 | LC_ALL=C sed '1s/False/True /' >by_columns.npy
npy '|u1' '2, 6' 12 >wider.npy
npy '|u1' '4, 3' 12 >taller.npy
npy '|u1' '3, 2' 6 >turned.npy
for file in by_rows.npy by_columns.npy; do
    tap_costly "strides walk the values of $file" gives '11 -9 22 -18 33 -27' --bundle columns "$file"
done
refuses_run 1 "span 6 elements, but the input has 12" run --bundle columns wider.npy
refuses_run 1 "span 6 elements, but the input has 12" run --bundle columns taller.npy
refuses_run 1 "along no axis of an input of shape 3x2" run --bundle columns turned.npy
tap_costly "a row's padding is no surplus" gives '33 -27' 'f32 2x2 in-strides=3,1 out-real out-shape=2x1' by_rows.npy
tap_finish
