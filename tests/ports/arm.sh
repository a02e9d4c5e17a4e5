#!/bin/sh
# The project builds for 64-bit Arm Linux, and tests that need no device pass there under QEMU.
# shellcheck disable=SC2317 # tap_check calls the functions.
# shellcheck source=tests/support/tap.sh
. "$(dirname "$0")/../support/tap.sh"

export PORTS_FOLDER="${PORTS_FOLDER:-$build_root/ports}" CFLAGS=-O1 CONFIGURE_FLAGS=
tree=$PORTS_FOLDER/arm/build
# Emulation is slow, so these are a few from each layer, and the sweeps among them run in part.
# format/profile.t cannot run here, since the cross C library has no converters for iconv.
programs='check/definitions check/reference format/formula format/problem gen/schedule
    gen/simplifier interpreter/values runtime/drivers templates/random'
export FFTGEN_TEST_SLOW=0 FFTGEN_TEST_REQUIRE='' FFTGEN_TEST_SHARD="${FFTGEN_TEST_SHARD:-0/16}"

emulate() {
    qemu-aarch64 -L /usr/aarch64-linux-gnu "$@"
}

builds() {
    # shellcheck disable=SC2046,SC2086 # One word for each program.
    "$source_root/build-aux/ports/arm.sh" $(printf 'tests/%s.t ' $programs) >log 2>&1
    status=$?
    grep -v '^  CC' log
    [ "$status" = 0 ] && ! grep -q 'warning: .*\[-W' log
}

passes() {
    emulate "$tree/tests/$1.t" >said
    status=$?
    grep -v '^ok' said
    [ "$status" = 0 ] && grep '^ok' said | grep -qv '# SKIP'
}

# There a char has no sign, and a long double has 128 bits.
emits_the_same() {
    printf '%s\n' 'c2c f32 2048' 'c2c f32 1009' 'r2c f32 30x34 in-type=i8 store=decibels' >list
    "$fftgen" emit --list list --target all --wisdom none -o here &&
        emulate "$tree/fftgen" emit --list list --target all --wisdom none -o there &&
        diff -r here there
}

tap_check "the project builds, with no warning" builds
[ "$tap_failures" = 0 ] || tap_finish
tap_check "the command writes the same bundle as it does here" emits_the_same
for program in $programs; do
    tap_check "$program.t passes" passes "$program"
done
tap_finish
