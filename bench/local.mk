## Timing, the libraries that fftgen is compared with, and the programs that study it.

EXTRA_DIST += bench/suite.tsv bench/layouts.tsv bench/report.py bench/fusion.tsv bench/fusion.py \
	bench/python_calls.py bench/real.txt bench/unseen.txt bench/draw_problems.py bench/web.js \
	bench/device_functions bench/plot.py

if GENERATOR
libtools_la_SOURCES += \
	bench/timing/bench.c bench/timing/copier.c bench/timing/copier.h bench/timing/rig.c \
	bench/timing/rig.h bench/timing/timer.c bench/timing/timer.h
libtools_la_SOURCES += \
	bench/peers/cufft.c bench/peers/peer.h bench/peers/vkfft.c bench/peers/vkfft_module.h

tap_helpers += bench/tuning
bench_tuning_SOURCES = \
	bench/studies/cold.c bench/studies/study.c bench/studies/study.h bench/studies/tuning.c \
	bench/studies/untuned.c
bench_tuning_LDADD = $(internal_libs)
if HAVE_CUDA
tap_helpers += bench/replays
bench_replays_SOURCES = bench/timing/replay.c bench/timing/replay.h \
	bench/studies/replays.c
bench_replays_LDADD = $(internal_libs)
endif

## VkFFT goes into modules that `bench` loads, so that no library here depends on it.
## Its inlined code warns even from a system header, hence -w.
if HAVE_VKFFT
vkfft_link_flags = -module -avoid-version -shared
pkglib_LTLIBRARIES =
if HAVE_CUDA
pkglib_LTLIBRARIES += vkfft-cuda.la
vkfft_cuda_la_SOURCES = bench/peers/vkfft_module.c
vkfft_cuda_la_CPPFLAGS = $(AM_CPPFLAGS) -DVKFFT_BACKEND=1
vkfft_cuda_la_CFLAGS = $(AM_CFLAGS) -w
vkfft_cuda_la_LDFLAGS = $(vkfft_link_flags) -R $(CUDA_LIBDIR)
vkfft_cuda_la_LIBADD = -L$(CUDA_LIBDIR) -L$(CUDA_LIBDIR)/stubs -lcuda -lcudart -lnvrtc
endif
if HAVE_OPENCL
pkglib_LTLIBRARIES += vkfft-opencl.la
vkfft_opencl_la_SOURCES = bench/peers/vkfft_module.c
vkfft_opencl_la_CPPFLAGS = $(AM_CPPFLAGS) -DVKFFT_BACKEND=3
vkfft_opencl_la_CFLAGS = $(AM_CFLAGS) -w
vkfft_opencl_la_LDFLAGS = $(vkfft_link_flags)
vkfft_opencl_la_LIBADD = -lOpenCL
endif
endif
endif
