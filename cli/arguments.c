/* The command's flags: which there are, who takes them, and what they set. */
#include "cli/arguments.h"

#include "cli/arrays/npy.h"
#include "cli/support/flags.h"
#include "cli/support/output.h"
#include "format/support/error.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum {
    EMIT = 1 << COMMAND_EMIT,
    RUN = 1 << COMMAND_RUN,
    CHECK = 1 << COMMAND_CHECK,
    TUNE = 1 << COMMAND_TUNE,
    BENCH = 1 << COMMAND_BENCH,
    EXPLAIN = 1 << COMMAND_EXPLAIN,
    WISDOM = 1 << COMMAND_WISDOM,
    EXEC = 1 << COMMAND_EXEC,
    MEASURING = CHECK | TUNE | BENCH,
    LISTING = EMIT | EXPLAIN | MEASURING,
    PLANNING = LISTING | RUN,
    EVERY = (1 << COMMAND_COUNT) - 1
};

const char *const command_names[] = {"emit",    "run",     "check",  "tune", "bench",
                                     "explain", "devices", "wisdom", "exec", NULL};

const flag_form flag_forms[FLAG_COUNT] = {
    {"--list", "FILE", LISTING, "take the problems from a file, one a line; - is the input"},
    {"--class", "NAME", LISTING, "only the rows of this class, in a list that is a table"},
    {"--target", "T", EMIT | EXPLAIN, "cuda, opencl, wgsl, all (those three) or hip; or a list"},
    {"--device", "D", PLANNING, "cuda, opencl, webgpu or hip, with an optional :INDEX"},
    {"--arch", "A", LISTING, "a profile, or a file from `devices --json`; emit takes A,B,..."},
    {"--schedule", "S", PLANNING, "a whole or partial schedule, as explain prints it"},
    {"--output", "DIR", EMIT | TUNE, "or -o: the folder for the bundle"},
    {"--cubin", NULL, EMIT, "compile the CUDA kernels too, for hosts with no NVRTC"},
    {"--embed", NULL, EMIT | TUNE, "write the bundle as one C file"},
    {"--device-function", NULL, EMIT, "write a transform to call inside your own kernel"},
    {"--name", "NAME", EMIT | TUNE,
     "the prefix of an embedded bundle's or a device function's names"},
    {"--portable", NULL, EMIT, "add variants for devices that cannot run the schedule"},
    {"--ignore-spills", NULL, EMIT | EXPLAIN, "choose schedules without asking a compiler"},
    {"--general", NULL, EMIT | RUN | CHECK | BENCH | EXEC,
     "use general kernels, which need no compiling"},
    {"--axes", "A,B", RUN, "the axes to transform; negative ones count from the end"},
    {"--bundle", "DIR", RUN, "run a problem of this bundle, and generate nothing"},
    {"--budget", "SECONDS", TUNE, "the time to spend on each problem"},
    {"--try-periods", NULL, TUNE, "also tune a convolution at other periods, and name the fastest"},
    {"--batch-bytes", "SIZE", RUN | TUNE | BENCH, "the data in one launch, such as 64M"},
    {"--workspace-limit", "SIZE", RUN | MEASURING, "the most workspace that a launch may use"},
    {"--extra", "NAME=VALUE", RUN | MEASURING,
     "a ? or a function's extra: a number, or for run a .npy file"},
    {"--seed", "N", MEASURING, "for the random input"},
    {"--unaligned", NULL, CHECK, "give buffers no more than one element's alignment"},
    {"--peers", "LIST", BENCH, "the other libraries to run: cufft,vkfft or none"},
    {"--verbose", NULL, TUNE, "show every candidate"},
    {"--log", "FILE", EXEC, "add a line for each plan, with who ran it; - is standard error"},
    {"--record", "FILE", EXEC, "add the program's problems to a list for `tune --list`"},
    {"--wisdom", "FILE", PLANNING | WISDOM, "the wisdom file, or none"},
    {"--cache", "DIR", RUN | MEASURING, "the compiled-kernel cache, or none"},
    {"--templates", "DIR", PLANNING, "Lua templates that override the built-in ones"},
    {"--json", NULL, EVERY & ~EXEC, "print one JSON object a line"},
    {"--help", NULL, EVERY, "or -h: show this"},
    {"--version", NULL, EVERY, "show the version"},
};

bool command_takes_problem(command which) {
    return PLANNING & (1U << which);
}

