#!/bin/sh
# The manylinux wheel builds, and works in a new environment that has nothing else.
# shellcheck disable=SC2317 # tap_check calls the functions.
# shellcheck source=tests/support/tap.sh
. "$(dirname "$0")/../support/tap.sh"

export PORTS_FOLDER="${PORTS_FOLDER:-$build_root/ports}"
tools=$PORTS_FOLDER/wheel/tools
package=$scratch/env/lib/python3.12/site-packages/fftgen
unset PYTHONPATH FFTGEN_NVRTC_PATH LD_LIBRARY_PATH

# One architecture is enough to show that the general CUDA kernels reach the package.
builds() {
    CFLAGS=-O1 CONFIGURE_FLAGS=--with-cuda-architectures=80 \
        "$source_root/build-aux/ports/wheel.sh" dist &&
        ls dist/fftgen-*-cp311-abi3-manylinux_2_28_x86_64.whl
}

installs() {
    "$tools/bin/python" -m venv env && env/bin/pip install -q "$(ls dist/*.whl)[cu12]"
}

# dynamic TAG: its values in all the package's compiled files.
dynamic() {
    readelf -d "$package"/*.so "$package"/bin/* "$package"/lib/*.so* "$package"/lib/*/*/* \
        "$package"/libexec/*/* |
        sed -nE "s/.*\(($1)\).*\[(.*)\]/\2/p" | sort -u
}

needs_only_glibc() {
    dynamic NEEDED >needed && grep -x libc.so.6 needed &&
        ! grep -vE '^(lib(c|m|dl|pthread|fftgen)|ld-linux-x86-64)\.so' needed
}

# Anyone might later put a library in a folder that the build used.
forgets_the_build() {
    dynamic 'RPATH|RUNPATH' | tr : '\n' >searched && grep ORIGIN searched &&
        ! grep -v '^.ORIGIN' searched &&
        ! grep -rlE "$PORTS_FOLDER|pip-build-env|fftgen-wheel-" "$package" --exclude='*.pyc'
}

hides_lua_and_jansson() {
    nm -D "$package/lib/libfftgen.so.0" >symbols && grep -q fftgen_plan_create symbols &&
        ! grep -E ' (lua|json)' symbols &&
        grep 'Permission is hereby granted' "$package/licenses/Lua" &&
        grep 'Permission is hereby granted' "$package/licenses/Jansson"
}

has_general_kernels() {
    grep -q general_f32_pass.sm_80.cubin "$package/lib/libfftgen.so.0" &&
        grep -q general_f64_pass.compute_80.ptx "$package/lib/libfftgen.so.0"
}

transforms() {
    env/bin/python -c 'import fftgen, numpy
x = numpy.arange(12, dtype=numpy.float32)
assert numpy.allclose(fftgen.fft.rfft(x), numpy.fft.rfft(x), atol=1e-4)'
}

# The loader names each library that it starts.
compiles_with_the_extra() {
    LD_DEBUG=files env/bin/fftgen emit "c2c 16" --arch sm_80 --cubin -o kernels 2>loaded &&
        ls kernels/*.cubin && grep 'calling init: .*libnvrtc\.so' loaded >started &&
        cat started && ! grep -v "$scratch/env/" started
}

has_cufft() {
    env/bin/fftgen exec -- env/bin/python -c 'import ctypes, sys
assert ctypes.c_int.in_dll(ctypes.CDLL("libcufft.so.12"), "fftgen_cufft_release").value > 0
assert sys.argv[1] + "/lib/fftgen/cufft/" in open("/proc/self/maps").read()' "$package"
}

# Python ignores SIGPIPE, which a pipeline needs.
# The mask's last seven digits have the standard signals. Above them are the C library's own, which
# it resets in a program that starts a thread.
restores_signals() {
    set -- sed -n 's/^SigIgn:.*\(.\{7\}\)$/\1/p' /proc/self/status
    "$@" >before && [ -s before ] && env/bin/python -m fftgen exec -- "$@" >after && diff before after
}

reports_wrong_usage() {
    env/bin/python -m fftgen --no-such-flag
    [ $? = 2 ]
}

tap_check "one command builds a wheel that auditwheel accepts" builds
tap_check "it installs with its extra" installs
[ "$tap_failures" = 0 ] || tap_finish
tap_check "its files need only the C library" needs_only_glibc
tap_check "and name no folder of the build" forgets_the_build
tap_check "Lua and Jansson are hidden inside, with their licences" hides_lua_and_jansson
tap_check "it holds the general CUDA kernels" has_general_kernels
tap_check "the package transforms" transforms
tap_check "the script compiles with the extra's NVRTC" compiles_with_the_extra
tap_check "exec finds the cuFFT library" has_cufft
tap_check "python -m fftgen passes on no ignored signal" restores_signals
tap_check "and ends with the command's status" reports_wrong_usage
tap_finish
