/* How far an output lies from the reference, and how far it may. */
#include "check/reference.h"
#include "check/sums.h"
#include "format/support/numbers.h"
#include "runtime/parallel.h"

#include <math.h>
#include <stdlib.h>

/* How many times the allowed error lies between a value and the probes around it. */
#define PROBE_REACH 8

/* The length that an axis counts for in the bound. */
static int64_t bound_length(const problem *bound, int axis) {
    int64_t length = bound->shape[axis];
    problem_kind kind = problem_axis_kind(bound, axis);
    if (kind == KIND_DCT1 || kind == KIND_DST1)
        return 2 * (kind == KIND_DCT1 ? length - 1 : length + 1);
    return problem_is_convolution(bound) ? bound->filter.period[axis] : length;
}

static double transform_bound(const problem *bound) {
    double levels = 0;
    bool is_doubled = false;
    for (int axis = 0; axis < bound->rank; axis++) {
        levels += log2((double)bound_length(bound, axis));
        is_doubled = is_doubled || has_large_prime(bound_length(bound, axis));
    }
    return scalar_roundoff(problem_arithmetic(bound)) * (2 + 1.2 * sqrt(levels)) *
           (is_doubled ? 2 : 1) * (problem_is_convolution(bound) ? 2 : 1);
}

typedef struct {
    const problem *bound;
    void *const *planes;
    const expectation *expected;
    double allowed;      /* the relative error before the store functions */
    running_sum *totals; /* NULL unless the problem has a sum */
    reference_sums parts[PARALLEL_MOST];
} comparison;

static bool is_narrower_than_arithmetic(const problem *bound, scalar_type type) {
    return type != TYPE_F64 && type != problem_arithmetic(bound);
}

static void compare_scalar(scalar_type type, bool rounds, long double found, long double expected,
                           reference_sums *sums) {
    sums->signal += square(expected);
    if (rounds) {
        /* Saturating, or overflowing to infinity, is right for what the type cannot hold. */
        expected = scalar_clamp(type, expected);
        found = scalar_clamp(type, found);
        sums->rounding += square(scalar_round(type, expected) - expected);
    }
    sums->error += square(found - expected);
}

static void compare_part(void *context, int part, int64_t begin, int64_t end) {
    comparison *self = context;
    const problem *bound = self->bound;
    bool rounds = is_narrower_than_arithmetic(bound, bound->out.type);
    reference_sums sums = {0};
    cursor place;
    cursor_start(&place, bound, &bound->out, begin);
    for (int64_t element = begin; element < end; element++, cursor_next(&place)) {
        exact found = stored_read(bound, &bound->out, self->planes, place.offset);
        const exact *expected = &self->expected->values[place.logical];
        compare_scalar(bound->out.type, rounds, found.re, expected->re, &sums);
        if (bound->out.is_complex)
            compare_scalar(bound->out.type, rounds, found.im, expected->im, &sums);
    }
    self->parts[part] = sums;
}

static bool computes_complex(const problem *bound) {
    return problem_is_convolution(bound) ? bound->in.is_complex : bound->kind <= KIND_R2C;
}

/* After store functions
 *
 * These may magnify an error without limit, as decibels do near zero, so the output is judged by
 * the error before them that would explain it. Each point gets a tolerance: how far the functions
 * move when their argument moves by what the bound allows, plus their own rounding. The error is
 * then the bound times the root mean square of each point's miss over its tolerance. */

static outcome apply_store(const comparison *self, const functions_point *point, exact argument) {
    long double parts[2] = {argument.re, argument.im};
    long double rounding = 0;
    if (self->bound->out.functions[0])
        rounding = functions_apply(self->expected->with->functions, FUNCTIONS_STORE, point, parts);
    return (outcome){{parts[0], self->bound->out.is_complex ? parts[1] : 0},
                     rounding * scalar_roundoff(problem_arithmetic(self->bound))};
}

/* How far the functions move, at most, when their argument moves by `reach`. One probe lies at zero
 * if that is so near. */
static double movement(const comparison *self, const functions_point *point, exact argument,
                       exact value, double reach) {
    static const int directions[][2] = {{1, 0}, {-1, 0}, {0, 1}, {0, -1}};
    bool is_near_zero = square(argument.re) + square(argument.im) <= reach * reach;
    double farthest = 0;
    for (int i = is_near_zero ? -1 : 0; i < (computes_complex(self->bound) ? 4 : 2); i++) {
        exact probe = {0, 0};
        if (i >= 0)
            probe = (exact){argument.re + reach * directions[i][0],
                            argument.im + reach * directions[i][1]};
        exact moved = apply_store(self, point, probe).value;
        double distance = square(moved.re - value.re) + square(moved.im - value.im);
        farthest = isfinite(distance) ? fmax(farthest, distance) : INFINITY;
    }
    return sqrt(farthest);
}

/* The far probes reach well past the allowed error, so that a jump which rounding might cross is
 * between them. The near ones are for a function that makes all its movement at once, as a
 * logarithm does from zero. Errors are even over the points, except that a huge one has its own. */
static outcome expect_store(const comparison *self, const functions_point *point, exact argument) {
    argument.im = computes_complex(self->bound) ? argument.im : 0;
    double size = sqrt(square(argument.re) + square(argument.im));
    double near = self->allowed * fmax(sqrt(self->expected->power), size / 3);
    outcome expected = apply_store(self, point, argument);
    expected.tolerance +=
        fmax(movement(self, point, argument, expected.value, near),
             movement(self, point, argument, expected.value, PROBE_REACH * near) / PROBE_REACH);
    return expected;
}

