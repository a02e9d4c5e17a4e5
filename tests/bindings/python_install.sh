#!/bin/sh
# Each way to install the Python package from source gives one that works once that is gone.
# tests/ports/wheel.sh has the wheel.
# shellcheck disable=SC2317 # tap_check calls the functions.
# shellcheck source=tests/support/tap.sh
. "$(dirname "$0")/../support/tap.sh"
# shellcheck source=tests/support/python.sh
. "$source_root/tests/support/python.sh"

name="installing the Python package"
python_needs "$name" numpy pip hatchling
if ! tap_slow; then
    tap_skip "it builds the library twice; FFTGEN_TEST_SLOW=1 runs it" "$name"
    tap_finish
fi
if [ ! -e "$source_root/.git" ]; then
    tap_skip "it needs a git checkout" "$name"
    tap_finish
fi
python=$(command -v "$python")
unset PYTHONPATH MAKEFLAGS MAKELEVEL
# One architecture is enough to show that the general CUDA kernels reach the package.
export CFLAGS=-O0 CONFIGURE_FLAGS=--with-cuda-architectures=80

pip() {
    command=$1
    shift
    "$python" -m pip "$command" --quiet --no-index --no-deps --no-build-isolation --no-cache-dir "$@"
}

# The working tree as a new repository, with nothing that was built in it.
copy_source() {
    mkdir source &&
        git -C "$source_root" ls-files -z --cached --others --exclude-standard |
        tar -C "$source_root" --null --ignore-failed-read -T - -cf - | tar -C source -xf - &&
        git -C source init -q && git -C source add . &&
        git -C source -c user.name=test -c user.email=test@example.org commit -q -m Test
}

from_folder() {
    (cd source && pip install --target ../folder .) &&
        [ -z "$(git -C source status --porcelain --ignored)" ]
}

# Only pkg-config is there, and it knows no library.
names_missing_tools() {
    mkdir few && ln -s "$(command -v pkg-config)" few || return
    ! env PATH="$scratch/few" PKG_CONFIG_LIBDIR="$scratch/few" "$python" -m pip install --no-index \
        --no-deps --no-build-isolation --target none ./source >said 2>&1 &&
        grep 'install gcc make autoconf automake libtool libjansson-dev liblua5.4-dev$' said
}

works() {
    PYTHONPATH=$scratch/$1 "$python" - "$scratch/$1" <<'END'
import subprocess, sys
from pathlib import Path
import fftgen, numpy

home = Path(sys.argv[1], "fftgen").resolve()
maps = Path("/proc/self/maps").read_text().splitlines()
loaded = {Path(line.split(maxsplit=5)[5]).parent for line in maps if "/libfftgen" in line}
assert loaded == {home / "lib"}
assert (home / "py.typed").exists()
x = numpy.arange(12, dtype=numpy.float32)
assert numpy.allclose(fftgen.fft.rfft(x), numpy.fft.rfft(x), atol=1e-4)
said = subprocess.check_output([home.with_name("bin") / "fftgen", "--version"], text=True)
assert fftgen.__version__ in said
END
}

# The library holds each of its built-in files under the file's name.
has_general_kernels() {
    grep -q general_f32_pass.sm_80.cubin git/fftgen/lib/libfftgen.so.* &&
        grep -q general_f64_pass.compute_80.ptx git/fftgen/lib/libfftgen.so.*
}

tap_check "the source is copied" copy_source
tap_check "pip install . succeeds, and leaves the source as it was" from_folder
tap_check "a machine without the tools is told what to install" names_missing_tools
tap_check "pip install git+file:// succeeds" pip install --target git "git+file://$scratch/source"
rm -rf source
for way in folder git; do
    tap_check "the package from the $way works with its own library" works "$way"
done
if [ -f git/fftgen/libexec/fftgen/fftgen-nvrtc ]; then
    tap_check "the package holds the general CUDA kernels" has_general_kernels
else
    tap_missing nvrtc "the package was built without CUDA" "the package's general CUDA kernels"
fi
tap_finish
