EXTRA_DIST += tests/fuzz/run.sh
if GENERATOR
EXTRA_PROGRAMS += fuzzer
fuzzer_SOURCES = tests/fuzz/fuzz.h tests/fuzz/json.c tests/fuzz/main.c tests/fuzz/manifest.c \
	tests/fuzz/npy.c tests/fuzz/texts.c $(array_sources)
fuzzer_LDFLAGS = -fsanitize=fuzzer

FUZZ_SECONDS = 600
fuzz: fftgen$(EXEEXT)
	$(SHELL) $(srcdir)/tests/fuzz/run.sh fftgen$(EXEEXT) $(FUZZ_SECONDS) $(FUZZ_TARGETS)
endif
