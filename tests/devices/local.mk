if GENERATOR
tap_programs += tests/devices/cases.t tests/devices/fused.t tests/devices/lengths.t \
	tests/devices/longest.t tests/devices/properties.t tests/devices/random.t
if HAVE_CUDA
tap_programs += tests/devices/cards.t tests/devices/crowded_cuda.t tests/devices/overlap_cuda.t
endif
endif
