## The reference transform, and the checker.

libtools_la_SOURCES += \
	check/check.c check/check.h check/comparison.c check/definitions.c check/definitions.h \
	check/dft.c check/dft.h check/exact.c check/half.c check/half.h check/inspect.c \
	check/operands.c check/operands.h check/pool.c check/pool.h check/reference.c \
	check/reference.h check/scalars.c check/scalars.h check/sums.c check/sums.h check/stored.c check/stored.h \
	check/trial.c check/trial.h
