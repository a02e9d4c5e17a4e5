## The fftgen command.

if GENERATOR
## Tests read and write .npy files with these too.
array_sources = \
	cli/arrays/array.c cli/arrays/array.h cli/arrays/npy.c cli/arrays/npy.h \
	cli/arrays/number.c cli/arrays/number.h
## fftgen-mpi has these too.
shared_command_sources = \
	cli/support/flags.c cli/support/flags.h cli/support/mesa.h cli/support/output.c \
	cli/support/output.h cli/support/progress.c cli/support/progress.h

## The npm package's command has only these.
deviceless_command_sources = $(array_sources) $(shared_command_sources) \
	cli/arguments.c cli/arguments.h cli/commands.h cli/list.c cli/list.h cli/main.c \
	cli/targets.c cli/targets.h cli/commands/emit.c cli/commands/explain.c cli/commands/help.c

bin_PROGRAMS += fftgen
fftgen_SOURCES = $(deviceless_command_sources) cli/child.c cli/child.h
fftgen_SOURCES += \
	cli/commands/bench.c cli/commands/check.c cli/commands/devices.c cli/commands/exec.c \
	cli/commands/run.c cli/commands/survey.c cli/commands/survey.h cli/commands/tune.c \
	cli/commands/wisdom.c
fftgen_SOURCES += \
	cli/run/channels.c cli/run/channels.h cli/run/extras.c cli/run/extras.h cli/run/fit.c \
	cli/run/fit.h cli/run/infer.c cli/run/infer.h cli/run/losses.c cli/run/losses.h \
	cli/run/offers.c cli/run/task.c cli/run/task.h cli/run/word_set.c cli/run/word_set.h
## The command holds its own copy of the library, so that it runs wherever it is put.
fftgen_LDADD = $(internal_libs)

dist_man_MANS = cli/fftgen.1
completiondir = $(datadir)/bash-completion/completions
dist_completion_DATA = cli/completion/fftgen
endif
