/* Cutting a problem into passes: a bounded search that tries the most even cuts first. */
#include "gen/planner/partition.h"

#include "format/support/numbers.h"
#include "gen/support/elementary.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define BRANCHES 6
#define MOST_STEPS 4000
#define LOG_OF_32 3.4657359027997265
#define COLUMN_BYTES 64 /* the narrowest tile that reads a strided axis well */

factoring_limits limits_of(const setting *where) {
    const fftgen_profile *device = &where->device;
    int64_t by_shared =
        exchange_turns(where->smallest_exchange) * device->shared_bytes / where->point_bytes;
    /* A tile lies in registers, and needs over a third of them for other things. */
    int64_t by_registers = (int64_t)device->unit_registers * 4 * 5 / 8 / where->point_bytes;
    int64_t by_threads = (int64_t)device->threads * LARGEST_RADIX;
    int64_t capacity = least(least(by_shared, by_registers), by_threads);
    return (factoring_limits){greatest(capacity, LARGEST_RADIX),
                              device->is_gpu ? 512 / where->point_bytes : 16, 0};
}

typedef struct {
    const setting *where;
    const int64_t *padded;
    int axes[PROBLEM_DIMS]; /* in the order that they run */
    int axis_count;
    int passes;
    int64_t capacity;
    double cost_of_split; /* of each cut within an axis */
    int steps;
    partition work;
    partition_list *list;
} splitting;

static int64_t length_of(const splitting *self, int axis) {
    return self->padded[axis] ? self->padded[axis] : self->where->axes.axis[axis].length;
}

/* Stages cost time, and so does a tile so large that few blocks are resident. */
static double rough_cost_of(const splitting *self) {
    const partition *work = &self->work;
    double rough_cost = 0;
    double points = 1;
    for (int i = 0; i < work->piece_count; i++) {
        const piece *each = &work->pieces[i];
        double size = (double)least_points(each->length, each->is_real);
        points *= size;
        double log_size = elementary_log(size);
        rough_cost += ceil(log_size / LOG_OF_32 - 1e-9) + 0.01 * log_size * log_size;
        if (i + 1 < work->piece_count && each[1].axis == each->axis)
            rough_cost += self->cost_of_split;
        if (i + 1 < work->piece_count && each[1].pass == each->pass)
            continue;
        int first = i;
        while (first > 0 && work->pieces[first - 1].pass == each->pass)
            first--;
        const piece *lead = &work->pieces[first];
        bool is_innermost =
            lead->axis == self->where->task->rank - 1 || each->axis == self->where->task->rank - 1;
        bool is_rows =
            is_innermost &&
            (lead->length == length_of(self, lead->axis) ||
             (each->is_padded && (i + 1 == work->piece_count || each[1].axis != each->axis)));
        double bytes = points * (is_rows ? self->where->point_bytes : COLUMN_BYTES);
        rough_cost += 3 * bytes / ((double)self->capacity * self->where->point_bytes);
        points = 1;
    }
    return rough_cost;
}

static void keep(splitting *self) {
    partition_list *list = self->list;
    self->work.rough_cost = rough_cost_of(self);
    int place = list->count;
    while (place > 0 && list->items[place - 1].rough_cost > self->work.rough_cost)
        place--;
    if (place == MOST_PARTITIONS)
        return;
    list->count += list->count < MOST_PARTITIONS;
    memmove(&list->items[place + 1], &list->items[place],
            (size_t)(list->count - 1 - place) * sizeof(partition));
    list->items[place] = self->work;
}

/* How far the search has come. */
typedef struct {
    int place;         /* among the axes */
    int64_t remaining; /* of that axis's length */
    int pass;          /* the last that has a piece */
    int64_t held;      /* that pass's points; 0 if it can take no more */
    int returning;     /* passes that a convolution under way will need for its way back */
} position;

static void cut(splitting *self, position at);

static double later_volume(const splitting *self, int place) {
    double volume = 1;
    for (place++; place < self->axis_count; place++)
        volume *= (double)length_of(self, self->axes[place]);
    return volume;
}

static bool is_real_piece(const splitting *self, position at, int64_t length) {
    int axis = self->axes[at.place];
    const axis_spec *spec = &self->where->axes.axis[axis];
    return spec->form != FORM_COMPLEX && !self->padded[axis] &&
           at.remaining == (spec->form == FORM_TO_SPECTRUM ? spec->length : length);
}

/* A cosine transform's axis shares a pass only if it is whole. */
static bool needs_own_pass(const splitting *self, int axis, int64_t length) {
    return problem_is_trigonometric(self->where->task) && length < length_of(self, axis);
}

