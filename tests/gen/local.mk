if GENERATOR
tap_programs += tests/gen/device_function.t tests/gen/expansion.t tests/gen/function_faults.t \
	tests/gen/function_places.t tests/gen/function_ranges.t tests/gen/function_values.t \
	tests/gen/locale.t tests/gen/nvrtc.t tests/gen/planner.t tests/gen/printers.t \
	tests/gen/regions.t tests/gen/sandbox.t tests/gen/schedule.t tests/gen/simplifier.t
tap_programs += tests/gen/numbers.t
tap_scripts += tests/gen/sample.sh
tap_data += tests/gen/regions/main.lua

if HAVE_HIP
tap_programs += tests/gen/hiprtc.t
endif

## Nothing that this links opens a device, starts a thread or takes a lock.
tap_programs += tests/gen/alone.t
tests_gen_alone_t_LDADD = libgen.la libformat.la format/device/profile.lo format/files/text_file.lo

sample: fftgen$(EXEEXT)
	rm -rf $(srcdir)/generated/sample
	./fftgen emit "c2c f32 2048" --target all --wisdom none -o $(srcdir)/generated/sample
endif
