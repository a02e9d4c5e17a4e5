## `make python-package` assembles an importable package in python/fftgen. A wheel is that folder.

python_sources = bindings/python/native/dlpack.c bindings/python/native/launch.c \
	bindings/python/native/module.c bindings/python/native/plan.c \
	bindings/python/native/problem.c bindings/python/native/tools.c
EXTRA_DIST += pyproject.toml bindings/python/build_hook.py \
	bindings/python/fftgen bindings/python/native bindings/python/tests

if HAVE_PYTHON
python_compiled = $(python_sources)

## These two find libfftgen by their own place, which libtool cannot arrange.
python/_native.abi3.so: $(python_sources) bindings/python/native/native.h $(include_HEADERS) \
	    libfftgen.la
	$(AM_V_CCLD)$(MKDIR_P) python && $(COMPILE) -shared -fPIC $(LDFLAGS) -o $@ \
	    $$(printf '$(srcdir)/%s ' $(python_sources)) .libs/libfftgen.so \
	    -Wl,-rpath,'$$ORIGIN/lib' $(LIBS)

python/command: $(fftgen_OBJECTS) libfftgen.la
	$(AM_V_CCLD)$(MKDIR_P) python && $(CC) $(AM_CFLAGS) $(CFLAGS) $(LDFLAGS) -o $@ \
	    $(fftgen_OBJECTS) .libs/libfftgen.so -Wl,-rpath,'$$ORIGIN/../lib' \
	    $(JANSSON_LIBS) $(LIBS)

## The compiled files lie in the package as in an installed prefix, and find each other as there.
python-package: python/_native.abi3.so python/command $(pkglibexec_PROGRAMS) $(cufft_SCRIPTS)
	$(AM_V_GEN)set -e; to=python/fftgen; \
	rm -rf $$to; cp -R $(srcdir)/bindings/python/fftgen python; chmod -R u+w $$to; \
	$(MKDIR_P) $$to/bin $$to/lib; \
	cp python/_native.abi3.so $$to; cp python/command $$to/bin/fftgen; \
	cp -L .libs/libfftgen.so.? $$to/lib
if HAVE_CUDA
	$(AM_V_at)set -e; to=python/fftgen; $(MKDIR_P) $$to/libexec/fftgen; \
	cp $(pkglibexec_PROGRAMS) $$to/libexec/fftgen; cp -R .libs/fftgen $$to/lib
endif

check_DATA = python-package
tap_data += bindings/python/tests docs/python.md bench/python_calls.py bench/python_lengths.py \
	bench/torch_jobs.py docs/pytorch.md examples/training.py pyproject.toml \
	bench/signal_jobs.py examples/denoise.py

## Preloaded, it replaces libfftgen's devices with the interpreter.
check_LTLIBRARIES += python/interpreted.la
python_interpreted_la_SOURCES = bindings/python/tests/interpreted.c
python_interpreted_la_LIBADD = $(LDADD)
python_interpreted_la_LDFLAGS = -module -avoid-version -rpath $(abs_builddir)/python \
	-Wl,--allow-multiple-definition
endif

clean-python:
	rm -rf python/fftgen python/_native.abi3.so python/command

.PHONY: clean-python python-package
