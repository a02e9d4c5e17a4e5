if GENERATOR
tap_programs += tests/templates/c2c.t tests/templates/corners.t tests/templates/fused.t \
	tests/templates/isolation.t tests/templates/random.t tests/templates/real.t tests/templates/sums.t \
	tests/templates/traffic.t
tap_scripts += tests/templates/compute_sanitizer.sh tests/templates/oclgrind.sh
tap_data += tests/templates/kernels.tsv
endif
