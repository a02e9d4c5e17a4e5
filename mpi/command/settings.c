/* The command line of fftgen-mpi. */
#include "cli/support/flags.h"
#include "fftgen-tools.h"
#include "format/support/error.h"
#include "mpi/command/command.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

const char usage[] =
    "usage: mpirun -n RANKS fftgen-mpi check|bench PROBLEM... [OPTION]...\n"
    "       fftgen-mpi model PROBLEM... [OPTION]...\n"
    "\n"
    "  check  compare a distributed transform with the exact result\n"
    "  bench  check it and time it; on one rank, against the plain plan\n"
    "  model  time one rank's kernels here, and predict the whole from link speeds\n"
    "\n"
    "A PROBLEM is in quotes, such as \"r2c f64 512x512x512\".\n"
    "\n"
    "  --device NAME        cuda or opencl, with an optional :INDEX\n"
    "  --grid ROWSxCOLUMNS  of ranks; 0 is whatever fits, and 0x1 makes slabs\n"
    "  --order ORDER        natural, transposed-out, transposed-in, or transposed:\n"
    "                       the output of a forward transform, the input of an inverse\n"
    "  --transport WAY      automatic, staged or direct\n"
    "  --chunks COUNT       the fewest parts that an exchange is cut into\n"
    "  --message-limit BYTES\n"
    "  --wisdom FILE        or none\n"
    "  --cache FOLDER       or none\n"
    "  --json               one object a line\n"
    "\n"
    "For model:\n"
    "  --ranks LIST         8,16,32,64,128,256,512,1024\n"
    "  --node-ranks COUNT   in a node: 8\n"
    "  --node-link GB/S     that a rank sends within its node: 450\n"
    "  --network GB/S       that a rank sends to other nodes: 50\n"
    "  --latency US         for each message: 2\n";

typedef enum {
    OPTION_DEVICE,
    OPTION_GRID,
    OPTION_ORDER,
    OPTION_TRANSPORT,
    OPTION_CHUNKS,
    OPTION_MESSAGE_LIMIT,
    OPTION_WISDOM,
    OPTION_CACHE,
    OPTION_RANKS,
    OPTION_NODE_RANKS,
    OPTION_NODE_LINK,
    OPTION_NETWORK,
    OPTION_LATENCY,
    OPTION_JSON,
    OPTION_HELP,
    OPTION_VERSION,
    OPTION_COUNT
} option;

static const char *const option_names[OPTION_COUNT] = {
    "device",  "grid",  "order", "transport",  "chunks",    "message-limit",
    "wisdom",  "cache", "ranks", "node-ranks", "node-link", "network",
    "latency", "json",  "help",  "version"};
static const char *const action_names[] = {"check", "bench", "model", NULL};

/* Reads up to `most` whole numbers, each at least `least`, that are joined by one of `joints`.
 * Returns how many there are, or 0 if the value is anything else. */
static int read_counts(const char *value, const char *joints, int least, int *counts, int most) {
    for (int found = 0; found < most; found++) {
        char *end = NULL;
        long long count = strtoll(value, &end, 10);
        if (end == value || count < least || count > INT_MAX || !strchr(joints, *end))
            break;
        counts[found] = (int)count;
        if (!*end)
            return found + 1;
        value = end + 1;
    }
    return 0;
}

static bool read_count(const char *value, int least, int *count) {
    return read_counts(value, "", least, count, 1) == 1;
}

static bool read_real(const char *value, double least, double *real) {
    char *end = NULL;
    *real = strtod(value, &end);
    return end != value && !*end && *real >= least && *real < 1e9;
}

static bool read_number(option which, const char *value, settings *self) {
    fftgen_mpi_cluster *machine = &self->cluster;
    int limit = 0;
    switch (which) {
    case OPTION_GRID:
        return read_counts(value, "xX", 0, self->options.grid, 2) == 2;
    case OPTION_CHUNKS:
        return read_count(value, 0, &self->options.chunks);
    case OPTION_MESSAGE_LIMIT:
        if (!read_count(value, 1, &limit))
            return false;
        self->options.message_limit = limit;
        return true;
    case OPTION_RANKS:
        self->size_count = read_counts(value, ",", 2, self->sizes, MOST_SIZES);
        return self->size_count > 0;
    case OPTION_NODE_RANKS:
        return read_count(value, 1, &machine->node_ranks);
    case OPTION_NODE_LINK:
        return read_real(value, 1e-6, &machine->node_link);
    case OPTION_NETWORK:
        return read_real(value, 1e-6, &machine->network);
    default:
        return read_real(value, 0, &machine->latency);
    }
}

