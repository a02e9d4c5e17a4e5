/* Methods: the ways to compute one factor of a length. Each has a template of the same name, which
 * builds its stages, and a file method_NAME.c here, which says when it applies and what those
 * stages cost. */
#ifndef FFTGEN_GEN_SCHEDULE_METHOD_H
#define FFTGEN_GEN_SCHEDULE_METHOD_H

#include "gen/schedule/schedule.h"

#define MOST_METHODS 16
#define LARGEST_EASY_PRIME 31 /* above it, the planner weighs other methods against a butterfly */

/* A stage: threads take `radix` values along one digit into registers, and transform them. */
typedef struct {
    int radix;        /* 2 for the pairing of a real transform */
    int leaf;         /* the factor of that digit: a butterfly, or the real() of a pairing */
    int butterflies;  /* 2 in the middle of a convolution, and 0 in a pairing */
    int multiplies;   /* by chirps, spectra and other tables that are not its twiddles */
    int64_t twiddles; /* the frequencies that its twiddle depends on; 0 if it has none */
    bool permutes;    /* it reads or writes through a table of indices */
    /* The points of its top factor while the stage runs, and afterwards. A method that pads makes
     * them more than that factor's length. */
    int64_t points_during;
    int64_t points_after;
    /* The expansion sets the members below, and a method does not. */
    int top;      /* the factor that it belongs to, among those that no other factor holds */
    bool is_real; /* a butterfly with real input or output */
    bool opens;   /* the first stage of its top factor */
    bool closes;  /* the last */
    int pass;
    int64_t items;     /* its work items, such as butterflies, in one line of its pass */
    int64_t exchanged; /* the points of such a line afterwards */
} stage_spec;

typedef struct {
    const schedule *plan;
    bool from_spectrum; /* the axis's form */
    stage_spec *next;
} stage_writer;

typedef struct {
    const char *name; /* in a schedule's text, and of its template */
    /* Refuses a factor that it cannot compute. With `has_half_spectrum`, here and below, the factor
     * is the whole real axis of r2c or c2r, so only its frequencies up to n/2 matter. */
    fftgen_status (*check)(const schedule *plan, int index, bool has_half_spectrum);
    /* How many stages it has, if its inner factors have `inner`. */
    int (*count_stages)(int inner);
    /* Writes those stages. `others` is the product of the top factor's other digits. */
    void (*write_stages)(stage_writer *writer, int index, int64_t others);
    bool may_span_passes;
    /* A thread ends its last stage with the points that its first would start with. A convolution
     * with a filter can then turn back with no exchange. */
    bool ends_as_it_starts;

    /* The last two members let the planner offer it for a length n with a large prime factor. This
     * one gives up to `most` lengths of the convolution that would compute n, the most promising
     * first, and returns how many. Those that are longer than n are at most `limit`; if that is 0,
     * the shortest come first. It is NULL if the method is not for such lengths. */
    int (*inner_lengths)(int64_t n, bool has_half_spectrum, int64_t limit, int most,
                         int64_t *lengths);
    int extra_exchanges; /* what it costs beyond its two transforms, in exchanges of each point */
} method;

/* The two that other code knows by name. */
enum { METHOD_BUTTERFLY, METHOD_REAL };

/* It ends with NULL. */
extern const method *const methods[];

static inline const method *method_of(const factor *entry) {
    return methods[entry->method];
}

/* The place in `methods` of the one that the planner spreads over passes. */
int spanning_method(void);

/* How many stages the sibling factors from `first` up to `end` take. */
int count_stages(const schedule *plan, int first, int end);
/* Writes their stages, with the twiddles between them. */
void write_siblings(stage_writer *writer, int first, int end, int64_t others);

/* For a method that is a convolution: inner factors forward, a product with a spectrum, and the
 * same factors in reverse. */
fftgen_status check_convolution(const schedule *plan, int index);
int count_convolution(int inner);
void write_convolution(stage_writer *writer, int index, int64_t others);

/* The floating-point operations in a butterfly. */
double butterfly_operations(int radix);

#endif
