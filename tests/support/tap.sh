# shellcheck shell=sh
# The Test Anything Protocol for scripts, with the same settings as tap.h. A script starts with
#     . "$(dirname "$0")/../support/tap.sh"
# and ends with tap_finish. It runs in a scratch folder, $scratch, and finds the command at
# $fftgen, `tap_data` under $source_root and `tap_helpers` under $build_root.

tap_root=$(cd "$(dirname "$0")/../.." && pwd)
source_root=${FFTGEN_TEST_SOURCE:-$tap_root}
build_root=${FFTGEN_TEST_BUILD:-$tap_root}
fftgen=$build_root/fftgen
scratch=$(mktemp -d "${TMPDIR:-/tmp}/fftgen-test-XXXXXX") || exit 1
trap 'cd / && rm -rf "$scratch"' EXIT
cd "$scratch" || exit 1
export source_root fftgen XDG_CACHE_HOME="$scratch/xdg-cache" XDG_DATA_HOME="$scratch/xdg-data" \
    XDG_CONFIG_HOME="$scratch/xdg-config" XDG_STATE_HOME="$scratch/xdg-state" \
    XDG_RUNTIME_DIR="$scratch/xdg-runtime"
mkdir -m 700 "$XDG_RUNTIME_DIR"
unset FFTGEN_WISDOM FFTGEN_CACHE
tap_count=0
tap_failures=0
tap_costly_count=0

# tap_check NAME COMMAND...: passes if the command does, and otherwise shows what it printed.
tap_check() {
    tap_name=$1
    shift
    tap_count=$((tap_count + 1))
    if "$@" >"$scratch/.tap-output" 2>&1; then
        printf 'ok %d - %s\n' "$tap_count" "$tap_name"
    else
        printf 'not ok %d - %s\n' "$tap_count" "$tap_name"
        sed 's/^/# /' "$scratch/.tap-output"
        tap_failures=$((tap_failures + 1))
    fi
}

# tap_skip REASON NAME
tap_skip() {
    tap_count=$((tap_count + 1))
    printf 'ok %d - %s # SKIP %s\n' "$tap_count" "$2" "$1"
}

# tap_missing FACILITY REASON NAME: skips, or fails if FFTGEN_TEST_REQUIRE names the facility.
tap_missing() {
    case ,${FFTGEN_TEST_REQUIRE:-}, in
    *,"$1",*) tap_check "$3: $1 is required, but $2" false ;;
    *) tap_skip "$2" "$3" ;;
    esac
}

tap_full() {
    [ "${FFTGEN_TEST_FULL:-0}" != 0 ]
}

tap_slow() {
    [ "${FFTGEN_TEST_SLOW:-0}" != 0 ] || tap_full
}

# tap_costly NAME COMMAND...: tap_check for one of many like tests that take a second or so each, and
# that no other depends on. A run that is not slow takes the first and every fourth.
tap_costly() {
    tap_costly_count=$((tap_costly_count + 1))
    if tap_slow || [ $((tap_costly_count % 4)) = 1 ]; then
        tap_check "$@"
    else
        tap_skip "FFTGEN_TEST_SLOW is not set" "$1"
    fi
}

tap_finish() {
    echo "1..$tap_count"
    exit $((tap_failures > 0))
}
