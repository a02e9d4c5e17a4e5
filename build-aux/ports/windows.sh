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
offer_opencl $host-gcc

# Libtool would not otherwise put the static Jansson in a DLL.
configure_port --host=$host --disable-generator --prefix="$work/install" \
    CC="${CC_LAUNCHER:-} $host-gcc -static-libgcc" lt_cv_deplibs_check_method=pass_all
make_port "$@"
make -s -C "$work/build" install >/dev/null
cp "$($host-gcc -print-file-name=libwinpthread-1.dll)" "$work/install/bin"
