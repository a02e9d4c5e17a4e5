#!/bin/sh
# The examples run, and each checks its own result.
# shellcheck source=tests/support/tap.sh
. "$(dirname "$0")/../support/tap.sh"

# shellcheck disable=SC2317
report() {
    cat output
    [ "$status" = 0 ] && grep -q 'relative error' output
}

judge=report

# example FACILITY NAME ARGUMENT...
example() {
    facility=$1
    name=examples/$2
    shift 2
    if [ ! -x "$build_root/$name" ]; then
        tap_skip "this configuration does not build it" "$name"
        return
    fi
    "$build_root/$name" "$@" >output 2>&1
    status=$?
    if [ "$status" = 77 ]; then
        tap_missing "$facility" "$(tail -n 1 output)" "$name"
    else
        tap_check "$name" "$judge"
    fi
}

example opencl first
example opencl embedded
example opencl convolution
example opencl poisson
for kernel in "$source_root"/generated/sample/*.cl; do
    example opencl bare_kernel "${kernel%/*}" "${kernel##*/}"
done
example cuda cuda_graph
example opencl opencl_events
example webgpu webgpu_encoder

[ ! -x "$fftgen" ] || tap_check "the command writes a device function for each target" \
    "$fftgen" "c2c f32 256 batch=4 norm=backward" --device-function --target all -o .
example cuda lowpass/cuda
example opencl lowpass/opencl fft.cl "$source_root/examples/lowpass/lowpass.cl"
example webgpu lowpass/webgpu fft.wgsl "$source_root/examples/lowpass/lowpass.wgsl"

# A second of stereo at 8 kHz, with a chunk to pass over. The first channel is a tone of 2 kHz.
{
    printf 'RIFF\060\175\0\0WAVEfmt \020\0\0\0\1\0\2\0\100\037\0\0\0\175\0\0\4\0\020\0'
    printf 'note\3\0\0\0odd\0data\0\175\0\0'
    # shellcheck disable=SC2046 # One word for each period.
    printf '\0\0\0\160\0\100\0\160\0\0\0\160\0\300\0\160%.0s' $(seq 2000)
} >tone.wav

# The picture has 63 frames of 257 bins, and the middle bin is the brightest in the middle frame.
# shellcheck disable=SC2317
shows_the_tone() {
    cat output
    [ "$status" = 0 ] && [ "$(head -n 2 tone.pgm | xargs)" = 'P5 63 257' ] &&
        tail -c $((63 * 257)) tone.pgm | od -An -v -tu1 -w63 |
        awk '$32 > most { most = $32; row = NR } END { exit !(row == 129 && most > 220 && $32 < 50) }'
}
judge=shows_the_tone
example opencl spectrogram tone.wav tone.pgm

# shellcheck disable=SC2317
keeps_the_sound() {
    grep 'would replace' output && [ "$(head -c 4 tone.wav)" = RIFF ]
}
judge=keeps_the_sound
example opencl spectrogram tone.wav ./tone.wav

# The same, but marked as compressed by MPEG.
{ head -c 20 tone.wav && printf P && tail -c +22 tone.wav; } >mpeg.wav
# shellcheck disable=SC2317
names_the_encoding() {
    grep 'not 16-bit integers' output
}
judge=names_the_encoding
example opencl spectrogram mpeg.wav mpeg.pgm
tap_finish
