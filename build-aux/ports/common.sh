# shellcheck shell=sh
# What the builds for other systems share. A script sets $port to its name and then sources this,
# which sets $source, $jobs, and $work: the port's own folder in $PORTS_FOLDER, or in build/ports.

source=$(cd "$(dirname "$0")/../.." && pwd)
mkdir -p "${PORTS_FOLDER:=$source/build/ports}"
ports=$(cd -P "$PORTS_FOLDER" && pwd)
work=$ports/${port:?}
jobs=$(getconf _NPROCESSORS_ONLN)
mkdir -p "$work"
unset MAKEFLAGS MAKELEVEL
# The machine's own libraries are for another system, so pkg-config sees only those built here.
export PKG_CONFIG_LIBDIR="$work/lib/pkgconfig" PKG_CONFIG_PATH=

# needs PROGRAM PACKAGE
needs() {
    command -v "$1" >/dev/null && return
    echo "$port: $1 is missing; it comes with $2" >&2
    exit 1
}

# quietly COMMAND...: shows the command's output only if it fails.
quietly() {
    "$@" >"$work/output" 2>&1 && return
    cat "$work/output" >&2
    exit 1
}

fetch_sources() {
    needs dpkg-source "Debian's dpkg-dev"
    "$source/build-aux/ports/sources.sh" "$ports/sources"
}

# The next two put a static library in $work/lib. Its symbols are hidden, so a library that holds it
# never meets a program's own Lua or Jansson.

# build_jansson COMPILER SYSTEM, where SYSTEM is CMake's name for it.
build_jansson() {
    [ ! -f "$PKG_CONFIG_LIBDIR/jansson.pc" ] || return 0
    needs cmake "Debian's cmake"
    fetch_sources
    quietly cmake -S "$ports/sources/jansson" -B "$work/jansson" -DCMAKE_INSTALL_PREFIX="$work" \
        -DCMAKE_C_COMPILER="$1" -DCMAKE_SYSTEM_NAME="$2" \
        -DCMAKE_C_FLAGS="-O2 -fPIC -fvisibility=hidden -fmacro-prefix-map=$ports/sources/=" \
        -DJANSSON_BUILD_DOCS=OFF -DJANSSON_EXAMPLES=OFF -DJANSSON_WITHOUT_TESTS=ON
    quietly make -C "$work/jansson" -j "$jobs" install
}

# build_lua COMPILER
build_lua() (
    [ ! -f "$PKG_CONFIG_LIBDIR/lua.pc" ] || exit 0
    fetch_sources
    rm -rf "$work/lua"
    mkdir -p "$PKG_CONFIG_LIBDIR"
    cp -R "$ports/sources/lua/src" "$work/lua"
    cd "$work/lua" || exit
    rm lua.c luac.c
    # Debian's luaconf.h takes the folder of Lua's modules from here. fftgen loads none.
    echo '#define DEB_HOST_MULTIARCH ""' >lua5.4-deb-multiarch.h
    printf '%s\n' ./*.c | xargs -P "$jobs" -n 4 "$1" -c -O2 -fPIC -fvisibility=hidden -DLUA_USE_POSIX
    "$("$1" -print-prog-name=ar)" rcs "$work/lib/liblua.a" ./*.o
    printf '%s\n' 'Name: Lua' 'Description: Lua' 'Version: 5.4' "Cflags: -I$work/lua" \
        "Libs: -L$work/lib -llua -lm" >"$PKG_CONFIG_LIBDIR/lua.pc"
)

# offer_opencl COMPILER: sets configure's variables for OpenCL, whose headers suit any system. The
# libraries load its loader at run time. Only configure and the tests link one, so they get a stub,
# which finds no platform.
offer_opencl() {
    if [ ! -f /usr/include/CL/cl.h ]; then
        echo "$port: CL/cl.h is missing; it comes with Debian's opencl-c-headers" >&2
        exit 1
    fi
    mkdir -p "$work/opencl"
    ln -sfn /usr/include/CL "$work/opencl/CL"
    # -1001 is CL_PLATFORM_NOT_FOUND_KHR.
    sed -n -e 's/^\(clGetPlatformIDs\) *(.*/int \1(void) { return -1001; }/p' \
        -e 's/^\(cl[A-Za-z0-9]*\) *(.*/void \1(void) { __builtin_trap(); }/p' /usr/include/CL/cl.h |
        sort -u | "$1" -c -x c -o "$work/opencl/stub.o" -
    export OPENCL_CFLAGS="-isystem $work/opencl" OPENCL_LIBS="-Wl,$work/opencl/stub.o"
}

# configure_port FLAG...: configures $work/build, without the parts that only this machine has.
configure_port() (
    [ -f "$source/configure" ] || (cd "$source" && quietly autoreconf --install)
    mkdir -p "$work/build"
    cd "$work/build" || exit
    # shellcheck disable=SC2086 # One word for each flag.
    quietly "$source/configure" --without-webgpu --without-mpi --without-python --without-fftw \
        "$@" ${CONFIGURE_FLAGS:-}
)

# make_port ARGUMENT...: builds all of $work/build, and then runs make with any arguments. Given
# together with `all`, other targets would race with it.
make_port() {
    make -s -C "$work/build" -j "$jobs"
    [ $# = 0 ] || make -s -C "$work/build" -j "$jobs" "$@"
}
