EXTRA_DIST += tests/fuzz/run.sh
if GENERATOR
EXTRA_PROGRAMS += fuzzer
fuzzer_SOURCES = tests/fuzz/fuzz.h tests/fuzz/json.c tests/fuzz/main.c tests/fuzz/manifest.c \
	tests/fuzz/npy.c tests/fuzz/plans.c tests/fuzz/texts.c tests/fuzz/words.c $(array_sources)
fuzzer_LDFLAGS = -fsanitize=fuzzer $(mock_flags)
if HAVE_CUDA
fuzzer_SOURCES += tests/fuzz/cufft.c
fuzzer_LDADD = $(on_mock)
else
fuzzer_SOURCES += $(mock_sources)
fuzzer_LDADD = $(LDADD)
endif

FUZZ_SECONDS = 600
fuzz: fftgen$(EXEEXT)
	$(SHELL) $(srcdir)/tests/fuzz/run.sh fftgen$(EXEEXT) $(FUZZ_SECONDS) $(FUZZ_TARGETS)
endif
