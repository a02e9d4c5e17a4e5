## Planning at run time, `emit`, and wisdom.

if GENERATOR
include_HEADERS += include/fftgen-tools.h

libtools_la_SOURCES += \
	plan/create.c plan/declared.c plan/remaker.c plan/remaker.h
libtools_la_SOURCES += \
	plan/tools/ahead.c plan/tools/ahead.h plan/tools/device_function.c plan/tools/dropped.c \
	plan/tools/dropped.h plan/tools/emit.c plan/tools/emit.h plan/tools/explain.c \
	plan/tools/profiles.c plan/tools/request.c plan/tools/request.h plan/tools/texts.c
libtools_la_SOURCES += \
	plan/job/job.c plan/job/job.h
libtools_la_SOURCES += \
	plan/load/cubins.c plan/load/cubins.h plan/load/generated.c plan/load/generated.h \
	plan/load/load.c plan/load/load.h plan/load/outside.c plan/load/outside.h \
	plan/load/spills.c plan/load/spills.h plan/load/workspace.c plan/load/workspace.h
libtools_la_SOURCES += \
	plan/wisdom/entry.c plan/wisdom/entry.h plan/wisdom/file.c plan/wisdom/file.h \
	plan/wisdom/wisdom.c plan/wisdom/wisdom.h

libtools_la_SOURCES += \
	plan/choice/choice.c plan/choice/choice.h plan/choice/first_shapes.c \
	plan/choice/first_shapes.h
libtools_la_SOURCES += plan/general/bundle.c plan/general/bundle.h

## The general CUDA kernels, compiled into the library. The cache spares NVRTC's work while their
## source stays the same.
nodist_libtools_la_SOURCES += builtin_general.c
if GENERAL_CUBINS
noinst_PROGRAMS += plan/general/compile
plan_general_compile_SOURCES = plan/general/compile.c runtime/parallel.c
plan_general_compile_CPPFLAGS = $(AM_CPPFLAGS)
plan_general_compile_LDADD = libgen.la libruntime.la
builtin_general.c: plan/general/compile$(EXEEXT) Makefile
	$(AM_V_GEN)rm -rf general/family && $(MKDIR_P) general/family && \
	plan/general/compile general/family general/cache $(CUDA_ARCHITECTURES) && \
	$(embed) $@ builtin_general general/family '' && touch $@
else
builtin_general.c: Makefile
	$(AM_V_GEN)$(embed) $@ builtin_general general/none '' && touch $@
endif

if HAVE_CUDA
pkglibexec_PROGRAMS = fftgen-nvrtc
fftgen_nvrtc_SOURCES = plan/load/outside_main.c
fftgen_nvrtc_LDADD = $(internal_libs)
endif

## Keys the cached bundles. It is written anew only when the checksum changes.
nodist_libtools_la_SOURCES += generator_stamp.c
CLEANFILES += generator_stamp.c
generator_stamp.c: always
	$(AM_V_at)sum=$$(cd $(srcdir) && find format gen templates -name '*.[ch]' -o -name '*.lua' | \
	    LC_ALL=C sort | xargs cat | cksum); \
	line="const char generator_stamp[] = \"$$sum\";"; \
	test "$$(cat $@ 2>/dev/null)" = "$$line" || echo "$$line" >$@
endif
