/* The passes along one axis. A length that fits in a tile takes one. A longer one takes several,
 * by Stockham's algorithm, and one with a large prime factor is Bluestein's convolution. */
#include "gen/general/axis.h"

#include "format/support/numbers.h"
#include "gen/general/lengths.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SECTOR_BYTES 32 /* the least that is worth taking from memory in one place */

static int point_bytes(const route *self) {
    return 2 * scalar_bytes(problem_arithmetic(self->task));
}

/* Whether lines lie closer to each other than their own points do. */
static bool has_strided_lines(const axis_transform *transform, const strided_array *array) {
    for (int dim = 0; dim < transform->shape.count; dim++) {
        int64_t stride = llabs(array->strides[dim]);
        bool moves = dim == 0 || transform->shape.extents[dim] > 1;
        if (dim != transform->dim && moves && stride > 0 &&
            stride < llabs(array->strides[transform->dim]))
            return true;
    }
    return false;
}

/* The most points of a pass whose tile must hold a sector's worth of lines. */
static int most_strided_points(const route *self) {
    int lines = SECTOR_BYTES / point_bytes(self);
    return (int)greatest(self->tile_points / lines, least(self->tile_points, self->radices[0]));
}

bool axis_fits_one_pass(const route *self, const axis_transform *transform, int64_t points) {
    bool is_strided = has_strided_lines(transform, &transform->from.array) ||
                      has_strided_lines(transform, &transform->to.array);
    radix_list radices;
    return points <= (is_strided ? most_strided_points(self) : self->tile_points) &&
           choose_radices(self->radices, (int)points, &radices);
}

static bool is_whole(const treatment *how, int64_t length) {
    return !how->is_real && !how->is_folded && !how->is_mirrored && how->first == 0 &&
           how->stored == length && how->length == length;
}

axis_end axis_whole_end(const strided_array *array, int64_t length) {
    return (axis_end){*array, {.length = length, .stored = length, .factors = NO_TABLE}};
}

static pass_side side_of(const axis_transform *transform, const axis_end *end, int64_t weight,
                         int64_t step) {
    return (pass_side){.where = end->array.where,
                       .how = end->how,
                       .stride = end->array.strides[transform->dim],
                       .weight = end->how.has_pairs ? 2 * weight : weight,
                       .step = end->how.has_pairs ? 2 * step : step,
                       .is_plain =
                           is_whole(&end->how, transform->length) && end->how.factors == NO_TABLE};
}

void axis_add_other_dims(const axis_transform *transform, const axis_end *from, const axis_end *to,
                         pass_step *pass) {
    for (int dim = 0; dim < transform->shape.count; dim++) {
        if (dim != transform->dim)
            pass->dims[pass->dim_count++] =
                (line_dim){transform->shape.extents[dim],
                           {from->array.strides[dim], to->array.strides[dim]},
                           .is_counted = dim == 0};
    }
}

/* Adds the pass of `points` that follows passes of `earlier` points in all. With K the frequency
 * that those have made, and T the time index that later ones will take, its input has the index
 * (j * later + T) * earlier + K, and its output (T * points + k) * earlier + K. */
static fftgen_status add_pass(route *self, const axis_transform *transform, const axis_end *from,
                              const axis_end *to, int64_t earlier, int points) {
    int64_t later = transform->length / earlier / points;
    bool is_first = earlier == 1;
    pass_step pass = {.points = points,
                      .earlier = earlier,
                      .sides = {side_of(transform, from, later * earlier > 1, later * earlier),
                                side_of(transform, to, is_first ? 0 : 1, earlier)},
                      .norm = later == 1 ? transform->norm : 1,
                      .scales = later == 1 && transform->scales};
    axis_add_other_dims(transform, from, to, &pass);
    int64_t in = pass.sides[0].stride;
    int64_t out = pass.sides[1].stride;
    if (later > 1)
        pass.dims[pass.dim_count++] =
            (line_dim){later, {in * earlier, out * earlier * points}, .is_position = is_first};
    if (!is_first)
        pass.dims[pass.dim_count++] = (line_dim){earlier, {in, out}, .is_position = true};
    return route_add(self, (route_step){.role = GENERAL_PASS, .pass = pass});
}

/* A NULL name is for a table that only the set-up uses. */
static fftgen_status add_table(route *self, int64_t points, const char *name, int *table) {
    if (self->table_count == ROUTE_TABLES)
        return error_set(FFTGEN_UNSUPPORTED, "it needs over %d tables", ROUTE_TABLES);
    filled_table *added = &self->tables[self->table_count];
    if (name)
        snprintf(added->name, sizeof added->name, "%s", name);
    else
        snprintf(added->name, sizeof added->name, "general_setup%d_%" PRId64, self->table_count,
                 points * point_bytes(self));
    added->points = points;
    *table = self->table_count++;
    return FFTGEN_OK;
}

fftgen_status axis_borrow_lines(route *self, const axis_transform *transform, int64_t length,
                                axis_end *borrowed) {
    strided_array array = transform->from.array;
    route_shape shape = transform->shape;
    shape.extents[transform->dim] = length;
    if (self->is_in_setup)
        TRY(add_table(self, length, NULL, &array.where.table));
    else
        TRY(route_borrow(self, &shape, &transform->from.array, &array));
    *borrowed = axis_whole_end(&array, length);
    return FFTGEN_OK;
}

/* The last pass leaves each point where it found it, so it may work in place on the output. The
 * others go to and fro between two arrays. */
