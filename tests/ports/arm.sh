#!/bin/sh
# The project builds for 64-bit Arm Linux, and tests that need no device pass there under QEMU.
# shellcheck disable=SC2317 # tap_check calls the functions.
# shellcheck source=tests/support/tap.sh
. "$(dirname "$0")/../support/tap.sh"

export PORTS_FOLDER="${PORTS_FOLDER:-$build_root/ports}" CFLAGS=-O1 CONFIGURE_FLAGS=
tree=$PORTS_FOLDER/arm/build
emulate=$PORTS_FOLDER/arm/emulate
# Emulation is slow, so these are a few from each layer. `build-aux/ports/arm.sh check` runs them all.
programs='check/definitions check/reference format/formula format/problem format/profile
    gen/schedule gen/simplifier interpreter/values runtime/drivers templates/random'
export FFTGEN_TEST_SLOW=0 FFTGEN_TEST_REQUIRE=''

builds() {
    # shellcheck disable=SC2046,SC2086 # One word for each program.
    "$source_root/build-aux/ports/arm.sh" $(printf 'tests/%s.t ' $programs) >log 2>&1
    status=$?
    grep -v '^  CC' log
    [ "$status" = 0 ] && ! grep -q 'warning: .*\[-W' log
}

# shellcheck disable=SC2086
run_programs() {
    "$source_root/build-aux/ports/arm.sh" check-TESTS check_PROGRAMS= \
        TESTS="$(printf 'tests/%s.t ' $programs)" >log 2>&1
    status=$?
    grep -v '^PASS' log
    return $status
}

passes() {
    grep -vE '^(ok|PASS)' "$tree/tests/$1.log"
    grep -qx ':global-test-result: PASS' "$tree/tests/$1.trs"
}

# There a char has no sign, and a long double has 128 bits.
emits_the_same() {
    printf '%s\n' 'c2c f32 2048' 'c2c f32 1009' 'r2c f32 30x34 in-type=i8 store=decibels' >list
    "$fftgen" emit --list list --target all --wisdom none -o here &&
        "$emulate" "$tree/fftgen" emit --list list --target all --wisdom none -o there &&
        diff -r here there
}

tap_check "the project builds, with no warning" builds
[ "$tap_failures" = 0 ] || tap_finish
tap_check "the command writes the same bundle as it does here" emits_the_same
tap_check "the documented command runs the test programs" run_programs
for program in $programs; do
    tap_check "$program.t passes" passes "$program"
done
tap_finish
