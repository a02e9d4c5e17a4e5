/* Gathers passes into kernels, and counts their lines, groups and blocks.
 *
 * The digits that a pass does not work along count its lines. Those that all the passes of a kernel
 * leave alone count its groups. */
#include "gen/schedule/expansion.h"

#include "format/support/numbers.h"

#include <math.h>

static bool works_along(const expansion *self, const pass_spec *pass, int axis) {
    const pass_digits *digits = &self->digits[pass->source];
    for (int i = digits->first_stage; i < digits->end_stage; i++) {
        if (self->plan->stage_axis[i] == axis)
            return true;
    }
    return false;
}

/* Whether the pass can leave out the lines that hold only padding along an axis that it does not
 * transform. It cannot if the kernel has only some of the axis's stages, or if the axis is folded,
 * since the lines are then not in the order of the axis's indices. */
static bool can_skip_padding(const expansion *self, const kernel_spec *kernel,
                             const pass_spec *pass, int axis) {
    const pass_spec *first = &self->passes[kernel->first_pass];
    const pass_spec *last = first + kernel->pass_count - 1;
    if (first->before[axis] == SIDE_UNDER_WAY || last->after[axis] == SIDE_UNDER_WAY ||
        pass->before[axis] == SIDE_UNDER_WAY || works_along(self, pass, axis))
        return false;
    bool has_mirrors = self->axis[axis].is_folded && !problem_is_trigonometric(self->axes->task);
    return !has_mirrors && !window_is_whole(self->axes->axis[axis].windows[pass->before[axis]]);
}

/* How many lines each digit counts in a pass: 1 if the pass works along it, or it is not there. */
static void count_lines(const expansion *self, const pass_spec *pass, int64_t counts[DIGITS]) {
    const pass_digits *digits = &self->digits[pass->source];
    for (int i = 0; i < self->plan->factor_count; i++) {
        int axis = self->plan->factors[i].axis;
        bool is_whole_axis = pass->skips_padding[axis] || digits->loaded.holds_samples[axis];
        counts[i] = is_whole_axis || digits->is_touched[i] ? 1 : digits->loaded.extent[i];
    }
    for (int axis = 0; axis < self->axes->task->rank; axis++) {
        counts[AXIS_DIGIT + axis] = 1;
        if (pass->skips_padding[axis]) {
            axis_window window = self->axes->axis[axis].windows[pass->before[axis]];
            counts[AXIS_DIGIT + axis] = window.head + window.tail;
        } else if (digits->loaded.holds_samples[axis] && !works_along(self, pass, axis)) {
            counts[AXIS_DIGIT + axis] = self->axes->task->shape[axis];
        }
    }
}

/* The digit after `digit` among those that the schedule has, or DIGITS. */
static int next_digit(const expansion *self, int digit) {
    digit = digit + 1 == self->plan->factor_count ? AXIS_DIGIT : digit + 1;
    return digit == AXIS_DIGIT + self->axes->task->rank ? DIGITS : digit;
}

static int64_t volume_of(const expansion *self, const int64_t counts[DIGITS]) {
    int64_t volume = 1;
    for (int digit = 0; digit < DIGITS; digit = next_digit(self, digit))
        volume *= counts[digit];
    return volume;
}

/* A group takes the largest divisor of the digit's extent that `limit` still has room for. */
static void widen_along(kernel_spec *kernel, int digit, int64_t extent, int limit) {
    int count = (int)least(limit / kernel->width, extent);
    while (count > 1 && extent % count != 0)
        count--;
    if (count > 1) {
        kernel->widened[kernel->widened_count++] = (widening){digit, count};
        kernel->width *= count;
    }
}

/* Whether the kernel finds the axis in the time domain, where the digit of its last factor has the
 * smallest stride. In the frequency domain and between passes, that of its first factor has. */
static bool lies_in_time(const expansion *self, const kernel_spec *kernel, int axis) {
    const problem *task = self->axes->task;
    axis_side side = self->passes[kernel->first_pass].before[axis];
    if (side == SIDE_UNDER_WAY || (axis_is_reordered(self, axis) && kernel->first_pass > 0))
        return false;
    if (problem_is_convolution(task))
        return side != SIDE_MIDDLE;
    return (side == SIDE_OUTPUT) == (self->axes->axis[axis].form == FORM_FROM_SPECTRUM);
}

/* Passes that work along strided digits alone would touch memory one element at a time. So `width`
 * moves the shared digits that are closest in memory into the group. */
static void widen(const expansion *self, kernel_spec *kernel, const int64_t shared[DIGITS]) {
    const schedule *plan = self->plan;
    int limit = plan->passes[kernel->options].option[OPTION_WIDTH];
    for (int axis = self->axes->task->rank - 1; limit > 1 && axis >= 0; axis--) {
        if (self->passes[kernel->first_pass].skips_padding[axis])
            continue;
        widen_along(kernel, AXIS_DIGIT + axis, shared[AXIS_DIGIT + axis], limit);
        int tops[SCHEDULE_FACTORS];
        int count = 0;
        int first;
        int end;
        schedule_axis(plan, axis, &first, &end);
        for (int i = first; i < end; i = factor_end(plan, i))
            tops[count++] = i;
        for (int place = 0; place < count; place++) {
            int top = tops[lies_in_time(self, kernel, axis) ? count - 1 - place : place];
            for (int digit = factor_end(plan, top) - 1; digit >= top; digit--)
                widen_along(kernel, digit, shared[digit], limit);
        }
    }
}

