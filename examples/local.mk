## The examples link what a user would. tests/docs/examples.sh runs them.
EXTRA_DIST += examples/CMakeLists.txt examples/example.h examples/opencl_start.h

if HAVE_OPENCL
tap_helpers += examples/bare_kernel
examples_bare_kernel_LDADD = $(OPENCL_LIBS) -lm
endif

if GENERATOR
tap_helpers += examples/first examples/embedded examples/convolution examples/spectrogram
tap_helpers += examples/poisson
examples_poisson_LDADD = libfftgen.la -lm
examples_convolution_LDADD = libfftgen.la -lm
examples_spectrogram_LDADD = libfftgen.la -lm
examples_first_LDADD = libfftgen.la -lm

## A rule that generates a bundle and embeds it.
examples_embedded_SOURCES = examples/embedded.c
nodist_examples_embedded_SOURCES = examples/spectrum.c
examples_embedded_LDADD = libfftgen-rt.la -lm
CLEANFILES += examples/spectrum.c examples/spectrum.h
examples/spectrum.c: fftgen$(EXEEXT)
	$(AM_V_at)rm -f examples/spectrum.c examples/spectrum.h
	$(AM_V_GEN)./fftgen$(EXEEXT) emit "c2c f32 2048" --target all --wisdom none \
	    --embed --name spectrum -o examples >/dev/null

if HAVE_CUDA
tap_helpers += examples/cuda_graph
examples_cuda_graph_LDADD = libfftgen.la -L$(CUDA_LIBDIR) -lcudart_static -ldl -lrt -lm
endif
if HAVE_OPENCL
tap_helpers += examples/opencl_events
examples_opencl_events_LDADD = libfftgen.la $(OPENCL_LIBS) -lm
endif
if HAVE_WEBGPU
tap_helpers += examples/webgpu_encoder
examples_webgpu_encoder_LDADD = libfftgen.la $(WEBGPU_LIBS) -lm
endif
endif
