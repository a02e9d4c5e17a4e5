/* The command line, taken apart. */
#ifndef FFTGEN_CLI_ARGUMENTS_H
#define FFTGEN_CLI_ARGUMENTS_H

#include "fftgen-tools.h"

#include <stdbool.h>

typedef enum {
    COMMAND_EMIT,
    COMMAND_RUN,
    COMMAND_CHECK,
    COMMAND_TUNE,
    COMMAND_BENCH,
    COMMAND_EXPLAIN,
    COMMAND_DEVICES,
    COMMAND_WISDOM,
    COMMAND_EXEC,
    COMMAND_COUNT
} command;

/* The flags that are not words of a problem. */
typedef enum {
    FLAG_LIST,
    FLAG_CLASS,
    FLAG_TARGET,
    FLAG_DEVICE,
    FLAG_ARCH,
    FLAG_SCHEDULE,
    FLAG_OUTPUT,
    FLAG_CUBIN,
    FLAG_EMBED,
    FLAG_DEVICE_FUNCTION,
    FLAG_NAME,
    FLAG_PORTABLE,
    FLAG_IGNORE_SPILLS,
    FLAG_GENERAL,
    FLAG_AXES,
    FLAG_BUNDLE,
    FLAG_BUDGET,
    FLAG_TRY_PERIODS,
    FLAG_BATCH_BYTES,
    FLAG_WORKSPACE_LIMIT,
    FLAG_EXTRA,
    FLAG_SEED,
    FLAG_UNALIGNED,
    FLAG_PEERS,
    FLAG_VERBOSE,
    FLAG_LOG,
    FLAG_RECORD,
    FLAG_WISDOM,
    FLAG_CACHE,
    FLAG_TEMPLATES,
    FLAG_JSON,
    FLAG_HELP,
    FLAG_VERSION,
    FLAG_COUNT
} flag;

typedef struct {
    const char *name;
    const char *value; /* what the help calls its value; NULL for a switch */
    unsigned commands; /* a bit for each command that takes it */
    const char *help;
} flag_form;

extern const char *const command_names[];
extern const flag_form flag_forms[FLAG_COUNT];

#define MOST_EXTRAS 32

/* Strings point into argv. */
typedef struct {
    command command;
    bool names_command;            /* false if emit is only implied */
    const char *flags[FLAG_COUNT]; /* NULL if absent; empty for a switch */
    const char *const *operands;
    int operand_count;
    bool has_several_problems;        /* each operand is one; otherwise they are the words of one */
    char words[FFTGEN_PROBLEM_BYTES]; /* those of the problem that came as flags, each after a space
                                       */
    const char *filter;               /* a .npy file, or NULL */
    fftgen_extra extras[MOST_EXTRAS];
    const char *extra_files[MOST_EXTRAS]; /* NULL for a number */
    fftgen_tool_options options;          /* all that the flags set, and a `warn` that prints */
} arguments;

/* Reorders and may change argv. */
fftgen_status arguments_parse(int argc, char **argv, arguments *self);
/* Writes a problem's text: the `count` parts, and then the words that came as flags. A text that is
 * cut short here is still so long that the library refuses it. */
void arguments_problem(const arguments *self, const char *const *parts, int count,
                       char problem_text[FFTGEN_PROBLEM_BYTES]);
/* The index of that --extra, or -1. */
int arguments_find_extra(const arguments *self, const char *name);
bool command_takes_problem(command which);

#endif
