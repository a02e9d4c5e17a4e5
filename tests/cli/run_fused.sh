#!/bin/sh
# `fftgen run` with filters, frames and functions, on numbers small enough to work by hand.
# shellcheck disable=SC2317 # tap_check calls the functions.
# shellcheck source=tests/support/tap.sh
. "$(dirname "$0")/../support/tap.sh"
# shellcheck source=tests/support/command.sh
. "$source_root/tests/support/command.sh"

need_device "fftgen run"

# gives SHAPE NUMBERS ARGUMENT...: the output is rounded to integers, which od can show.
gives() {
    shape=$1 numbers=$2
    shift 2
    ends 0 run "$@" got.npy --device "$device" --precision f32 --out-type i16 &&
        head -n 1 got.npy | grep -aF "'shape': ($shape)" && od -An -j 128 -td2 got.npy | xargs >got &&
        cat got && [ "$(cat got)" = "$numbers" ]
}

npy_of '3,' 1 2 3 >three.npy
npy_of '2,' 1 10 >taps.npy
npy_of '2, 2' 1 10 2 0 >'two filters.npy'
npy_of '3, 2, 2' 1 2 1 2 3 4 3 4 5 6 5 6 >pairs.npy
npy_of '4, 2' 1 9 2 7 4 5 8 0 >stereo.npy
cat >'my gain.lua' <<'END'
local gain = extra.real("gain")
local step = extra.integer("step", 0)
return function(x, at) return gain * x + step * (at.batch[1] % 10) end
END

tap_costly "a filter's file makes a convolution" gives '4,' '1 12 23 30' --filter taps.npy three.npy
tap_costly "each channel has its filter, in every round" \
    gives '3, 2, 1' '21 2 43 6 65 10' --kind corr --filter 'two filters.npy' --axes -1 --mode valid \
    --batch-bytes 6 pairs.npy
tap_costly "a spectrum stands in for the filter" \
    gives '2,' '-40 51' --kind conv --filter 2 --mode circular --extra spectrum=taps.npy \
    --store 'my gain.lua' --extra gain=1.01 taps.npy

# Six signals as 2 x 3, with a filter for each of the two rows.
npy_of '2, 3, 2' 1 1 2 2 3 3 4 4 5 5 6 6 >grid.npy
npy_of '2, 1, 2' 1 0 0 10 >'row filters.npy'
npy_of '2, 1, 1' 1 10 >'row spectra.npy'
npy_of '3, 2' 1 0 2 0 3 0 >'three filters.npy'
npy_of '4, 1' 1 2 3 4 >four.npy
set -- --filter 'row filters.npy' --axes -1 --mode valid grid.npy
tap_costly "filters broadcast along an inner axis" gives '2, 3, 1' '1 2 3 40 50 60' "$@" --batch-bytes 4
tap_costly "and a function still sees the file's batch index" \
    gives '2, 3, 1' '1 102 203 340 450 560' "$@" --store 'my gain.lua' --extra gain=1 --extra step=100
tap_costly "spectra broadcast too" gives '2, 3, 2' '1 1 2 2 3 3 40 40 50 50 60 60' \
    --kind conv --filter 1 --period 1 --extra 'spectrum=row spectra.npy' grid.npy
tap_costly "one signal meets every filter" \
    gives '2, 4' '1 12 23 30 2 4 6 0' --filter 'two filters.npy' --axes -1 three.npy
tap_costly "a filter's axes are the signal's" \
    gives '4, 2' '1 90 4 70 8 50 16 0' --filter 'two filters.npy' --axes 0 --mode causal stereo.npy
tap_costly "a lone filter lies along the transformed axis" \
    gives '3, 2' '12 97 24 75 48 50' --filter taps.npy --axes 0 --mode valid stereo.npy
tap_costly "with --channels, a list of signals takes the filters in turn" \
    gives '4, 2' '1 10 4 0 3 30 8 0' --filter 'two filters.npy' --channels 2 four.npy
refuses 2 "3 filters do not broadcast with 4 signals" run --filter 'three filters.npy' --axes -1 four.npy result
refuses 2 "3 filters do not broadcast" run --filter 'three filters.npy' --channels 3 four.npy result
refuses 2 "1x2 filters do not broadcast with 2x3 signals" \
    run --filter 'two filters.npy' --channels 2 grid.npy result
npy_of '2, 4' 1 1 1 1 1 1 1 1 >turned.npy
refuses 2 "has the shape 2x4, which is not" run --axes 0,1 --load multiply --extra in_factor=turned.npy \
    --precision f32 --device "$device" stereo.npy result

tap_costly "a signal's axis becomes frames and bins" \
    gives '3, 2, 2' '21 79 -19 -61 42 57 -38 -43 84 5 -76 5' --kind r2c --n 2 --hop 1 --axes 0 \
    --load multiply --extra in_factor=taps.npy --out-real stereo.npy
