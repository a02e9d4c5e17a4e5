libtesting_la_SOURCES += tests/runtime/pairs.c tests/runtime/pairs.h tests/runtime/sample.h
tap_programs += tests/runtime/cache.t tests/runtime/extras.t tests/runtime/launch.t \
	tests/runtime/sharing.t
tap_data += generated/sample

tap_programs += tests/runtime/alone.t
tests_runtime_alone_t_LDADD = libtesting.la format/support/text.lo libfftgen-rt.la -lm

tap_programs += tests/runtime/drivers.t tests/runtime/faults.t tests/runtime/threads.t
tests_runtime_drivers_t_SOURCES = tests/runtime/drivers.c $(mock_sources)
tests_runtime_drivers_t_LDFLAGS = $(mock_flags)
tests_runtime_faults_t_SOURCES = tests/runtime/faults.c $(mock_sources)
tests_runtime_faults_t_LDFLAGS = $(mock_flags)
tests_runtime_threads_t_SOURCES = tests/runtime/threads.c $(mock_sources)
tests_runtime_threads_t_LDFLAGS = $(mock_flags)

if GENERATOR
tap_programs += tests/runtime/host.t tests/runtime/overlap.t
tap_scripts += tests/runtime/libraries.sh
tap_data += tests/runtime/stand_in.c runtime/webgpu/shared.h
endif

if HAVE_CUDA
tap_programs += tests/runtime/own_cuda.t
tests_runtime_own_cuda_t_SOURCES = tests/runtime/own_cuda.c tests/runtime/cuda_testing.c

## The same tests, on the GPU and on the mock.
tap_programs += tests/runtime/cuda_streams.t tests/runtime/cuda_streams_mocked.t
tests_runtime_cuda_streams_t_SOURCES = tests/runtime/cuda_streams.c tests/runtime/cuda_green.c \
	tests/runtime/cuda_testing.c tests/runtime/cuda_testing.h
tests_runtime_cuda_streams_mocked_t_SOURCES = $(tests_runtime_cuda_streams_t_SOURCES) \
	$(mock_sources)
tests_runtime_cuda_streams_mocked_t_CPPFLAGS = $(AM_CPPFLAGS) -DMOCKED
tests_runtime_cuda_streams_mocked_t_LDFLAGS = $(mock_flags)
endif

if HAVE_HIP
tap_scripts += tests/runtime/hip_headers.sh
tap_data += runtime/hip/api.h
if HAVE_CUDA
tap_programs += tests/runtime/hip_mocked.t
tests_runtime_hip_mocked_t_SOURCES = tests/runtime/hip_mocked.c $(mock_sources)
tests_runtime_hip_mocked_t_LDFLAGS = $(mock_flags)
endif
endif

if HAVE_OPENCL
tap_programs += tests/runtime/manifest_alone.t tests/runtime/own_opencl.t tests/runtime/pocl.t
if GENERATOR
tap_programs += tests/runtime/unfused.t
endif
endif

if HAVE_WEBGPU
tap_programs += tests/runtime/own_webgpu.t
endif
