dnl The Python package, which `make check` tests and pip builds. `make` and `make install` skip it.
AC_DEFUN([FFTGEN_PYTHON], [
AC_ARG_WITH([python],
    [AS_HELP_STRING([--with-python@<:@=PYTHON@:>@],
        [the Python to build and test the package with @<:@default: python3@:>@])],
    [], [with_python=check])
AS_CASE([$with_python], [yes|no|check], [PYTHON=python3], [PYTHON=$with_python])
AC_MSG_CHECKING([for the headers of Python 3.11 or later])
have_python=no
AS_IF([test "$with_python" != no && test "$have_generator$enable_shared" = yesyes], [
    fftgen_include=$("$PYTHON" -c 'import sys, sysconfig
if sys.version_info >= (3, 11): print(sysconfig.get_path("include"))' 2>/dev/null)
    AS_IF([test -f "$fftgen_include/Python.h"],
          [have_python=yes PYTHON_CFLAGS="-isystem $fftgen_include"])])
AC_MSG_RESULT([$have_python])
AC_SUBST([PYTHON])
AC_SUBST([PYTHON_CFLAGS])
FFTGEN_CONCLUDE([python], [HAVE_PYTHON], [$with_python],
    [it needs Python 3.11 with its headers, the generator and shared libraries])
])
