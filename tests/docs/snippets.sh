#!/bin/sh
# The manual's blocks of C run. One that is not a whole program is put in one, which declares what
# it takes for granted. Its blocks of CUDA compile.
# shellcheck disable=SC2317 # tap_check calls the functions.
# shellcheck disable=SC2086 # The compiler and its flags are several words.
# shellcheck source=tests/support/tap.sh
. "$(dirname "$0")/../support/tap.sh"
# shellcheck source=tests/support/command.sh
. "$source_root/tests/support/command.sh"
# shellcheck source=tests/support/mpi.sh
. "$source_root/tests/support/mpi.sh"

libraries=$build_root/.libs
if [ ! -f "$libraries/libfftgen.so" ]; then
    tap_skip "there is no shared library in a build tree" "the manual's code"
    tap_finish
fi

# split_blocks LANGUAGE PAGE: writes block1, block2 and so on.
split_blocks() {
    rm -f block*
    awk -v fence="\`\`\`$1" '/^```/ { file = $0 == fence ? "block" ++count : ""; next }
        file { print >file }' "$source_root/$2"
    [ -s block1 ]
}

# A block leaves out its checks, so each call that can fail becomes a macro that makes one.
checked_calls() {
    sed -n 's/^FFTGEN_API fftgen_status \([a-z_]*\).*/#define \1(...) check(\1(__VA_ARGS__))/p' "$@"
}

# build_program FLAG...: from program.c.
build_program() {
    ${FFTGEN_TEST_CC:-cc} -I"$source_root/include" program.c -L"$libraries" \
        -Wl,-rpath,"$libraries" "$@" -o program
}

# build_block FILE HEADER FLAG...
build_block() {
    {
        echo "#include <$2>"
        checked_calls "$source_root/include/fftgen.h" "$source_root/include/$2"
        echo "#define BLOCK \"$scratch/$1\""
        cat "$source_root/tests/support/snippet.in"
    } >program.c
    shift 2
    build_program "$@" -lfftgen
}

# block_runs FILE LIBRARY. The whole programs print one point of an impulse's spectrum.
block_runs() {
    if grep -q '^int main' "$1"; then
        cp "$1" program.c && build_program "$2" && [ "$(./program)" = 1 ]
    else
        build_block "$1" fftgen.h && ./program
    fi
}

bundle_block_runs() {
    arguments=$(sed -n 's/^    fftgen \(emit .* -o kernels\)$/\1/p' "$source_root/docs/emit.md")
    eval '"$fftgen"' "$arguments" && split_blocks c docs/emit.md && block_runs block1 -lfftgen-rt
}

# The manual's grid is for a cluster.
mpi_block_runs() {
    split_blocks c docs/mpi.md && sed 's/1024x1024x1024/8x8x8/' block1 >small &&
        ! cmp -s block1 small &&
        build_block small fftgen-mpi.h $FFTGEN_TEST_MPI_CFLAGS -lfftgen-mpi $FFTGEN_TEST_MPI_LIBS &&
        ranks 2 ./program
}

cuda_blocks_compile() {
    split_blocks cuda docs/device-functions.md &&
        "$fftgen" "c2c f32 256 batch=4 norm=backward" --device-function --target cuda -o . &&
        "$FFTGEN_TEST_NVCC" -x cu -cubin block1 &&
        split_blocks cuda docs/streams.md &&
        "$FFTGEN_TEST_NVCC" -x cu -c -I"$source_root/include" block1
}

if ! tap_slow; then
    tap_skip "FFTGEN_TEST_SLOW is not set" "the blocks of CUDA"
elif [ -f "$build_root/examples/lowpass/cuda" ]; then
    tap_check "the blocks of CUDA compile" cuda_blocks_compile
else
    tap_skip "this configuration has no nvcc" "the blocks of CUDA"
fi

need_device "the manual's C"
for page in README.md docs/c-interface.md; do
    tap_check "$page has blocks of C" split_blocks c "$page"
    for block in block*; do
        tap_check "$page: $block runs" block_runs "$block" -lfftgen
    done
done
tap_check "docs/emit.md: its program runs its bundle" bundle_block_runs

mpi_needs "mpi.md's C"
[ -z "$devices" ] || tap_check "mpi.md: its block of C runs" mpi_block_runs
tap_finish
