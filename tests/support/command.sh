# shellcheck shell=sh
# Helpers for scripts that test the fftgen command. Source tap.sh first.
# shellcheck disable=SC2154 # tap.sh sets $fftgen.

# ends STATUS ARGUMENT...: runs the command into the files `out` and `err`.
ends() {
    expected=$1
    shift
    "$fftgen" "$@" >out 2>err
    status=$?
    cat out err
    [ "$status" = "$expected" ]
}

# prints PATTERN ARGUMENT...
prints() {
    pattern=$1
    shift
    ends 0 "$@" && grep -q -e "$pattern" out
}

fails_in_one_line() {
    cause=$2
    expected=$1
    shift 2
    ends "$expected" "$@" && [ ! -s out ] && [ "$(wc -l <err)" -eq 1 ] && grep -qF -e "$cause" err &&
        [ ! -e generated ] && [ ! -e result ]
}

# refuses STATUS CAUSE ARGUMENT...
refuses() {
    tap_check "refuses: $2" fails_in_one_line "$@"
}

# npy TYPE SHAPE BYTES: an array of zeros.
npy() {
    printf '\223NUMPY\001\000\166\000%-117s\n' \
        "{'descr': '$1', 'fortran_order': False, 'shape': ($2), }"
    head -c "$3" /dev/zero
}

# npy_of SHAPE NUMBER...: an array of bytes.
npy_of() {
    npy '|u1' "$1" 0
    shift
    printf '%b' "$(printf '\\0%o' "$@")"
}

# npy_of_bytes TYPE SHAPE COUNT BYTES: so many copies of one number, given as printf's escapes.
npy_of_bytes() {
    npy "$1" "$2" 0
    for _ in $(seq "$3"); do printf '%b' "$4"; done
}

# The best device. Among CPUs' drivers a run that is not slow prefers WebGPU's, which compiles a
# small kernel in a tenth of PoCL's time.
usual_device() {
    "$fftgen" devices 2>/dev/null | sed 1d >"$scratch/.devices"
    if tap_slow || grep -q '^[^ ]*  *GPU ' "$scratch/.devices" || ! grep '^webgpu' "$scratch/.devices"; then
        cat "$scratch/.devices"
    fi | awk 'NR == 1 { print $1 }'
}

# need_device WHAT: sets $device to the first that the tests may use, or else ends the script.
need_device() {
    device=${FFTGEN_TEST_DEVICES:-$(usual_device)}
    device=${device%%,*}
    if [ -z "$device" ]; then
        tap_missing opencl "there is no device" "$1"
        tap_finish
    fi
}
