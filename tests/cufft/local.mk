if GENERATOR
if HAVE_CUDA
## These have the layer linked in, and most run twice: on a GPU beside NVIDIA's library, and on the
## mock driver with the interpreter.
cufft_testing_sources = \
	tests/cufft/testing.c tests/cufft/testing.h \
	tests/cufft/drawn.c tests/cufft/drawn.h tests/cufft/signal.c tests/cufft/signal.h \
	tests/runtime/cuda_testing.c
cufft_mocked_sources = \
	$(cufft_testing_sources) $(mock_sources) tests/cufft/interpreted.c tests/cufft/interpreted.h

check_LTLIBRARIES += tests/cufft/libgpu.la tests/cufft/libmocked.la
tests_cufft_libgpu_la_SOURCES = $(cufft_testing_sources)
tests_cufft_libgpu_la_CPPFLAGS = $(AM_CPPFLAGS)
tests_cufft_libmocked_la_SOURCES = $(cufft_mocked_sources)
tests_cufft_libmocked_la_CPPFLAGS = $(AM_CPPFLAGS) -DMOCKED
on_gpu = tests/cufft/libgpu.la bindings/cufft/liblayer.a $(LDADD)
on_mock = tests/cufft/libmocked.la bindings/cufft/liblayer.a $(LDADD)

tap_programs += tests/cufft/launches.t tests/cufft/launches_mocked.t
tests_cufft_launches_t_LDADD = $(on_gpu)
tests_cufft_launches_mocked_t_SOURCES = tests/cufft/launches.c
tests_cufft_launches_mocked_t_LDADD = $(on_mock)
tests_cufft_launches_mocked_t_LDFLAGS = $(mock_flags)

tap_programs += tests/cufft/sequences.t tests/cufft/sequences_mocked.t
tests_cufft_sequences_t_LDADD = $(on_gpu)
tests_cufft_sequences_mocked_t_SOURCES = tests/cufft/sequences.c
tests_cufft_sequences_mocked_t_LDADD = $(on_mock)
tests_cufft_sequences_mocked_t_LDFLAGS = $(mock_flags)

tap_programs += tests/cufft/statuses.t tests/cufft/statuses_mocked.t
tests_cufft_statuses_t_LDADD = $(on_gpu)
tests_cufft_statuses_mocked_t_SOURCES = tests/cufft/statuses.c
tests_cufft_statuses_mocked_t_LDADD = $(on_mock)
tests_cufft_statuses_mocked_t_LDFLAGS = $(mock_flags)

tap_programs += tests/cufft/threads.t tests/cufft/threads_mocked.t
tests_cufft_threads_t_LDADD = $(on_gpu)
tests_cufft_threads_mocked_t_SOURCES = tests/cufft/threads.c
tests_cufft_threads_mocked_t_LDADD = $(on_mock)
tests_cufft_threads_mocked_t_LDFLAGS = $(mock_flags)

tap_programs += tests/cufft/choices.t tests/cufft/faults.t tests/cufft/handover.t
tests_cufft_faults_t_LDADD = $(on_mock)
tests_cufft_faults_t_LDFLAGS = $(mock_flags)
tests_cufft_choices_t_LDADD = $(on_mock)
tests_cufft_choices_t_LDFLAGS = $(mock_flags)
tests_cufft_handover_t_LDADD = $(on_mock)
tests_cufft_handover_t_LDFLAGS = $(mock_flags)

## A shared library, which is built as a program so that it is installed with the tests.
tap_helpers += tests/cufft/stand_in.so
tests_cufft_stand_in_so_SOURCES = tests/cufft/stand_in.c
tests_cufft_stand_in_so_CFLAGS = $(AM_CFLAGS) -fPIC
tests_cufft_stand_in_so_LDFLAGS = -Wc,-shared
tests_cufft_stand_in_so_LDADD =
EXTRA_tests_cufft_handover_t_DEPENDENCIES = tests/cufft/stand_in.so$(EXEEXT)

tap_scripts += tests/cufft/exec.sh tests/cufft/programs.sh
tap_data += \
	bindings/cufft/api.h include/fftgen.h tests/cufft/client.c tests/cufft/programs \
	tests/cufft/stand_in.c
endif
endif