/* The part of a miss that rounding to the stored type does not explain. */
static long double miss_of(const problem *bound, long double found, long double expected) {
    scalar_type type = bound->out.type;
    if (!is_narrower_than_arithmetic(bound, type))
        return found - expected;
    expected = scalar_clamp(type, expected);
    long double miss = fabsl(scalar_clamp(type, found) - expected) -
                       fabsl(scalar_round(type, expected) - expected);
    return miss / 2;
}

/* What the store functions should make of the element at a cursor. */
static outcome expect_at(const comparison *self, const problem *walked, const cursor *place) {
    functions_point point = {0};
    int64_t logical = place->logical;
    if (walked->out.functions[0])
        logical = reference_locate(self->expected->with, FUNCTIONS_STORE, walked, place, &point);
    return expect_store(self, &point, self->expected->values[logical]);
}

static void compare_stored_part(void *context, int part, int64_t begin, int64_t end) {
    comparison *self = context;
    const problem *bound = self->bound;
    reference_sums sums = {0};
    cursor place;
    cursor_start(&place, bound, &bound->out, begin);
    for (int64_t element = begin; element < end; element++, cursor_next(&place)) {
        outcome expected = self->totals ? sums_finish(bound, &self->totals[element])
                                        : expect_at(self, bound, &place);
        if (!isfinite(expected.tolerance)) {
            sums.undefined++;
            continue;
        }
        exact found = stored_read(bound, &bound->out, self->planes, place.offset);
        double miss = square(miss_of(bound, found.re, expected.value.re)) +
                      square(miss_of(bound, found.im, expected.value.im));
        sums.error += miss == 0 ? 0 : miss * square(self->allowed / expected.tolerance);
        sums.signal += 1;
    }
    self->parts[part] = sums;
}

/* A sum's terms are the output of the same problem with no sum. Each part has its own outer items.
 */
static void add_terms(void *context, int part, int64_t begin, int64_t end) {
    (void)part;
    comparison *self = context;
    problem unsummed = *self->bound;
    unsummed.sum = SUM_NONE;
    int64_t each = stored_count(&unsummed, &unsummed.out) / unsummed.batch[0];
    cursor place;
    cursor_start(&place, &unsummed, &unsummed.out, begin * each);
    for (int64_t term = begin * each; term < end * each; term++, cursor_next(&place))
        sums_add(self->bound, self->expected->with, term, expect_at(self, &unsummed, &place),
                 self->totals);
}

static bool judges_each_point(const problem *bound) {
    return bound->out.functions[0] || bound->sum != SUM_NONE;
}

/* Rounding errors spread evenly over a transform's outputs, so a part of them that happens to hold
 * only small ones is measured against the mean power of them all. Returns that part's share of
 * the mean power, or 0 if everything is stored. */
static double stored_share(const problem *bound) {
    if (computes_complex(bound) && !bound->out.is_complex)
        return 0.5;
    for (int d = 0; d < bound->rank; d++)
        if (problem_stored(&bound->out, d) < problem_length(bound, &bound->out, d))
            return 1;
    return problem_is_convolution(bound) ? 1 : 0;
}

void reference_sums_add(reference_sums *self, const reference_sums *more) {
    self->error += more->error;
    self->rounding += more->rounding;
    self->signal += more->signal;
    self->load += more->load;
    self->points += more->points;
    self->undefined += more->undefined;
}

fftgen_status reference_compare(const problem *bound, void *const out[2],
                                const expectation *expected, reference_sums *sums) {
    comparison self = {.bound = bound,
                       .planes = out,
                       .expected = expected,
                       .allowed = transform_bound(bound) + expected->load_error};
    bool is_by_point = judges_each_point(bound);
    int64_t count = stored_count(bound, &bound->out);
    if (bound->sum != SUM_NONE && count > 0) {
        self.totals = calloc((size_t)count, sizeof *self.totals);
        if (!self.totals)
            return error_no_memory();
        parallel_for(bound->batch[0], INT32_MAX, add_terms, &self);
    }
    parallel_for(count, is_by_point ? 16 : 1, is_by_point ? compare_stored_part : compare_part,
                 &self);
    free(self.totals);
    reference_sums these = {0};
    for (int part = 0; part < PARALLEL_MOST; part++)
        reference_sums_add(&these, &self.parts[part]);
    these.points = count - these.undefined;
    if (!is_by_point)
        these.signal = fmax(these.signal, (double)count * expected->power * stored_share(bound));
    these.load = these.signal * square(expected->load_error);
    reference_sums_add(sums, &these);
    return FFTGEN_OK;
}

double reference_error(const reference_sums *sums) {
    return sums->error == 0 ? 0 : sqrt(sums->error / sums->signal);
}

double reference_bound(const problem *bound, const reference_sums *sums) {
    double arithmetic = transform_bound(bound);
    if (sums->load > 0)
        arithmetic += sqrt(sums->load / sums->signal);
    if (judges_each_point(bound) || !is_narrower_than_arithmetic(bound, bound->out.type))
        return arithmetic;
    /* Rounding x + e lands within r + 2|e| of x, if rounding x lands within r. Integers and
     * subnormal numbers need that; other floating-point values are within their roundoff. */
    double rounding = sums->rounding == 0 ? 0 : sqrt(sums->rounding / sums->signal);
    return arithmetic + fmax(rounding + arithmetic, scalar_roundoff(bound->out.type));
}
