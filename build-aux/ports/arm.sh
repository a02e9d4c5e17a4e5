#!/bin/sh
# usage: arm.sh [MAKE_ARGUMENT...]
# Cross-compiles the project for 64-bit Arm Linux in build/ports/arm/build, where `make check` then
# runs the test programs under QEMU. CONFIGURE_FLAGS is passed on to configure.
set -eu
port=arm
# shellcheck source=build-aux/ports/common.sh
. "$(dirname "$0")/common.sh"
host=aarch64-linux-gnu

needs $host-gcc "Debian's gcc-aarch64-linux-gnu and libc6-dev-arm64-cross"
build_jansson $host-gcc Linux
build_lua $host-gcc
offer_opencl $host-gcc

# With shared libraries, each program would start through a script that QEMU cannot run.
configure_port --host=$host --disable-shared --enable-static --prefix="$work/install" \
    CC="${CC_LAUNCHER:-} $host-gcc" \
    T_LOG_COMPILER="qemu-aarch64 -L /usr/$host"
make_port "$@"