/* Sets both members, since the extra's type is not known yet. They are equal if it is whole. */
static bool read_number(const char *digits, fftgen_extra *extra) {
    char *end = NULL;
    extra->integer = strtoll(digits, &end, 10);
    bool is_integer = !*end;
    extra->real = strtod(digits, &end);
    if (!is_integer)
        extra->integer = fabs(extra->real) < 0x1p62 ? (int64_t)extra->real : 0;
    return end > digits && !*end;
}

int arguments_find_extra(const arguments *self, const char *name) {
    for (size_t i = 0; i < self->options.extra_count; i++) {
        if (strcmp(self->extras[i].name, name) == 0)
            return (int)i;
    }
    return -1;
}

static fftgen_status add_extra(arguments *self, char *pair) {
    char *equals = strchr(pair, '=');
    fftgen_extra extra = {.name = pair};
    bool has_file = equals && npy_is_name(equals + 1);
    if (!equals || equals == pair || !(has_file || read_number(equals + 1, &extra)))
        return error_set(FFTGEN_INVALID, "--extra needs NAME=NUMBER or NAME=FILE.npy, not '%s'",
                         pair);
    *equals = '\0';
    if (arguments_find_extra(self, pair) >= 0)
        return error_set(FFTGEN_INVALID, "--extra %s is given twice", pair);
    if (self->options.extra_count == MOST_EXTRAS)
        return error_set(FFTGEN_INVALID, "--extra is given more than %d times", MOST_EXTRAS);
    self->extra_files[self->options.extra_count] = has_file ? equals + 1 : NULL;
    self->extras[self->options.extra_count++] = extra;
    return FFTGEN_OK;
}

static void append(char problem_text[FFTGEN_PROBLEM_BYTES], const char *more) {
    size_t length = strlen(problem_text);
    snprintf(problem_text + length, FFTGEN_PROBLEM_BYTES - length, "%s", more);
}

static fftgen_status take_word(arguments *self, const char *word, const char *value) {
    if (strcmp(word, "filter") == 0 && value && npy_is_name(value)) {
        if (self->filter)
            return error_set(FFTGEN_INVALID, "--filter is given twice");
        self->filter = value;
        return FFTGEN_OK;
    }
    append(self->words, " ");
    append(self->words, word);
    if (!value)
        return FFTGEN_OK;
    /* The shell has taken the quotes from a path with spaces, so they are put back. */
    bool names_functions = strcmp(word, "load") == 0 || strcmp(word, "store") == 0;
    const char *quote = names_functions && strchr(value, ' ') && !strchr(value, '"') ? "\"" : "";
    append(self->words, "=");
    append(self->words, quote);
    append(self->words, value);
    append(self->words, quote);
    return FFTGEN_OK;
}

/* The parser has the command's own flags first, and then the words of a problem. */
static fftgen_status take_flag(void *context, int index, char *value) {
    arguments *self = context;
    if (index >= FLAG_COUNT)
        return take_word(self, fftgen_problem_word((size_t)(index - FLAG_COUNT), NULL), value);
    if (self->flags[index] && index != FLAG_EXTRA)
        return error_set(FFTGEN_INVALID, "%s is given twice", flag_forms[index].name);
    self->flags[index] = value ? value : "";
    return index == FLAG_EXTRA && value ? add_extra(self, value) : FFTGEN_OK;
}

static bool suits_command(const char *name, int index) {
    int which = 0;
    if (!name || fftgen_word_find("command", name, command_names, &which) != FFTGEN_OK)
        return true;
    unsigned commands = index < FLAG_COUNT ? flag_forms[index].commands : PLANNING;
    return commands & (1U << which);
}

/* What follows the name of exec's program is that program's. */
static bool ends_flags(char *const *operands, int count) {
    int which = 0;
    return count == 2 &&
           fftgen_word_find("command", operands[0], command_names, &which) == FFTGEN_OK &&
           which == COMMAND_EXEC;
}

static fftgen_status read_flags(int argc, char **argv, arguments *self) {
    static const char letters[FLAG_COUNT] = {[FLAG_OUTPUT] = 'o', [FLAG_HELP] = 'h'};
    flag_parser parser = {
        .take = take_flag, .suits = suits_command, .ends = ends_flags, .context = self};
    for (int i = 0; i < FLAG_COUNT; i++)
        flags_add(&parser, flag_forms[i].name + strlen("--"), letters[i],
                  flag_forms[i].value != NULL);
    const char *word;
    int32_t takes_value = 0;
    for (size_t i = 0; (word = fftgen_problem_word(i, &takes_value)); i++)
        flags_add(&parser, word, '\0', takes_value);
    return flags_parse(&parser, argc, argv, &self->operand_count);
}

static bool is_problem_text(const char *operand) {
    return fftgen_problem_words(operand, NULL, NULL) == FFTGEN_OK;
}

