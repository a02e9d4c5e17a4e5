#!/bin/sh
# libfftgen-rt builds for Windows, and runs under Wine: on the mock drivers, and through Wine's own
# OpenCL.dll on this machine's OpenCL device.
# shellcheck disable=SC2317 # tap_check calls the functions.
# shellcheck source=tests/support/tap.sh
. "$(dirname "$0")/../support/tap.sh"

export PORTS_FOLDER="${PORTS_FOLDER:-$build_root/ports}" WINEPREFIX="$scratch/wine" WINEDEBUG=-all \
    WINEDLLOVERRIDES='mscoree,mshtml=' CONFIGURE_FLAGS=
port=$PORTS_FOLDER/windows
export POCL_CACHE_DIR="$scratch/pocl"
unset XDG_CACHE_HOME

builds() {
    "$source_root/build-aux/ports/windows.sh" tests/ports/mocked_launcher.exe >log 2>&1
    status=$?
    cat log
    [ "$status" = 0 ] && ! grep -q 'warning: .*\[-W' log
}

# As a user would, from what was installed.
links() {
    cp "$port"/install/bin/*.dll "$port/build/tests/ports/.libs/mocked_launcher.exe" . &&
        x86_64-w64-mingw32-gcc -I"$port/install/include" -I"$source_root" -o launcher.exe \
            "$source_root/tests/ports/launcher.c" -L"$port/install/lib" -lfftgen-rt
}

exports_the_interface_alone() {
    x86_64-w64-mingw32-objdump -p libfftgen-rt-0.dll |
        sed -n '/Ordinal\/Name Pointer/,/^$/s/.*\[ *[0-9]*\] //p' >names &&
        grep -x fftgen_plan_load names && ! grep -v '^fftgen_' names
}

# refuses CAUSE ARGUMENT...
refuses() {
    cause=$1
    shift
    ! wine launcher.exe "$@" >said && cat said && grep -q "$cause" said
}

calls() {
    wine mocked_launcher.exe opencl 'C:\my bundle' "$1" | tee -a said | sed -n 's/ calls.*//p'
}

# A hit spares the calls that compile and store. A damaged entry is replaced.
caches() {
    folder=$WINEPREFIX/drive_c/new/cache
    cold=$(calls 'C:\new\cache') && cp -R "$folder" before && warm=$(calls 'C:\new\cache') &&
        [ "$warm" -lt "$cold" ] &&
        for entry in "$folder"/*.kernel; do echo damage >"$entry"; done &&
        [ "$(calls 'C:\new\cache')" = "$cold" ] && diff -r before "$folder"
}

has_a_default_cache() {
    calls - && ls "$WINEPREFIX"/drive_c/users/*/AppData/Local/fftgen/*.kernel
}

tap_check "libfftgen-rt builds with MinGW, with no warning" builds
tap_check "a program links with it" links
tap_check "Wine starts" wineboot --init
[ "$tap_failures" = 0 ] || tap_finish
cp -R "$source_root/generated/sample" "$WINEPREFIX/drive_c/my bundle"

tap_check "the DLL exports the interface alone" exports_the_interface_alone
for device in cuda opencl; do
    tap_check "a bundle launches on the mock of $device" \
        wine mocked_launcher.exe $device 'C:\my bundle' none
done
tap_check "the DLL gives the right transform on a real OpenCL device" \
    wine launcher.exe opencl 'C:/my bundle' none
tap_check "a missing driver is named" refuses 'CUDA driver is not installed' cuda 'C:\my bundle' none
tap_check "so is a missing bundle" refuses 'No such file' opencl 'C:\absent' none
tap_check "kernels are cached" caches
tap_check "by default in the user's local application data" has_a_default_cache
wineserver --wait
tap_finish
