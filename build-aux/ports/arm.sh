#!/bin/sh
# usage: arm.sh [MAKE_ARGUMENT...]
# Cross-compiles the project for 64-bit Arm Linux in build/ports/arm/build. `arm.sh check` then runs
# every test program under QEMU. CONFIGURE_FLAGS is passed on to configure.
set -eu
port=arm
# shellcheck source=build-aux/ports/common.sh
. "$(dirname "$0")/common.sh"
host=aarch64-linux-gnu

# The cross C library has no converters for iconv, so the tests take those of Arm's own package.
fetch_converters() (
    [ ! -d "$work/gconv" ] || exit 0
    rm -rf "$work/libc6"
    mkdir "$work/libc6"
    cd "$work/libc6" || exit
    ARCHITECTURE=arm64 "$source/build-aux/ports/apt.sh" deb download libc6:arm64
    dpkg-deb -x libc6_*.deb .
    mv "usr/lib/$host/gconv" "$work"
    rm -rf "$work/libc6"
)

# QEMU emulates this processor, which many boards have, faster than its default one.
write_emulator() {
    printf '#!/bin/sh\nexec qemu-aarch64 -cpu cortex-a72 -L /usr/%s -E GCONV_PATH="%s" "$@"\n' \
        $host "$work/gconv" >"$work/emulate"
    chmod +x "$work/emulate"
}

needs $host-gcc "Debian's gcc-aarch64-linux-gnu and libc6-dev-arm64-cross"
build_jansson $host-gcc Linux
build_lua $host-gcc
offer_opencl $host-gcc
write_emulator
case " $* " in
*" check"*)
    needs qemu-aarch64 "Debian's qemu-user"
    fetch_converters
    ;;
esac
# Emulation is slow, so the sweeps run in part. 0/1 runs them whole.
export FFTGEN_TEST_SHARD="${FFTGEN_TEST_SHARD:-0/16}"

# With shared libraries, each program would start through a script that QEMU cannot run.
configure_port --host=$host --disable-shared --enable-static --prefix="$work/install" \
    CC="${CC_LAUNCHER:-} $host-gcc" T_LOG_COMPILER="$work/emulate"
make_port "$@"