npy_of '2,' 1 2 >window.npy
tap_costly "a sum takes away the last axis that is not transformed" \
    gives '3, 2' '6 -2 14 -2 22 -2' --kind r2c --sum batch --out-real pairs.npy
tap_costly "wherever that lies" gives '3, 1' '6 14 22' --kind r2c --axes 1 --sum batch --out-real \
    --out-shape 1 pairs.npy
tap_costly "a convolution is summed over its channels" \
    gives '3, 1' '16 42 68' --filter 'two filters.npy' --axes -1 --mode valid --sum batch pairs.npy
tap_costly "frames are summed" gives '2, 2' '21 33 -7 9' --kind r2c --n 2 --hop 1 --axes 0 --sum batch \
    --out-real stereo.npy
tap_costly "inputs wrap round" gives '2,' '6 2' --kind r2c --n 2 --wrap --out-real three.npy
tap_costly "frames and bins become a signal" \
    gives '5,' '10 1 4 7 8' --kind c2r --norm none --hop 1 --sum overlap stereo.npy
tap_costly "which a window normalises" gives '5,' '10 -1 0 1 4' --kind c2r --norm none --hop 1 \
    --sum window --extra sum_window=window.npy stereo.npy
refuses 2 "no axis to add up along" run --sum batch three.npy result
refuses 2 "needs --extra sum_window=FILE.npy" run --kind c2r --hop 1 --sum window --precision f32 \
    --device "$device" stereo.npy result
npy_of '2,' 126 129 >packed.npy
tap_costly "packed samples" gives '2,' '-1 15' --in-type i4 --out-real packed.npy
tap_costly "and unsigned ones" gives '2,' '15 -1' --in-type u4 --out-real packed.npy
npy '<f4' '2,' 8 >floats.npy
refuses 2 "needs a file of uint8 or int8" run --in-type i4 floats.npy result
"$fftgen" 'c2c 2 in-type=i4' --device "$device" -o packing >/dev/null
refuses 2 "give --in-type i4" run --bundle packing --device "$device" packed.npy result
npy_of_bytes '<u2' '2,' 2 '\0\200' >bright.npy
tap_costly "16-bit pixels" gives '2,' '32767 0' --kind dht bright.npy
npy_of_bytes '<i4' '2,' 2 '\376\377\377\377' >words.npy
tap_costly "32-bit integers" gives '2,' '-4 0' --kind dht --in-type i32 words.npy
set -- --kind dht --load multiply:2 --extra 'in_factor=two filters.npy'
tap_costly "factors vary along the batch, in every round" \
    gives '3, 2, 2' '21 -19 2 2 43 -37 6 6 65 -55 10 10' "$@" --batch-bytes 4 pairs.npy
refuses 2 "do not fit the input's batch of 2x3" run "$@" --precision f32 --device "$device" grid.npy result
tap_costly "and along its outer dimension" gives '2, 3, 2' '11 -9 22 -18 33 -27 8 8 10 10 12 12' \
    --kind dht --batch 2x3 --load multiply:2x1 --extra 'in_factor=two filters.npy' grid.npy
refuses 2 "give rows, as in multiply:8" run --load multiply --extra 'in_factor=two filters.npy' \
    --precision f32 --device "$device" pairs.npy result
tap_costly "a cosine transform" gives '3,' '12 -3 0' --kind dct2 three.npy
tap_costly "a list of kinds transforms as many axes" \
    gives '2, 2' '26 -14 13 -16' --kind dct2,dht 'two filters.npy'
tap_costly "a function sees the whole file's batch index" \
    gives '4, 1' '5 105 205 304' --kind r2c --out-shape 1 --out-real --store 'my gain.lua' \
    --extra gain=0.52 --extra step=100 --batch-bytes 4 stereo.npy

"$fftgen" 'conv 3 filter=2 in-real out-type=i16' --device "$device" -o bundle >/dev/null
tap_costly "a bundle transforms its own filter" \
    gives '4,' '1 12 23 30' --bundle bundle --filter taps.npy three.npy

set -- run --device "$device" --bundle bundle --out-type i16 three.npy result
refuses 2 "give either --filter FILE.npy or --extra spectrum" "$@" --kind conv
refuses 2 "did you mean 'spectrum'?" "$@" --kind conv --extra spectrun=taps.npy
refuses 2 "is an array, not a number" "$@" --kind conv --extra spectrum=1
set -- --kind conv --filter 1 --extra spectrum=taps.npy three.npy
refuses 2 "has the shape 2, but with period=4 it needs 3 for each channel" run "$@" result
tap_check "with its own period, that spectrum serves" ends 0 run "$@" got.npy --period 3 --device "$device" --precision f32
refuses 2 "has the shape 2, but the problem takes 3" run 'conv filter=3' --filter taps.npy three.npy result
refuses 2 "'step' is a whole number" check 2 --store 'my gain.lua' --extra step=0.5 --device "$device"
tap_finish
