#!/bin/sh
# What release 0.1 stored, exported and was called with still serves. The files in tests/releases/
# are never renewed: a change that fails here breaks a promise of docs/trust.md.
# shellcheck disable=SC2317 # tap_check calls the functions.
# shellcheck source=tests/support/tap.sh
. "$(dirname "$0")/support/tap.sh"

release=$source_root/tests/releases/0.1

# check_client PROGRAM NAME
check_client() {
    "$build_root/tests/$1" "$release/bundle" "${FFTGEN_TEST_DEVICES:-}" >used 2>&1
    status=$?
    if [ $status = 0 ] && [ ! -s used ]; then
        tap_skip "the bundle opens, but there is no device" "$2"
    else
        tap_check "$2" sh -c "cat used; exit $status"
    fi
}

# Calls for a back end that this build leaves out are not expected.
exports_all() {
    nm -D --defined-only "$2" | awk '{ print $3 }' >exported
    absent=$(sed -nE 's/^ *(CUDA|OpenCL|WebGPU) back end +no.*/\1/p' "$build_root/config.summary" |
        tr '[:upper:]\n' '[:lower:]|')
    [ -s "$1" ] && ! grep -vE "^fftgen_(${absent}none)_" "$1" | grep -vxFf exported
}

# An entry serves if planning comes to its schedule, with no warning.
wisdom_serves() {
    cp "$release/wisdom.txt" wisdom.txt
    tail -n +2 wisdom.txt >entries
    "$fftgen" wisdom list --json --wisdom wisdom.txt 2>warnings | grep -c '"built_in": false' >listed
    [ "$(cat listed)" -eq "$(wc -l <entries)" ] || return
    while IFS='	' read -r _ _ problem _ schedule _; do
        "$fftgen" explain "${problem%% @*}" --target opencl --arch "$release/device.json" \
            --wisdom wisdom.txt --json 2>>warnings | grep -F "\"$schedule\"" || return
    done <entries
    ! grep . warnings
}

# compile FOLDER_OF_HEADERS ARGUMENT...
compile() {
    folder=$1
    shift
    # shellcheck disable=SC2086 # Each holds several words.
    ${FFTGEN_TEST_CC:-cc} -std=c11 -I"$folder" ${FFTGEN_TEST_OPENCL_CFLAGS:-} \
        ${FFTGEN_TEST_MPI_CFLAGS:-} -fsyntax-only -x c "$@"
}

# offers_all FOLDER_OF_HEADERS RELEASED_HEADER
offers_all() {
    awk -f "$source_root/tests/support/interface.awk" "$2" >released.c && compile "$1" released.c
}

# edit_is_noticed SED_SCRIPT
edit_is_noticed() {
    mkdir -p edited
    sed "$1" "$release/fftgen.h" >edited/fftgen.h
    compile edited edited/fftgen.h && ! offers_all edited "$release/fftgen.h"
}

check_headers() {
    for header in "$release"/*.h; do
        name="${header##*/} offers all that it did"
        if compile "$release" "$header" 2>/dev/null; then
            tap_check "$name" offers_all "$source_root/include" "$header"
        else
            tap_skip "the header of its API is not installed" "$name"
        fi
    done
    for edit in 's/INTERRUPTED = 9/INTERRUPTED = 10/' 's/double scale/int64_t scale/' \
        's/^} fftgen_extra;/int more; &/' 's/int32_t dims;/int32_t more; &/' \
        's/fftgen_version(/fftgen_release(/' 's/(size_t index/(int index/' 's/(-1)$/(-2)/'; do
        tap_check "it would notice $edit" edit_is_noticed "$edit"
    done
}

if [ -d "$source_root/include" ]; then
    check_headers
else
    tap_skip "there is no source tree" "the headers offer all that they did"
fi
check_client client_then "a program built against 0.1's header runs 0.1's bundle"
for symbols in "$release"/lib*.txt; do
    name=$(basename "$symbols" .txt)
    library=$(find "$build_root/.libs" -name "$name.so" 2>/dev/null)
    if [ -n "$library" ]; then
        tap_check "$name exports all that it did" exports_all "$symbols" "$library"
    else
        tap_skip "there is no such shared library in a build tree" "$name's symbols"
    fi
done
if [ -x "$fftgen" ]; then
    check_client client_now "its source builds against today's header, and plans too"
    tap_check "every entry of 0.1's wisdom serves" wisdom_serves
fi
tap_finish
