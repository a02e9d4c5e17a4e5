#!/bin/sh
# What quickstart installs and what it prints, with stand-ins for Debian's commands and for the build.
# shellcheck disable=SC2317 # tap_check calls the functions.
# shellcheck disable=SC2016 # Variables for the stand-ins.
# shellcheck source=tests/support/tap.sh
. "$(dirname "$0")/../support/tap.sh"

stand_in() {
    printf '#!/bin/sh\n%s\n' "$2" >"bin/$1"
    chmod +x "bin/$1"
}

# Two packages are missing, and their installation fails, which ends the script.
mkdir bin
stand_in id 'echo 0'
stand_in dpkg-query 'case $* in *" make" | *" libjansson-dev") exit 1 ;; esac; echo installed'
stand_in apt-get 'echo "$*" >>asked; [ "$2" = update ]'

# fails_in FOLDER
fails_in() {
    mkdir -p "$1" && cp "$source_root/quickstart" "$1" &&
        ! TMPDIR=$scratch PATH=$scratch/bin:$PATH sh "$1/quickstart" 2>complaint
}

asks_for_the_missing() {
    fails_in φ && grep -e '--no-install-recommends make libjansson-dev$' φ/asked
}

builds_elsewhere() {
    fails_in 'a b' && cmp 'a b/build/source/quickstart' 'a b/quickstart' &&
        (cd -P 'a b/build' && pwd) | grep -v ' '
}

refuses_a_space() {
    mkdir -p 'c d/build' && fails_in 'c d' && grep 'c d/build.*has a space' complaint &&
        [ ! -e 'c d/asked' ]
}

# prepare MAKE_SCRIPT: a checkout on a machine where nothing is missing.
prepare() {
    stand_in dpkg-query 'echo installed'
    stand_in make "$1"
    rm -rf whole && mkdir -p whole/build/webgpu/include && : >whole/build/webgpu/include/wgpu.h
    stand_in configure 'echo "CUDA back end yes" >config.summary; echo "prefix = /opt/x" >Makefile'
    mv bin/configure whole && cp "$source_root/quickstart" whole
}

# checks_with MAKE_SCRIPT
checks_with() {
    prepare "$1"
    VERBOSE='' PATH=$scratch/bin:$PATH sh whole/quickstart check >said 2>&1
}

is_brief() {
    checks_with 'seq 900; printf "# %s\n" "TOTAL: 9" "PASS: 7" "SKIP: 2" "FAIL: 0"' && cat said &&
        [ "$(wc -l <said)" -lt 25 ] && grep -x '7 passed, 0 failed, 2 skipped' said &&
        grep 'try next' said && grep -qx 900 whole/build/make.log
}

shows_a_failed_build() {
    ! checks_with 'seq 900; echo "x.c:1: error" >&2; exit 2' && grep 'x.c:1: error' said &&
        grep build/make.log said && [ ! -e whole/build/check.log ]
}

shows_a_failed_test() {
    ! checks_with 'case $* in *check) printf "FAIL: x.t 3\n# TOTAL: 1\n# FAIL: 1\n"; exit 2 ;; esac' &&
        grep -x 'FAIL: x.t 3' said && grep '1 failed' said && ! grep 'try next' said
}

# starts_on ROW: runs quickstart where `fftgen devices` prints that.
starts_on() {
    prepare : && stand_in fftgen "[ \$1 != devices ] || echo '$1'" && mv bin/fftgen whole/build &&
        VERBOSE='' PATH=$scratch/bin:$PATH sh whole/quickstart >said 2>&1
}

tells_of_no_gpu() {
    starts_on 'opencl:0  CPU  4096' && grep 'No GPU' said && ! grep 'fftgen exec' said
}

suggests_for_a_gpu() {
    starts_on 'cuda:0    GPU  1024' && ! grep 'No GPU' said && grep 'fftgen exec' said &&
        grep 'build install .* in /opt/x$' said
}

helps() {
    sh "$source_root/quickstart" --help >said && grep CONFIGURE_FLAGS said
}

tap_check "it installs the missing packages alone, and stops if that fails" asks_for_the_missing
tap_check "from a path with a space, it builds in one with none" builds_elsewhere
tap_check "a build folder with a space is refused before anything is installed" refuses_a_space
tap_check "it logs the build and the tests, sums them up, and says what to try" is_brief
tap_check "a failed build stops it, and is shown" shows_a_failed_build
tap_check "a failed test fails it, and is named" shows_a_failed_test
tap_check "with no GPU it says so, and suggests nothing that needs one" tells_of_no_gpu
tap_check "with one it suggests exec, and it says where install goes" suggests_for_a_gpu
tap_check "--help says how to pass a prefix" helps
tap_finish