static void take(splitting *self, position at, int64_t length, bool shares) {
    int axis = self->axes[at.place];
    piece new = {.axis = axis, .length = length, .pass = at.pass + !shares};
    new.is_real = is_real_piece(self, at, length);
    new.is_padded = self->padded[axis] != 0;
    position next = {at.place, at.remaining / length, new.pass,
                     (shares ? at.held : 1) * least_points(length, new.is_real), at.returning};
    if (needs_own_pass(self, axis, length))
        next.held = 0;
    if (new.is_padded) {
        next.held = 0;
        next.returning = next.remaining > 1 ? at.returning + 1 : 0;
        next.pass += next.remaining > 1 ? 0 : at.returning;
    }
    self->work.pieces[self->work.piece_count++] = new;
    if (next.remaining == 1 && ++next.place < self->axis_count)
        next.remaining = length_of(self, self->axes[next.place]);
    cut(self, next);
    self->work.piece_count--;
}

/* Tries the divisors of what is left of the axis that come nearest to an even share. */
static void branch(splitting *self, position at, bool shares) {
    int64_t held = shares ? at.held : 1;
    bool is_padded = self->padded[self->axes[at.place]] != 0;
    int passes = self->passes - at.pass - !shares - at.returning;
    double volume = (double)(held * at.remaining) * later_volume(self, at.place);
    double even =
        elementary_pow(volume, 1.0 / (is_padded ? (passes + 1) / 2 : passes)) / (double)held;
    int64_t best[BRANCHES];
    double distances[BRANCHES];
    int count = 0;
    int64_t most =
        2 * self->capacity / held < at.remaining ? 2 * self->capacity / held : at.remaining;
    for (int64_t length = most; length >= (at.remaining > 1 ? 2 : 1); length--) {
        if (at.remaining % length || (passes == 1 && length < at.remaining) ||
            (shares && needs_own_pass(self, self->axes[at.place], length)) ||
            (is_padded && length == length_of(self, self->axes[at.place])) ||
            held * least_points(length, is_real_piece(self, at, length)) > self->capacity)
            continue;
        /* An axis left whole keeps its natural order, so that is always tried. */
        double distance = length == at.remaining ? -1 : fabs(elementary_log((double)length / even));
        int place = count;
        for (; place > 0 && distances[place - 1] > distance; place--) {
            if (place < BRANCHES) {
                best[place] = best[place - 1];
                distances[place] = distances[place - 1];
            }
        }
        if (place < BRANCHES) {
            best[place] = length;
            distances[place] = distance;
        }
        count += count < BRANCHES;
    }
    for (int i = 0; i < count; i++)
        take(self, at, best[i], shares);
}

static void cut(splitting *self, position at) {
    if (at.place == self->axis_count) {
        if (at.pass + 1 == self->passes)
            keep(self);
        return;
    }
    int axis = self->axes[at.place];
    int passes_left = self->passes - at.pass - 1 - at.returning;
    bool may_share = at.held > 0 && at.remaining == length_of(self, axis) && !self->padded[axis];
    double room = elementary_pow((double)self->capacity, passes_left) *
                  (may_share ? (double)self->capacity / (double)at.held : 1);
    double volume = (double)at.remaining * later_volume(self, at.place);
    if (passes_left < 0 || volume > 2 * room || self->steps++ > MOST_STEPS ||
        self->work.piece_count == PARTITION_PIECES)
        return;
    if (may_share)
        branch(self, at, true);
    if (passes_left > 0)
        branch(self, at, false);
}

/* The closest in memory first; but a real axis is first in r2c and last in c2r. */
static void order_axes(splitting *self) {
    const problem *task = self->where->task;
    double keys[PROBLEM_DIMS];
    for (int axis = task->rank - 1; axis >= 0; axis--) {
        if (self->where->axes.axis[axis].is_idle)
            continue;
        int64_t stride = (real_axis_trails(task) ? &task->out : &task->in)->stride[axis];
        double key = stride == PROBLEM_LATE || stride == 0 ? 1e18 : fabs((double)stride);
        key = (real_axis_leads(task) || real_axis_trails(task)) && axis == task->rank - 1 ? 0 : key;
        key = real_axis_trails(task) ? -key : key;
        int place = self->axis_count++;
        for (; place > 0 && keys[place - 1] > key; place--) {
            keys[place] = keys[place - 1];
            self->axes[place] = self->axes[place - 1];
        }
        keys[place] = key;
        self->axes[place] = axis;
    }
}

void split_into(const setting *where, const int64_t *padded, int passes, partition_list *list) {
    splitting self = {where, padded, .passes = passes, .capacity = limits_of(where).capacity,
                      .list = list};
    self.work.pass_count = passes;
    /* Such a cut takes the workspace, unless a cluster holds both its sides. */
    double item_bytes = where->side_bytes[SIDE_OUTPUT] / where->transforms;
    if (problem_is_frugal(where->task) && item_bytes > 0.9 * FRUGAL_WORKSPACE)
        self.cost_of_split = 10;
    list->count = 0;
    order_axes(&self);
    cut(&self, (position){.remaining = length_of(&self, self.axes[0]), .pass = -1});
}
