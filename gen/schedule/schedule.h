/* Schedules: how a problem is factored, and how its stages are dealt out to passes and threads.
 * docs/schedules.md describes their text. */
#ifndef FFTGEN_GEN_SCHEDULE_SCHEDULE_H
#define FFTGEN_GEN_SCHEDULE_SCHEDULE_H

#include "format/problem/problem.h"

#define SCHEDULE_FACTORS 80
#define SCHEDULE_STAGES 120
#define SCHEDULE_PASSES 24
#define LARGEST_RADIX 64

/* One factor of an axis's length. Any method but a butterfly computes it by an inner transform,
 * whose factors follow it in the list. A *top* factor is one that is not inside another. */
typedef struct {
    int32_t length;
    uint8_t method; /* its place in `methods` (method.h); 0 is a butterfly */
    uint8_t axis;
    uint8_t nested; /* the entries that follow and belong to it, at any depth */
} factor;

typedef enum { JOIN_LAUNCH, JOIN_L2, JOIN_CLUSTER } join_kind;
typedef enum { TWIDDLES_TABLE, TWIDDLES_PRODUCTS } twiddle_kind;
typedef enum { EXCHANGE_WHOLE, EXCHANGE_SPLIT, EXCHANGE_QUARTER } exchange_kind;
typedef enum { CACHE_OPTION_KEEP, CACHE_OPTION_STREAM } cache_option;

/* A pass's options. Those from THREADS on belong to its kernel, and are its first pass's. */
typedef enum {
    OPTION_JOIN, /* to the pass before */
    OPTION_LINES,
    OPTION_TWIDDLES,
    OPTION_THREADS,
    OPTION_RESIDENT,
    OPTION_EXCHANGE,
    OPTION_CACHE,
    OPTION_AHEAD,
    OPTION_RUN,
    OPTION_WIDTH,
    OPTION_LAG,
    OPTION_COUNT
} option_id;

/* The turns that an exchange takes, each of which holds so small a part of the tile. */
static inline int exchange_turns(int kind) {
    return 1 << kind;
}

#define OPTION_OPEN (-1) /* left to the planner */

typedef struct {
    const char *name;
    const char *const *words; /* its values' names, ending with NULL; NULL for a number */
    int least;
    int most;
} option_spec;

extern const option_spec schedule_options[OPTION_COUNT];

typedef struct {
    int stage_count;
    int option[OPTION_COUNT];
} pass;

typedef struct {
    int factor_count;
    factor factors[SCHEDULE_FACTORS]; /* axis by axis */
    int stage_count;
    uint8_t stage_axis[SCHEDULE_STAGES]; /* in the order that the stages run */
    bool stage_merged[SCHEDULE_STAGES];  /* runs in the same registers as the one before */
    int pass_count;
    pass passes[SCHEDULE_PASSES];
} schedule;

/* Reads the syntax alone; expansion.h judges the sense. With no `axes=`, stage_count is 0.
 * Without `threads=` a kernel's absent options are open; with it they take their plain defaults. */
fftgen_status schedule_parse(const char *words, schedule *self);
void schedule_print(const schedule *self, text *out);
/* Appends the factors from `first` up to `end`, which are siblings with all that they hold. */
void schedule_print_factors(const schedule *self, int first, int end, text *out);

/* The entry after a factor and all that it holds. */
int factor_end(const schedule *self, int index);
/* The product of the lengths of the siblings from `first` up to `end`, capped at 2^40. */
int64_t factor_product(const schedule *self, int first, int end);
/* The entries of one axis. */
void schedule_axis(const schedule *self, int axis, int *first, int *end);
/* The passes that share a kernel with pass `index`. */
void schedule_kernel(const schedule *self, int index, int *first, int *end);
pass pass_open(void);

#endif
