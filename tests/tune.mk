if GENERATOR
libtesting_la_SOURCES += tests/support/random_problem.c tests/support/random_problem.h \
	tests/support/verdict.c tests/support/verdict.h

tap_programs += tests/reference.t tests/wisdom.t tests/checker.t tests/tuner.t \
	tests/device_lengths.t tests/device_properties.t tests/device_random.t tests/device_cases.t
tap_programs += tests/device_longest.t tests/generated.t tests/spills.t tests/definitions.t
tap_programs += tests/comparison.t tests/device_fused.t tests/isolation.t tests/forecast.t
tap_programs += tests/outside.t
tap_scripts += tests/compute_sanitizer.sh tests/studies.sh
tap_data += tests/kernels.tsv bench/report.py
if HAVE_CUDA
tap_programs += tests/crowded_cuda.t
endif
tests_reference_t_LDADD = $(LDADD) $(FFTW_LIBS)
tests_definitions_t_LDADD = $(LDADD) $(FFTW_LIBS)
endif
