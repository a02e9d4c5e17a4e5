if GENERATOR
tap_data += bench/calibration/data bench/calibration/problems.txt gen/model/fitted.c
if HAVE_CUDA
tap_helpers += bench/calibration/measure
bench_calibration_measure_SOURCES = bench/calibration/measure.c bench/timing/replay.c
bench_calibration_measure_LDADD = $(internal_libs)
endif
tap_helpers += bench/calibration/fit
bench_calibration_fit_SOURCES = bench/calibration/data.c bench/calibration/descend.c \
	bench/calibration/fit.c bench/calibration/fit.h bench/calibration/fit_error.c \
	bench/calibration/fit_model.c
bench_calibration_fit_LDADD = $(internal_libs)

calibrate: bench/calibration/fit$(EXEEXT)
	bench/calibration/fit $(srcdir)/bench/calibration/data/*.jsonl >fitted.c.new
	mv fitted.c.new $(srcdir)/gen/model/fitted.c
endif
