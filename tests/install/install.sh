#!/bin/sh
# `make install` into a scratch folder, and then programs built against that copy alone.
# shellcheck disable=SC2317 # tap_check calls the functions.
# shellcheck disable=SC2046,SC2086 # Compilers and pkg-config give several words.
# shellcheck source=tests/support/tap.sh
. "$(dirname "$0")/../support/tap.sh"

if [ ! -f "$build_root/Makefile" ]; then
    tap_skip "there is no build tree" "make install"
    tap_finish
fi

unset MAKEFLAGS MFLAGS MAKELEVEL
cc=${FFTGEN_TEST_CC:-cc}
cxx=${CXX:-c++}
stage=$scratch/stage
cp -R "$source_root/examples" examples

staged_make() {
    "${MAKE:-make}" -s -C "$build_root" "$1" DESTDIR="$stage"
}

# folder_of NAME: where that file was installed.
folder_of() {
    find "$stage" -type f -name "$1" -exec dirname {} \;
}

package() {
    PKG_CONFIG_LIBDIR=$(folder_of fftgen-rt.pc) PKG_CONFIG_PATH='' PKG_CONFIG_SYSROOT_DIR=$stage \
        pkg-config "$@"
}

# A build without shared libraries needs the private flags too.
flags() {
    static=--static
    [ -z "$(folder_of 'libfftgen-rt.so*')" ] || static=
    package $static --cflags --libs "$1"
}

# headers_compile COMPILER...: each header alone and twice, and every _INIT macro.
headers_compile() {
    for header in "$(folder_of fftgen.h)"/fftgen*.h; do
        printf '#include <%s>\n' "${header##*/}" "${header##*/}" >unit
        sed -n 's/^#define \(FFTGEN_.*\)_INIT .*/\1/p' "$header" |
            awk '{ print tolower($0), "a_" $0, "=", $0 "_INIT;" }' >>unit
        "$@" -Wall -Wextra -pedantic -Werror ${FFTGEN_TEST_OPENCL_CFLAGS:-} \
            ${FFTGEN_TEST_MPI_CFLAGS:-} $(package --cflags fftgen-rt) -fsyntax-only unit || return
    done
}

# example_runs PROGRAM
example_runs() {
    "$1" >output 2>&1
    status=$?
    if [ "$status" = 77 ]; then
        tap_missing opencl "$(tail -n 1 output)" "$1 transforms"
    else
        tap_check "$1 transforms" sh -c "cat output; [ $status = 0 ] && grep 'relative error' output"
    fi
}

# Linking proves that the declarations have C linkage.
cxx_links() {
    printf '%s\n' '#include <fftgen.h>' '#include <cstdio>' \
        'int main() { std::puts(fftgen_version()); }' >version.cpp
    $cxx ${FFTGEN_TEST_LDFLAGS:-} version.cpp $(flags fftgen-rt) -o version &&
        [ "$(./version)" = "$(package --modversion fftgen-rt)" ]
}

# cmake_configure SOURCE BUILD
cmake_configure() {
    rm -rf "$2"
    CC=$cc cmake -S "$1" -B "$2" -Dfftgen_DIR="$(folder_of fftgen-config.cmake)" \
        -DCMAKE_FIND_ROOT_PATH="$stage" -DCMAKE_FIND_ROOT_PATH_MODE_PACKAGE=ONLY
}

cmake_builds() {
    cmake_configure examples with-cmake && cmake --build with-cmake
}

# cmake_finds REQUEST
cmake_finds() {
    mkdir -p request
    printf '%s\n' 'cmake_minimum_required(VERSION 3.13)' 'project(request NONE)' \
        "find_package(fftgen $1 REQUIRED)" >request/CMakeLists.txt
    cmake_configure request request/out
}

cmake_is_choosy() {
    cmake_finds "$(package --modversion fftgen-rt) EXACT COMPONENTS rt" &&
        cmake_finds 0.1 && ! cmake_finds '0.1 EXACT' && ! cmake_finds 0.1...0.1.9 &&
        ! cmake_finds 0.999 && ! cmake_finds 999 && ! cmake_finds 'COMPONENTS absent'
}

nothing_is_left() {
    staged_make uninstall && ! find "$stage" ! -type d | grep .
}

tap_check "make install" staged_make install
LD_LIBRARY_PATH=$(folder_of libfftgen-rt.la)${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
export LD_LIBRARY_PATH

tap_check "the headers are C99" headers_compile $cc -x c -std=c99
if command -v "${cxx%% *}" >/dev/null; then
    tap_check "the headers are C++11" headers_compile $cxx -x c++ -std=c++11
    tap_check "the headers are C++20" headers_compile $cxx -x c++ -std=c++2a
    tap_check "a C++ program links and runs" cxx_links
else
    tap_missing c++ "there is no C++ compiler" "the headers are C++"
fi

if [ -x "$fftgen" ]; then
    tap_check "the man page is installed" test -n "$(folder_of fftgen.1)"
    tap_check "pkg-config builds a program" $cc examples/first.c $(flags fftgen) -lm -o first
    example_runs ./first
else
    tap_skip "this configuration has no generator" "the examples build against the installed copy"
fi

if [ -n "$(folder_of libcufft.so.12)" ]; then
    tap_check "our libcufft lies two folders below libfftgen, where it shadows nothing" \
        test "$(folder_of libcufft.so.12)" = "$(folder_of libfftgen.la)/fftgen/cufft"
    # shellcheck disable=SC2016 # For the inner shell.
    tap_check "and the installed command preloads it" sh -c \
        '"$0/fftgen" exec printenv LD_PRELOAD | grep -F "$1/libcufft.so.12"' \
        "$(dirname "$(folder_of fftgen.1)")/../../bin" "$(folder_of libcufft.so.12)"
fi

if [ -x "$build_root/fftgen-mpi" ]; then
    # The staging folder is put before MPI's own paths too, so they are given again.
    tap_check "pkg-config builds an MPI program" $cc ${FFTGEN_TEST_MPI_CFLAGS:-} examples/poisson_mpi.c \
        $(flags fftgen-mpi) ${FFTGEN_TEST_MPI_LIBS:-} -lm -o poisson
fi

if command -v cmake >/dev/null; then
    tap_check "CMake finds this version and its components, and no others" cmake_is_choosy
    if [ -x "$fftgen" ]; then
        tap_check "CMake builds programs, and embeds a bundle with the command" cmake_builds
        example_runs with-cmake/first
        example_runs with-cmake/embedded
    fi
else
    tap_missing cmake "there is no cmake" "CMake finds the package"
fi

tap_check "make uninstall leaves no file" nothing_is_left
tap_finish
