libtesting_la_SOURCES += \
	tests/support/census.c tests/support/census.h tests/support/devices.c \
	tests/support/devices.h tests/support/tap.c tests/support/tap.h
tap_data += tests/support/tap.sh

## A program that has these sources and flags runs on the mock drivers.
mock_sources = tests/support/mock/mock.c tests/support/mock/mock.h
if HAVE_CUDA
mock_sources += \
	tests/support/mock/cuda.c tests/support/mock/cuda.h tests/support/mock/cuda_work.c \
	tests/support/mock/hip.c tests/support/mock/nvrtc.c
endif
if HAVE_OPENCL
mock_sources += tests/support/mock/opencl.c
endif
if HAVE_WEBGPU
mock_sources += tests/support/mock/webgpu.c
endif
mock_flags = -Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=free,--wrap=strdup \
	-Wl,--wrap=strndup,--wrap=library_load

if GENERATOR
libtesting_la_SOURCES += \
	tests/support/host_device.c tests/support/host_device.h tests/support/random_problem.c \
	tests/support/random_problem.h tests/support/request.c tests/support/request.h \
	tests/support/verdict.c tests/support/verdict.h
libtesting_la_SOURCES += \
	tests/support/interpreter/arithmetic.c tests/support/interpreter/device.c \
	tests/support/interpreter/device.h tests/support/interpreter/handmade.c \
	tests/support/interpreter/handmade.h tests/support/interpreter/interpreter.c \
	tests/support/interpreter/interpreter.h tests/support/interpreter/layout.c \
	tests/support/interpreter/machine.h tests/support/interpreter/memory.c \
	tests/support/interpreter/order.c tests/support/interpreter/scalars.c \
	tests/support/interpreter/sweep.c tests/support/interpreter/sweep.h \
	tests/support/interpreter/traffic.c tests/support/interpreter/verify.c \
	tests/support/interpreter/verify.h

## `make interpret` builds a tool for work on the generator.
tap_helpers += interpret
interpret_SOURCES = tests/support/interpreter/interpret.c
endif
