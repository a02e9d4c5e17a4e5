## The one Makefile. Each folder's fragment adds to these variables with `+=`:
##
##   libformat_la_SOURCES     the part of format/ that takes no lock and writes no file
##   libruntime_la_SOURCES    runtime/ and more of format/: with libformat, all of libfftgen-rt
##   libgen_la_SOURCES        gen/, which needs little but libformat
##   libtools_la_SOURCES      plan/, check/, tune/ and bench/: with libgen, what libfftgen adds
##   libtesting_la_SOURCES    code that test programs share
##   tap_programs             tests/FOLDER/NAME.t, built from NAME.c unless it has _SOURCES
##   tap_scripts              tests/FOLDER/NAME.sh, which source tests/support/tap.sh
##   tap_helpers              other programs that tests run, such as the examples
##   tap_data                 files and folders of the source tree that tests read
##   bin_PROGRAMS, noinst_PROGRAMS, include_HEADERS, EXTRA_DIST, CLEANFILES
##
## What needs a generated file names it as a prerequisite. BUILT_SOURCES would give `all` a make of
## its own, which would race with this one over any other target of the same command.
##
## List headers among the sources. A program links LDADD, which reaches every internal function
## and the test support, unless it sets its own: $(internal_libs) is the same without the test
## support, and libfftgen-rt.la or libfftgen.la is what a user gets.
##
## GENERATOR, HAVE_CUDA, HAVE_HIP, HAVE_OPENCL, HAVE_WEBGPU, HAVE_MPI, HAVE_VKFFT and HAVE_FFTW are
## both conditionals and defines. Whatever needs the generator belongs inside `if GENERATOR`.

ACLOCAL_AMFLAGS = -I m4

AM_CPPFLAGS = -I$(srcdir) -I$(srcdir)/include -D_XOPEN_SOURCE=700 $(JANSSON_CFLAGS) \
	$(LUA_CFLAGS) $(CUDA_CFLAGS) $(OPENCL_CFLAGS) $(WEBGPU_CFLAGS) $(VKFFT_CFLAGS) $(FFTW_CFLAGS) \
	$(MPI_CFLAGS) $(PYTHON_CFLAGS) -DFFTGEN_BUILDING -DCUFFT_FOLDER='"$(cufftdir)"'
## Without contraction, tables and references come out the same on every processor.
AM_CFLAGS = -std=c11 -pthread -fvisibility=hidden -ffp-contract=off -Wall -Wextra

bin_PROGRAMS =
noinst_PROGRAMS =
EXTRA_PROGRAMS =
include_HEADERS =
CLEANFILES =
DISTCLEANFILES = config.summary
EXTRA_DIST = CHANGELOG.md LICENSE README.md quickstart docs build-aux/embed.sh build-aux/lint.sh \
	build-aux/layers.sh build-aux/layers.txt build-aux/portable.sh build-aux/stylua.sh
tap_programs =
tap_scripts =
tap_helpers =
tap_data =

## Libraries

library_flags = -version-info $(LIBRARY_VERSION) -no-undefined

noinst_LTLIBRARIES = libformat.la libruntime.la
libformat_la_SOURCES =
libformat_la_LIBADD = $(JANSSON_LIBS)
libruntime_la_SOURCES =
libruntime_la_LIBADD = libformat.la
$(libformat_la_OBJECTS) $(libruntime_la_OBJECTS): CFLAGS += $(RUNTIME_CFLAGS)

lib_LTLIBRARIES = libfftgen-rt.la
libfftgen_rt_la_SOURCES =
libfftgen_rt_la_LIBADD = libruntime.la
libfftgen_rt_la_LDFLAGS = $(library_flags)
pkgconfig_DATA = fftgen-rt.pc

libgen_la_SOURCES =
nodist_libgen_la_SOURCES = builtin_templates.c builtin_functions.c builtin_tracer.c
libgen_la_LIBADD = $(LUA_LIBS)
libtools_la_SOURCES =
nodist_libtools_la_SOURCES = builtin_wisdom.c
libtools_la_LIBADD = libgen.la

libfftgen_la_SOURCES =
libfftgen_la_LIBADD = libtools.la libruntime.la
libfftgen_la_LDFLAGS = $(library_flags)

if GENERATOR
noinst_LTLIBRARIES += libgen.la libtools.la
lib_LTLIBRARIES += libfftgen.la
pkgconfig_DATA += fftgen.pc
internal_libs = libtools.la libruntime.la
else
internal_libs = libruntime.la
endif

cmakedir = $(libdir)/cmake/fftgen
cmake_DATA = fftgen-config.cmake fftgen-config-version.cmake

## Files compiled into libfftgen, as `const fftgen_file SYMBOL[]`. The script runs every time, to
## notice files that come and go, and leaves its output alone when nothing has changed.

embed = $(SHELL) $(srcdir)/build-aux/embed.sh
builtin_templates.c: always
	$(AM_V_at)$(embed) $@ builtin_templates $(srcdir)/templates .lua \
	    algorithms general kernel layout sums support
builtin_functions.c: always
	$(AM_V_at)$(embed) $@ builtin_functions $(srcdir)/templates/functions .lua to_real
builtin_tracer.c: always
	$(AM_V_at)$(embed) $@ builtin_tracer $(srcdir)/gen/trace/tracer .lua
builtin_wisdom.c: always
	$(AM_V_at)$(embed) $@ builtin_wisdom $(srcdir)/wisdom .txt
always:
CLEANFILES += $(nodist_libgen_la_SOURCES) $(nodist_libtools_la_SOURCES)
EXTRA_DIST += gen/trace/tracer templates wisdom