static bool is_file(const char *operand) {
    struct stat facts;
    return stat(operand, &facts) == 0 && S_ISREG(facts.st_mode);
}

/* The first operand is a command, or else the start of a problem to emit. */
static fftgen_status take_command(arguments *self) {
    if (self->operand_count == 0)
        return FFTGEN_OK;
    const char *first = self->operands[0];
    bool may_be_problem = strpbrk(first, "0123456789=") || is_problem_text(first) || is_file(first);
    int which = 0;
    fftgen_status status = fftgen_word_find("command", first, command_names, &which);
    if (status != FFTGEN_OK)
        return may_be_problem ? FFTGEN_OK : status;
    self->command = (command)which;
    self->names_command = true;
    self->operands++;
    self->operand_count--;
    return FFTGEN_OK;
}

static fftgen_status check_combination(const arguments *self) {
    static const flag clashes[][2] = {
        {FLAG_TARGET, FLAG_DEVICE},          {FLAG_BUNDLE, FLAG_SCHEDULE},
        {FLAG_BUNDLE, FLAG_TEMPLATES},       {FLAG_DEVICE_FUNCTION, FLAG_LIST},
        {FLAG_DEVICE_FUNCTION, FLAG_DEVICE}, {FLAG_DEVICE_FUNCTION, FLAG_CUBIN},
        {FLAG_DEVICE_FUNCTION, FLAG_EMBED},  {FLAG_DEVICE_FUNCTION, FLAG_PORTABLE},
        {FLAG_GENERAL, FLAG_BUNDLE},         {FLAG_GENERAL, FLAG_SCHEDULE},
        {FLAG_GENERAL, FLAG_PORTABLE},       {FLAG_GENERAL, FLAG_DEVICE_FUNCTION}};
    const char *name = command_names[self->command];
    for (int i = 0; i < FLAG_COUNT; i++) {
        if (self->flags[i] && !(flag_forms[i].commands & (1U << self->command)))
            return error_set(FFTGEN_INVALID, "%s does not take %s", name, flag_forms[i].name);
    }
    if (self->words[0] && !command_takes_problem(self->command))
        return error_set(FFTGEN_INVALID, "%s does not take a problem", name);
    bool has_file = self->filter;
    for (size_t i = 0; i < self->options.extra_count; i++)
        has_file = has_file || self->extra_files[i];
    if (has_file && self->command != COMMAND_RUN)
        return error_set(FFTGEN_INVALID, "%s does not take a .npy file; only run does", name);
    if (self->flags[FLAG_CLASS] && !self->flags[FLAG_LIST])
        return error_set(FFTGEN_INVALID, "--class needs --list");
    if (self->flags[FLAG_NAME] && !self->flags[FLAG_EMBED] && !self->flags[FLAG_DEVICE_FUNCTION])
        return error_set(FFTGEN_INVALID, "--name needs --embed or --device-function");
    for (size_t i = 0; i < COUNT_OF(clashes); i++) {
        if (self->flags[clashes[i][0]] && self->flags[clashes[i][1]])
            return error_set(FFTGEN_INVALID, "give %s or %s, not both",
                             flag_forms[clashes[i][0]].name, flag_forms[clashes[i][1]].name);
    }
    return FFTGEN_OK;
}

static void note_shape(void *has_shape, const char *word, const char *value) {
    (void)value;
    if (strcmp(word, "n") == 0)
        *(bool *)has_shape = true;
}

/* Where one of several quoted problems has a slip, joining them would blame a second shape. */
static fftgen_status check_quoted(const arguments *self, int count) {
    char joined[FFTGEN_PROBLEM_BYTES];
    arguments_problem(self, self->operands, count, joined);
    if (count < 2 || is_problem_text(joined))
        return FFTGEN_OK;
    for (int i = 0; i < count; i++) {
        if (strchr(self->operands[i], ' ') && !is_problem_text(self->operands[i]))
            return error_set(FFTGEN_INVALID, "%s: %s", self->operands[i], fftgen_error());
    }
    return FFTGEN_OK;
}

/* If each operand has a shape, each is a problem. Otherwise they are joined into one, whose refusal
 * would not name these mistakes. */
