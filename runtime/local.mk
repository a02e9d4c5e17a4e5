## The runtime, and its back ends.

include_HEADERS += include/fftgen.h
libruntime_la_SOURCES += \
	runtime/backend.h runtime/cache.c runtime/cache.h runtime/compiler_log.c \
	runtime/device.c runtime/extras.c runtime/host.c runtime/kept.c runtime/kept.h \
	runtime/kernels.c runtime/launch.c runtime/library.c runtime/library.h runtime/overlap.c \
	runtime/overlap.h runtime/plan.c runtime/plan.h runtime/rounds.c runtime/table.c \
	runtime/thread.h
## Only planning and checking need this, so libfftgen-rt goes without.
libtools_la_SOURCES += runtime/parallel.c runtime/parallel.h

cuda_shared_sources = \
	runtime/cuda/graph.c runtime/cuda/kernel.c runtime/cuda/ledger.c runtime/cuda/ledger.h \
	runtime/cuda/memory.c runtime/cuda/shared.h runtime/cuda/stream.c

if HAVE_CUDA
include_HEADERS += include/fftgen-cuda.h
libruntime_la_SOURCES += $(cuda_shared_sources) \
	runtime/cuda/api.h runtime/cuda/compiler.c runtime/cuda/compiler.h runtime/cuda/device.c \
	runtime/cuda/driver.c runtime/cuda/launch.c runtime/cuda/launch.h runtime/cuda/own_kernels.c
endif

if HAVE_HIP
include_HEADERS += include/fftgen-hip.h
noinst_LTLIBRARIES += libhip.la
libruntime_la_LIBADD += libhip.la
libruntime_la_SOURCES += \
	runtime/hip/api.h runtime/hip/as_cuda.h runtime/hip/device.c runtime/hip/driver.c \
	runtime/hip/launch.c runtime/hip/rocm.c runtime/hip/rocm.h runtime/hip/symbols.h
libhip_la_SOURCES = $(cuda_shared_sources)
libhip_la_CPPFLAGS = $(AM_CPPFLAGS) -include runtime/hip/as_cuda.h
$(libhip_la_OBJECTS): CFLAGS += $(RUNTIME_CFLAGS)
endif

if HAVE_OPENCL
include_HEADERS += include/fftgen-opencl.h
libruntime_la_SOURCES += \
	runtime/opencl/device.c runtime/opencl/kernel.c runtime/opencl/place.h \
	runtime/opencl/pocl_lock.c runtime/opencl/pocl_lock.h runtime/opencl/shared.h
endif

if HAVE_WEBGPU
include_HEADERS += include/fftgen-webgpu.h
libruntime_la_SOURCES += \
	runtime/webgpu/buffer.c runtime/webgpu/device.c runtime/webgpu/kernel.c \
	runtime/webgpu/shared.h
endif