/* "transposed" is the command's own order. The others are the library's. */
static fftgen_status read_order(const char *value, settings *self) {
    const char *const names[] = {
        fftgen_mpi_order_name(FFTGEN_MPI_NATURAL), fftgen_mpi_order_name(FFTGEN_MPI_TRANSPOSED_OUT),
        fftgen_mpi_order_name(FFTGEN_MPI_TRANSPOSED_IN), "transposed", NULL};
    int index = 0;
    TRY(fftgen_word_find("order", value, names, &index));
    self->transposes_spectrum = index > FFTGEN_MPI_TRANSPOSED_IN;
    self->options.order = self->transposes_spectrum ? FFTGEN_MPI_NATURAL : (fftgen_mpi_order)index;
    return FFTGEN_OK;
}

static fftgen_status read_transport(const char *value, settings *self) {
    const char *const names[] = {fftgen_mpi_transport_name(FFTGEN_MPI_AUTOMATIC),
                                 fftgen_mpi_transport_name(FFTGEN_MPI_STAGED),
                                 fftgen_mpi_transport_name(FFTGEN_MPI_DIRECT), NULL};
    int index = 0;
    TRY(fftgen_word_find("transport", value, names, &index));
    self->options.transport = (fftgen_mpi_transport)index;
    return FFTGEN_OK;
}

static fftgen_status take_option(void *context, int index, char *value) {
    settings *self = context;
    switch ((option)index) {
    case OPTION_ORDER:
        return read_order(value, self);
    case OPTION_TRANSPORT:
        return read_transport(value, self);
    case OPTION_DEVICE:
        self->device = value;
        break;
    case OPTION_WISDOM:
        self->local.wisdom = value;
        break;
    case OPTION_CACHE:
        self->local.cache = value;
        break;
    case OPTION_JSON:
        self->json = true;
        break;
    case OPTION_HELP:
        self->action = ACTION_HELP;
        break;
    case OPTION_VERSION:
        self->action = ACTION_VERSION;
        break;
    default:
        if (!read_number((option)index, value, self))
            return error_set(FFTGEN_INVALID, "--%s cannot be '%s'", option_names[index], value);
    }
    return FFTGEN_OK;
}

/* Each operand is a problem of its own, which matters if one was typed without its quotes. */
static fftgen_status check_problems(const settings *self) {
    for (int i = 0; i < self->problem_count && self->problem_count > 1; i++) {
        char canonical[FFTGEN_PROBLEM_BYTES];
        const char *words = self->problems[i];
        if (fftgen_problem_canonical(words, canonical, sizeof canonical) != FFTGEN_OK)
            return error_set(
                FFTGEN_INVALID, "'%s': %s%s", words, fftgen_error(),
                strchr(words, ' ') ? "" : "; put all the words of a problem in one pair of quotes");
    }
    return FFTGEN_OK;
}

fftgen_status settings_read(int argc, char **argv, settings *self) {
    *self = (settings){.options = FFTGEN_MPI_OPTIONS_INIT,
                       .local = FFTGEN_PLAN_OPTIONS_INIT,
                       .cluster = FFTGEN_MPI_CLUSTER_INIT,
                       .sizes = {8, 16, 32, 64, 128, 256, 512, 1024},
                       .size_count = 8};
    flag_parser parser = {.take = take_option, .context = self};
    for (option which = 0; which < OPTION_COUNT; which++) {
        bool is_switch = which == OPTION_JSON || which == OPTION_HELP || which == OPTION_VERSION;
        flags_add(&parser, option_names[which], which == OPTION_HELP ? 'h' : '\0', !is_switch);
    }
    int operands = 0;
    TRY(flags_parse(&parser, argc, argv, &operands));
    if (self->action == ACTION_HELP || self->action == ACTION_VERSION)
        return FFTGEN_OK;
    int index = 0;
    if (operands > 0)
        TRY(fftgen_word_find("command", argv[1], action_names, &index));
    if (operands < 2)
        return error_set(FFTGEN_INVALID, "give check, bench or model, and a problem; see --help");
    self->action = (action)index;
    self->problems = argv + 2;
    self->problem_count = operands - 1;
    return check_problems(self);
}

fftgen_mpi_options settings_options(const settings *self, const char *words) {
    fftgen_mpi_options options = self->options;
    fftgen_problem_info parsed = FFTGEN_PROBLEM_INFO_INIT;
    options.plan = &self->local;
    if (self->transposes_spectrum && fftgen_problem_describe(words, &parsed) == FFTGEN_OK)
        options.order = parsed.inverse ? FFTGEN_MPI_TRANSPOSED_IN : FFTGEN_MPI_TRANSPOSED_OUT;
    return options;
}
