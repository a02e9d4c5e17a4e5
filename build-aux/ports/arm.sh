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

# OpenCL's headers suit any system. The library loads the loader at run time, so only configure and
# the tests link one. QEMU has no device, so none of its calls is ever reached.
mkdir -p "$work/opencl"
ln -sfn /usr/include/CL "$work/opencl/CL"
sed -n 's/^\(cl[A-Za-z0-9]*\) *(.*/void \1(void) { __builtin_trap(); }/p' /usr/include/CL/cl.h |
    sort -u | $host-gcc -c -x c -o "$work/opencl/loader.o" -

# With shared libraries, each program would start through a script that QEMU cannot run.
configure_port --host=$host --disable-shared --enable-static --prefix="$work/install" \
    CC="${CC_LAUNCHER:-} $host-gcc" OPENCL_CFLAGS="-isystem $work/opencl" \
    OPENCL_LIBS="-Wl,$work/opencl/loader.o" \
    T_LOG_COMPILER="qemu-aarch64 -L /usr/$host"
make -s -C "$work/build" -j "$jobs" "$@"
