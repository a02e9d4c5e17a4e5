#!/bin/sh
# usage: wheel.sh [FOLDER]
# Builds the manylinux wheel into FOLDER, by default dist/, with conda-forge's compiler for glibc
# 2.28. CONFIGURE_FLAGS is passed on to configure.
set -eu
port=wheel
# shellcheck source=build-aux/ports/common.sh
. "$(dirname "$0")/common.sh"
glibc=2.28
tools=$work/tools
compiler=$tools/bin/x86_64-conda-linux-gnu-gcc

if [ "$(uname -m)" != x86_64 ]; then
    echo "wheel: it is built on x86-64 only; here, run pip wheel --no-deps ." >&2
    exit 1
fi
if [ ! -x "$tools/bin/auditwheel" ]; then
    needs micromamba conda-forge
    rm -rf "$tools"
    quietly micromamba create -y -p "$tools" --override-channels -c conda-forge \
        gcc_impl_linux-64=13 sysroot_linux-64=$glibc python=3.12 pip
    quietly "$tools/bin/python" -m pip install patchelf auditwheel
fi
build_jansson "$compiler" Linux
build_lua "$compiler"
offer_opencl "$compiler"

# The wheel holds those two libraries, and so must hold their licences. Lua's ends its header.
export FFTGEN_WHEEL_LICENSES="$work/licenses"
mkdir -p "$FFTGEN_WHEEL_LICENSES"
cp "$ports/sources/jansson/LICENSE" "$FFTGEN_WHEEL_LICENSES/Jansson"
sed -n '/^\* Copyright (C)/,/^\*\*\*/s/^\*\( \|$\)//p' "$ports/sources/lua/src/lua.h" \
    >"$FFTGEN_WHEEL_LICENSES/Lua"

# This compiler would have every file search its own folder at run time, unless told not to.
"$compiler" -dumpspecs | sed 's/-rpath [^ }]*//g' >"$work/specs"

# WebGPU is left out, since pip cannot install wgpu-native. CUDA comes from NVIDIA's Python packages
# alone, whatever toolkit this machine has.
rm -rf "$work/plain"
CC="${CC_LAUNCHER:-} $compiler" LDFLAGS="-specs=$work/specs" \
    CONFIGURE_FLAGS="--with-cuda=/nonexistent --with-opencl --without-webgpu ${CONFIGURE_FLAGS:-}" \
    "$tools/bin/python" -m pip wheel --quiet --no-deps --wheel-dir "$work/plain" "$source"
PATH=$tools/bin:$PATH auditwheel repair --only-plat \
    --plat "manylinux_$(echo $glibc | tr . _)_x86_64" --wheel-dir "${1:-$source/dist}" \
    "$work"/plain/*.whl
