# shellcheck shell=sh disable=SC2154 # It follows tap.sh, which sets the rest.
# For tests of the Python package: sets $python, $python_tests and $interpreted, and puts the
# package of the build tree on PYTHONPATH. Without a build tree they test an installed package.

python=${FFTGEN_TEST_PYTHON:-python3}
python_tests=$source_root/bindings/python/tests
interpreted=$build_root/python/.libs/interpreted.so
export python_tests interpreted PYTHONPATH="$build_root/python:$python_tests" \
    PYTHONDONTWRITEBYTECODE=1

# python_needs NAME MODULE...: ends the test unless the package and these modules can be imported.
python_needs() {
    python_name=$1
    shift
    case ${FFTGEN_TEST_LDFLAGS:-}${FFTGEN_TEST_CC:-} in
    *-fsanitize*)
        tap_skip "Python cannot load a sanitized library" "$python_name"
        tap_finish
        ;;
    esac
    for python_module in "$@" fftgen.fft; do
        "$python" -c "import $python_module" 2>/dev/null && continue
        tap_missing python "$python cannot import $python_module" "$python_name"
        tap_finish
    done
}