static fftgen_status check_operands(arguments *self) {
    bool is_run = self->command == COMMAND_RUN;
    int count = self->operand_count - (is_run ? 2 : 0);
    int shapes = 0;
    for (int i = 0; i < count && command_takes_problem(self->command); i++) {
        const char *operand = self->operands[i];
        bool has_shape = false;
        if (fftgen_problem_words(operand, note_shape, &has_shape) == FFTGEN_OK || !is_file(operand))
            shapes += has_shape;
        else if (is_run || npy_is_name(operand))
            return error_set(
                FFTGEN_INVALID,
                "%s is a file, not a problem; `fftgen run IN.npy OUT.npy` transforms one file",
                operand);
        else
            return error_set(FFTGEN_INVALID, "%s is a file, not a problem; a list needs --list %s",
                             operand, operand);
    }
    if (command_takes_problem(self->command))
        TRY(check_quoted(self, count));
    if (shapes < 2)
        return FFTGEN_OK;
    bool takes_one = is_run || self->flags[FLAG_DEVICE_FUNCTION];
    self->has_several_problems = shapes == count && !takes_one;
    if (self->has_several_problems)
        return FFTGEN_OK;
    return error_set(
        FFTGEN_INVALID,
        "these are %d problems%s; the lengths of one problem are joined by x, as in 8x16", shapes,
        takes_one ? ", and this command takes one"
                  : ": put each in quotes of its own, and give words for all as flags");
}

static fftgen_status read_size(const arguments *self, flag which, int64_t *bytes) {
    static const char *const units[] = {"",  "b",   "k", "kib", "m", "mib",
                                        "g", "gib", "t", "tib", NULL};
    static const int unit_bits[] = {0, 0, 10, 10, 20, 20, 30, 30, 40, 40};
    const char *value = self->flags[which];
    if (!value)
        return FFTGEN_OK;
    char *end = NULL;
    int64_t number = strtoll(value, &end, 10);
    int unit = 0;
    if (fftgen_word_find("unit", end + strspn(end, " "), units, &unit) != FFTGEN_OK || number < 1 ||
        number >= INT64_MAX >> unit_bits[unit])
        return error_set(FFTGEN_INVALID, "%s needs a size such as 4096, 64K, 512M or 2G, not '%s'",
                         flag_forms[which].name, value);
    *bytes = number << unit_bits[unit];
    return FFTGEN_OK;
}

static fftgen_status read_numbers(arguments *self) {
    const char *budget = self->flags[FLAG_BUDGET];
    const char *seed = self->flags[FLAG_SEED];
    char *end = NULL;
    if (budget) {
        self->options.budget = strtod(budget, &end);
        if (*end || !(self->options.budget > 0 && self->options.budget < 1e9))
            return error_set(FFTGEN_INVALID,
                             "--budget needs a positive number of seconds, not '%s'", budget);
    }
    if (seed) {
        errno = 0;
        self->options.seed = strtoull(seed, &end, 10);
        if (*end || errno || strchr(seed, '-'))
            return error_set(FFTGEN_INVALID, "--seed needs a whole number, not '%s'", seed);
    }
    TRY(read_size(self, FLAG_BATCH_BYTES, &self->options.batch_bytes));
    return read_size(self, FLAG_WORKSPACE_LIMIT, &self->options.workspace_limit);
}

fftgen_status arguments_parse(int argc, char **argv, arguments *self) {
    *self =
        (arguments){.operands = (const char *const *)argv + 1, .options = FFTGEN_TOOL_OPTIONS_INIT};
    TRY(read_flags(argc, argv, self));
    if (self->operand_count > 0 && strcmp(self->operands[0], "help") == 0) {
        self->flags[FLAG_HELP] = "";
        self->operands++;
        self->operand_count--;
    }
    TRY(take_command(self));
    if (self->flags[FLAG_HELP] || self->flags[FLAG_VERSION])
        return FFTGEN_OK;
    TRY(check_combination(self));
    TRY(check_operands(self));
    self->options.arch = self->flags[FLAG_ARCH];
    self->options.schedule = self->flags[FLAG_SCHEDULE];
    self->options.wisdom = self->flags[FLAG_WISDOM];
    self->options.templates = self->flags[FLAG_TEMPLATES];
    self->options.cache = self->flags[FLAG_CACHE];
    self->options.unaligned = self->flags[FLAG_UNALIGNED] != NULL;
    self->options.general = self->flags[FLAG_GENERAL] != NULL;
    self->options.ignore_spills = self->flags[FLAG_IGNORE_SPILLS] != NULL;
    self->options.peers = self->flags[FLAG_PEERS];
    self->options.extras = self->extras;
    self->options.warn = output_warning;
    return read_numbers(self);
}

void arguments_problem(const arguments *self, const char *const *parts, int count,
                       char problem_text[FFTGEN_PROBLEM_BYTES]) {
    problem_text[0] = '\0';
    for (int i = 0; i < count; i++) {
        append(problem_text, i > 0 ? " " : "");
        append(problem_text, parts[i]);
    }
    append(problem_text, self->words);
}
