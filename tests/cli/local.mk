if GENERATOR
tap_programs += tests/cli/npy.t tests/cli/run.t
tests_cli_npy_t_SOURCES = tests/cli/npy.c $(array_sources)
tests_cli_run_t_SOURCES = tests/cli/run.c $(array_sources)
tap_scripts += tests/cli/cards.sh tests/cli/command.sh tests/cli/manual.sh tests/cli/mishaps.sh \
	tests/cli/run_fused.sh tests/cli/run_losses.sh
tap_data += cli/completion/fftgen cli/fftgen.1 tests/support/command.sh

## The command again, on the shared library, which shows that it needs only the exported calls.
tap_helpers += tests/cli/public
tests_cli_public_SOURCES = $(fftgen_SOURCES)
tests_cli_public_LDADD = libfftgen.la $(JANSSON_LIBS)
endif
