#!/bin/sh
# usage: windows.sh [MAKE_ARGUMENT...]
# Cross-compiles libfftgen-rt for 64-bit Windows, and installs it in build/ports/windows/install.
# CONFIGURE_FLAGS is passed on to configure.
set -eu
port=windows
# shellcheck source=build-aux/ports/common.sh
. "$(dirname "$0")/common.sh"
host=x86_64-w64-mingw32

needs $host-gcc "Debian's gcc-mingw-w64-x86-64-win32"
build_jansson $host-gcc Windows

# OpenCL's headers suit any system. configure wants a loader to link with, though the library
# itself loads that at run time.
mkdir -p "$work/opencl"
ln -sfn /usr/include/CL "$work/opencl/CL"
printf 'LIBRARY OpenCL.dll\nEXPORTS\nclFinish\n' >"$work/opencl/loader.def"
$host-dlltool --input-def "$work/opencl/loader.def" --output-lib "$work/opencl/libOpenCL.a"

# Libtool would not otherwise put the static Jansson in a DLL.
configure_port --host=$host --disable-generator --prefix="$work/install" \
    CC="${CC_LAUNCHER:-} $host-gcc -static-libgcc" OPENCL_CFLAGS="-isystem $work/opencl" \
    OPENCL_LIBS="-L$work/opencl -lOpenCL" lt_cv_deplibs_check_method=pass_all
make -s -C "$work/build" -j "$jobs" install
[ $# = 0 ] || make -s -C "$work/build" -j "$jobs" "$@"
cp "$($host-gcc -print-file-name=libwinpthread-1.dll)" "$work/install/bin"