## Tests

check_LTLIBRARIES = libtesting.la
libtesting_la_SOURCES =
LDADD = libtesting.la $(internal_libs) $(OPENCL_LIBS) $(WEBGPU_LIBS)

## A cross build's programs run under an emulator, which the scripts would not start.
if CROSS
check_PROGRAMS = $(tap_programs)
TESTS = $(tap_programs)
else
check_PROGRAMS = $(tap_programs) $(tap_helpers)
TESTS = $(tap_scripts) $(tap_programs)
endif
EXTRA_DIST += $(tap_scripts) $(tap_data)
TEST_EXTENSIONS = .t .sh
T_LOG_DRIVER = env AM_TAP_AWK='$(AWK)' $(SHELL) $(srcdir)/build-aux/tap-driver.sh
SH_LOG_DRIVER = $(T_LOG_DRIVER)
SH_LOG_COMPILER = $(SHELL)
AM_TESTS_ENVIRONMENT = \
	export FFTGEN_TEST_SOURCE='$(abs_srcdir)' FFTGEN_TEST_BUILD='$(abs_builddir)' \
	    FFTGEN_TEST_CC='$(CC) $(CFLAGS) $(LDFLAGS)' FFTGEN_TEST_LDFLAGS='$(LDFLAGS)' \
	    FFTGEN_TEST_MPI_CFLAGS='$(MPI_CFLAGS)' FFTGEN_TEST_MPI_LIBS='$(MPI_LIBS)' \
	    FFTGEN_TEST_PYTHON='$(PYTHON)' FFTGEN_TEST_OPENCL_CFLAGS='$(OPENCL_CFLAGS)' \
	    FFTGEN_TEST_NVCC='$(NVCC)';

check-full:
	FFTGEN_TEST_FULL=1 $(MAKE) $(AM_MAKEFLAGS) check

## The installed tests mirror the source and build trees in one folder, which may then be moved.
## `prove` looks in one folder alone, so tests/FOLDER-NAME.t starts each test.
## `install` starts a make of its own, so as prerequisites the programs would race with it.
testdir = $(pkglibexecdir)
install-tests: install
	$(MAKE) $(AM_MAKEFLAGS) $(check_PROGRAMS)
	$(AM_V_at)set -e; to='$(DESTDIR)$(testdir)'; \
	for file in $(check_PROGRAMS) $(bin_PROGRAMS); do \
	    $(MKDIR_P) "$$to/$$(dirname $$file)"; \
	    $(LIBTOOL) --quiet --mode=install $(INSTALL_PROGRAM) $$file "$$to/$$file"; \
	done; \
	for file in $(tap_scripts); do \
	    $(MKDIR_P) "$$to/$$(dirname $$file)"; \
	    $(INSTALL_SCRIPT) $(srcdir)/$$file "$$to/$$file"; \
	done; \
	for file in $(TESTS); do \
	    name=$$(echo "$${file#tests/}" | tr / -); \
	    start="$$to/tests/$${name%.*}.t"; \
	    printf '#!/bin/sh\nexec "$$(dirname "$$0")/../%s"\n' $$file >"$$start"; \
	    chmod 755 "$$start"; \
	done; \
	for file in $$(cd $(srcdir) && find $(tap_data) -type f); do \
	    $(MKDIR_P) "$$to/$$(dirname $$file)"; \
	    $(INSTALL_DATA) $(srcdir)/$$file "$$to/$$file"; \
	done

## `tap_scripts` holds only those that this configuration runs.
dist-hook:
	for file in $$(cd $(srcdir) && echo tests/*/*.sh); do \
	    $(MKDIR_P) $(distdir)/$$(dirname $$file) && cp -pf $(srcdir)/$$file $(distdir)/$$file; \
	done

install-data-local:
	$(MKDIR_P) '$(DESTDIR)$(docdir)'
	$(INSTALL_DATA) $(srcdir)/LICENSE $(srcdir)/docs/*.* '$(DESTDIR)$(docdir)'

clean-local: clean-python
	rm -rf general

uninstall-hook:
	rm -rf '$(DESTDIR)$(pkglibexecdir)'
	for file in $(srcdir)/LICENSE $(srcdir)/docs/*.*; do \
	    rm -f '$(DESTDIR)$(docdir)'/"$${file##*/}"; \
	done

## Linters

lint: builtin_function_list.h
	$(AM_V_at)LINT_SOURCES='$(SOURCES) $(python_compiled) $(wasm_sources)' LINT_PYTHON='$(PYTHON)' \
	    $(SHELL) $(srcdir)/build-aux/lint.sh $(srcdir) '$(CC)' \
	    $(DEFS) -DVKFFT_BACKEND=3 $(AM_CPPFLAGS) -I. $(CPPFLAGS) $(AM_CFLAGS)

format-sources:
	cd $(srcdir) && git ls-files '*.[ch]' ':!generated' ':!tests/releases' | \
	    xargs clang-format -i
	cd $(srcdir) && git ls-files '*.lua' | xargs build-aux/stylua.sh write

.PHONY: always calibrate check-full check-sanitized format-sources fuzz install-tests lint sample

include format/local.mk
include runtime/local.mk
include examples/local.mk
include examples/lowpass/local.mk
include gen/local.mk
include plan/local.mk
include check/local.mk
include tune/local.mk
include bench/local.mk
include bench/calibration/local.mk
include bench/cufft/local.mk
include cli/local.mk
include mpi/local.mk
include wasm/local.mk
include bindings/cufft/local.mk
include bindings/python/local.mk
include bindings/web/local.mk
include tests/local.mk