static fftgen_status add_passes(route *self, const axis_transform *transform) {
    int points[MOST_PASSES];
    int count = split_length(self->radices, transform->length, most_strided_points(self), points);
    if (count == 0)
        return error_set(FFTGEN_UNSUPPORTED, "a block has room for only %d points",
                         self->tile_points);
    const axis_end *to = &transform->to;
    bool uses_output = is_whole(&to->how, transform->length) &&
                       !route_shares_memory(self, transform->from.array.where, to->array.where);
    axis_end between[2] = {axis_whole_end(&to->array, transform->length)};
    if (!uses_output)
        TRY(axis_borrow_lines(self, transform, transform->length, &between[0]));
    if (count > 2)
        TRY(axis_borrow_lines(self, transform, transform->length, &between[1]));
    const axis_end *from = &transform->from;
    int64_t earlier = 1;
    for (int i = 0; i < count; i++) {
        const axis_end *next = i == count - 1 ? to : &between[(count - i) % 2];
        TRY(add_pass(self, transform, from, next, earlier, points[i]));
        earlier *= points[i];
        from = next;
    }
    return FFTGEN_OK;
}

static fftgen_status route_smooth(route *self, const axis_transform *transform) {
    if (axis_fits_one_pass(self, transform, transform->length))
        return add_pass(self, transform, &transform->from, &transform->to, 1,
                        (int)transform->length);
    int64_t in_use = self->workspace_in_use;
    TRY(add_passes(self, transform));
    self->workspace_in_use = in_use;
    return FFTGEN_OK;
}

static bool find_table(const route *self, const char *name, int *table) {
    for (*table = 0; *table < self->table_count; ++*table) {
        if (strcmp(self->tables[*table].name, name) == 0)
            return true;
    }
    return false;
}

static fftgen_status fill_chirp(route *self, chirp_step chirp, const char *name, int *table) {
    TRY(add_table(self, chirp.period, name, table));
    chirp.table = *table;
    return route_add(self, (route_step){.role = GENERAL_CHIRP, .chirp = chirp});
}

/* The spectrum of the chirp's conjugate, divided by its length. */
static fftgen_status fill_spectrum(route *self, chirp_step conjugate, const char *name,
                                   int *table) {
    strided_array source = {.where.kind = MEMORY_TABLE, .strides = {conjugate.period, 1}};
    strided_array sink = source;
    TRY(fill_chirp(self, conjugate, NULL, &source.where.table));
    TRY(add_table(self, conjugate.period, name, table));
    sink.where.table = *table;
    return route_smooth(self, &(axis_transform){.shape = {2, {1, 1}},
                                                .dim = 1,
                                                .length = conjugate.period,
                                                .from = axis_whole_end(&source, conjugate.period),
                                                .to = axis_whole_end(&sink, conjugate.period),
                                                .norm = 1 / (double)conjugate.period});
}

static fftgen_status fill_tables(route *self, int64_t length, int64_t period, int64_t outputs,
                                 int *chirp, int *spectrum) {
    char name[sizeof self->tables->name];
    const char *precision = scalar_name(problem_arithmetic(self->task));
    self->is_in_setup = true;
    snprintf(name, sizeof name, "general_chirp_%s_%" PRId64, precision, length);
    if (!find_table(self, name, chirp))
        TRY(fill_chirp(self, (chirp_step){0, length, length, length, false}, name, chirp));
    snprintf(name, sizeof name, "general_spectrum_%s_%" PRId64 "_%" PRId64 "_%" PRId64 "_%d",
             precision, length, period, outputs, self->tile_points);
    if (!find_table(self, name, spectrum))
        TRY(fill_spectrum(self, (chirp_step){0, length, period, outputs, true}, name, spectrum));
    self->is_in_setup = false;
    return FFTGEN_OK;
}

/* The points from the first of the axis up to the last that is stored. */
static int64_t count_reached(const treatment *how) {
    return divide_up(how->first + how->stored, how->has_pairs ? 2 : 1);
}

/* With the chirp c[j] = exp(-pi i j^2 / n), the result is c times the convolution of c x with the
 * conjugate of c. The convolution's way back is a forward transform between two conjugations. */
static fftgen_status route_bluestein(route *self, const axis_transform *transform) {
    int64_t length = transform->length;
    int64_t inputs = transform->from.how.is_mirrored ? length : count_reached(&transform->from.how);
    int64_t outputs = least(length, count_reached(&transform->to.how));
    /* The chirp is even, so the two ends of the longest convolution may share a point. */
    int64_t period = padded_length(least(inputs + outputs - 1, 2 * length - 2));
    if (period == 0)
        return error_set(FFTGEN_UNSUPPORTED, "the length %" PRId64 " needs a convolution of 2^31",
                         length);
    axis_transform there = *transform;
    axis_transform back = *transform;
    int chirp = NO_TABLE;
    int spectrum = NO_TABLE;
    int64_t in_use = self->workspace_in_use;
    TRY(fill_tables(self, length, period, outputs, &chirp, &spectrum));
    TRY(axis_borrow_lines(self, transform, period, &there.to));
    there.length = back.length = period;
    there.norm = 1;
    there.scales = false;
    there.from.how.factors = chirp;
    back.from = there.to;
    there.to.how.factors = spectrum;
    there.to.how.conjugates = true;
    back.to.how.factors = chirp;
    back.to.how.conjugates_factors = true;
    back.to.how.conjugates = !transform->to.how.conjugates;
    TRY(route_smooth(self, &there));
    TRY(route_smooth(self, &back));
    self->workspace_in_use = in_use;
    return FFTGEN_OK;
}

fftgen_status route_complex(route *self, const axis_transform *transform) {
    return has_large_prime(transform->length) ? route_bluestein(self, transform)
                                              : route_smooth(self, transform);
}