static void count_groups(expansion *self, kernel_spec *kernel) {
    pass_spec *passes = &self->passes[kernel->first_pass];
    int64_t shared[DIGITS] = {0};
    int64_t counts[DIGITS] = {0};
    for (int index = 0; index < kernel->pass_count; index++) {
        for (int axis = 0; axis < self->axes->task->rank; axis++)
            passes[index].skips_padding[axis] =
                can_skip_padding(self, kernel, &passes[index], axis);
        count_lines(self, &passes[index], counts);
        passes[index].lines = volume_of(self, counts);
        for (int digit = 0; digit < DIGITS; digit = next_digit(self, digit))
            shared[digit] = index == 0 ? counts[digit] : least(shared[digit], counts[digit]);
    }
    if (kernel->pass_count > 1)
        widen(self, kernel, shared);
    kernel->groups = volume_of(self, shared) / kernel->width;
    for (int index = 0; index < kernel->pass_count; index++)
        passes[index].group_lines = passes[index].lines / kernel->groups;
}

void expand_kernels(expansion *self) {
    self->kernel_count = 0;
    self->own_kernels = 0;
    for (int index = 0; index < self->pass_count; index++) {
        const pass_spec *pass = &self->passes[index];
        if (pass->join == JOIN_LAUNCH) {
            kernel_spec *kernel = &self->kernels[self->kernel_count++];
            *kernel = (kernel_spec){.first_pass = index, .mirror = -1, .width = 1};
            int end;
            schedule_kernel(self->plan, pass->source, &kernel->options, &end);
            if (!pass->is_returning)
                self->own_kernels++;
        }
        self->kernels[self->kernel_count - 1].pass_count++;
        self->kernels[self->kernel_count - 1].join = pass->join;
    }
    for (int index = 0; index < self->kernel_count; index++)
        count_groups(self, &self->kernels[index]);
    for (int index = self->own_kernels; index < self->kernel_count; index++)
        self->kernels[self->kernel_count - 1 - index].mirror = index;
}

/* The most slices into which every pass's tiles divide almost evenly: rounding up may add at most a
 * sixteenth to a pass's blocks. */
static int64_t count_slices(const int64_t *tiles, int passes) {
    int64_t slices = tiles[0];
    for (int index = 1; index < passes; index++)
        slices = least(slices, tiles[index]);
    int64_t tried;
    do {
        tried = slices;
        /* Fewer slices are no smaller, so none of the numbers that this skips could do. */
        for (int index = 0; index < passes; index++) {
            int64_t share = divide_up(tiles[index], slices);
            slices = least(slices, (tiles[index] + tiles[index] / 16) / share);
        }
    } while (slices != tried);
    return slices;
}

void grid_of(const expansion *self, const kernel_spec *kernel, kernel_grid *grid) {
    /* At least 2: CUDA treats a size of 1 as no cluster, and then a block cannot send. */
    grid->cluster = kernel->join == JOIN_CLUSTER ? 2 : 1;
    grid->slices = grid->round = grid->trail = 0;
    for (int index = 0; index < kernel->pass_count; index++) {
        grid->tiles[index] = divide_up(self->passes[kernel->first_pass + index].group_lines,
                                       kernel_option(self, kernel, index, OPTION_LINES));
        grid->shares[index] = 0;
        if (kernel->join == JOIN_CLUSTER)
            grid->cluster = greatest(grid->cluster, grid->tiles[index]);
    }
    if (kernel->join != JOIN_L2)
        return;
    grid->slices = count_slices(grid->tiles, kernel->pass_count);
    for (int index = 0; index < kernel->pass_count; index++) {
        grid->shares[index] = divide_up(grid->tiles[index], grid->slices);
        grid->round += grid->shares[index];
    }
    int lag = kernel_option(self, kernel, 0, OPTION_LAG);
    grid->trail = grid->slices - 1 + divide_up(lag, greatest(grid->round, 1));
}

double grid_blocks(const expansion *self, const kernel_spec *kernel, const kernel_grid *grid,
                   double transforms) {
    double groups = runs_for(self, kernel, transforms) * (double)kernel->groups;
    if (kernel->join == JOIN_CLUSTER)
        return groups * (double)grid->cluster;
    if (kernel->join == JOIN_LAUNCH)
        return ceil(groups / kernel_option(self, kernel, 0, OPTION_LINES));
    double rounds = groups * (double)grid->slices + (double)grid->trail * (kernel->pass_count - 1);
    return rounds * (double)grid->round;
}
