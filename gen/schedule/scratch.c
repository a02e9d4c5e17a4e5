/* The scratch: the array between passes. The first pass writes it, and each later one works on it
 * in place. It lies in the caller's own array wherever that can hold it, and otherwise in the
 * workspace. */
#include "gen/schedule/expansion.h"

#include "format/support/numbers.h"

/* The elements that a digit takes in the scratch. A halved digit of length m has the extent m/2 +
 * 1, which spoils the alignment of rows. A convolution crosses its scratch four times, so there it
 * is padded to whole sectors, or to whole cache lines if that costs little. */
static int64_t room_for(const expansion *self, int digit) {
    const factor *entry = &self->plan->factors[digit];
    const axis_plan *axis = &self->axis[entry->axis];
    if (!axis->is_halved || digit != axis->real_factor)
        return entry->length;
    int64_t extent = entry->length / 2 + 1;
    if (!problem_is_convolution(self->axes->task) || extent <= 16)
        return extent;
    return round_up(extent, extent > 64 ? 16 : 4);
}

/* Gives each digit of an axis its slot, the first the least significant, as in the spectrum.
 * Returns the extent of the axis. */
static int64_t assign_slots(expansion *self, int axis) {
    int64_t *slots = self->scratch.slots;
    int64_t extent = 1;
    int first;
    int end;
    schedule_axis(self->plan, axis, &first, &end);
    for (int top = first; top < end; top = factor_end(self->plan, top)) {
        for (int digit = top; digit < factor_end(self->plan, top); digit++)
            slots[digit] = extent;
        if (!self->spans[top]) {
            extent *= room_for(self, top);
            continue;
        }
        for (int digit = factor_end(self->plan, top) - 1; digit > top; digit--) {
            slots[digit] = extent;
            extent *= room_for(self, digit);
        }
    }
    return self->axis[axis].is_compact ? self->axes->axis[axis].length / 2 + 1 : extent;
}

/* Whether the scratch keeps an axis's mirrored frequencies where they are computed. */
static bool stays_folded(const expansion *self, int axis) {
    return self->axis[axis].is_folded && !self->axis[axis].is_compact;
}

/* An axis that one pass transforms lies in natural order before and after. So can one that a
 * cluster transforms, which is worth it where that saves the workspace. */
bool axis_is_reordered(const expansion *self, int axis) {
    const problem *task = self->axes->task;
    const axis_plan *each = &self->axis[axis];
    int first;
    int end;
    schedule_axis(self->plan, axis, &first, &end);
    bool is_plain = task->kind <= KIND_C2R && !each->is_folded;
    for (int top = first; top < end; top = factor_end(self->plan, top))
        is_plain = is_plain && !self->spans[top];
    return each->is_split && (each->leaves_chip || !is_plain || !problem_is_frugal(task));
}

/* Between the axes of a cosine transform the array is real; `under_way` is one that is not yet
 * done, or -1. */
static scratch_region region_of(const expansion *self, const int64_t *extents, int under_way) {
    const problem *task = self->axes->task;
    bool is_cosine = problem_is_trigonometric(task);
    scratch_region region = {.is_complex = !is_cosine || under_way >= 0, .volume = 1};
    for (int axis = 0; axis < task->rank; axis++) {
        bool holds_samples = is_cosine && axis != under_way;
        region.is_slotted[axis] =
            !holds_samples && (axis_is_reordered(self, axis) || stays_folded(self, axis));
        region.extents[axis] = holds_samples ? task->shape[axis] : extents[axis];
        region.volume *= region.extents[axis];
    }
    return region;
}

/* Whether each real row starts where its spectrum does, and lies within it. */
static bool rows_coincide(const problem *task) {
    int last = task->rank - 1;
    for (int axis = 0; axis < last; axis++) {
        if (task->in.stride[axis] * problem_element_bytes(task, &task->in) !=
            task->out.stride[axis] * problem_element_bytes(task, &task->out))
            return false;
    }
    return task->in.stride[last] == 1 && task->out.stride[last] == 1 && task->shape[last] > 1;
}

/* In place, the first pass may write only where it has itself just read. */
static bool sides_coincide(const expansion *self) {
    const problem *task = self->axes->task;
    bool is_real = task->kind == KIND_R2C || task->kind == KIND_C2R;
    for (int axis = 0; axis < task->rank; axis++) {
        const axis_spec *spec = &self->axes->axis[axis];
        int64_t stride = task->in.stride[axis];
        if (axis_is_reordered(self, axis) || !window_is_plain(spec->stored[SIDE_INPUT]) ||
            !window_is_plain(spec->stored[SIDE_OUTPUT]) || stride == PROBLEM_LATE ||
            task->out.stride[axis] == PROBLEM_LATE ||
            !(is_real || stride == task->out.stride[axis]))
            return false;
    }
    if (task->in.type != task->out.type)
        return false;
    if (!is_real)
        return task->in.is_complex == task->out.is_complex;
    return !task->planar && rows_coincide(task);
}

/* Whether the scratch's layout of an axis is that of one side of the problem. */
static bool axis_fits(const expansion *self, const scratch_region *region, int axis,
                      axis_side side) {
    const problem *task = self->axes->task;
    const axis_spec *spec = &self->axes->axis[axis];
    bool has_mirrors = stays_folded(self, axis) && !problem_is_trigonometric(task);
    if (has_mirrors || !window_is_plain(spec->stored[side]) ||
        region->extents[axis] != spec->stored[side].length)
        return false;
    /* A convolution's last pass works in place, so each result must belong where the scratch holds
     * it. That is not so on a split axis, which is not in natural order. */
    return !problem_is_convolution(task) ||
           (problem_period_suffices(task, axis) && window_is_plain(spec->windows[SIDE_OUTPUT]) &&
            !self->axis[axis].is_split);
}

static bool side_fits(const expansion *self, const scratch_region *region, axis_side side) {
    const problem *task = self->axes->task;
    const problem_side *array = side == SIDE_INPUT ? &task->in : &task->out;
    bool fits = array->is_complex == region->is_complex && array->type == problem_arithmetic(task);
    for (int axis = 0; fits && axis < task->rank; axis++)
        fits = axis_fits(self, region, axis, side) &&
               !(side == SIDE_INPUT && axis_is_reordered(self, axis));
    return fits;
}

/* c2r's output is too small for its spectrum. */
static scratch_home find_home(const expansion *self, const scratch_region *region) {
    const problem *task = self->axes->task;
    if (task->in_place && !sides_coincide(self))
        return HOME_WORKSPACE;
    if (task->kind != KIND_C2R && task->sum == SUM_NONE && side_fits(self, region, SIDE_OUTPUT))
        return HOME_OUTPUT;
    bool is_free = self->axes->may_write_input && task->kind <= KIND_C2R;
    return is_free && side_fits(self, region, SIDE_INPUT) ? HOME_INPUT : HOME_WORKSPACE;
}

static int region_before(const expansion *self, const pass_spec *pass) {
    const problem *task = self->axes->task;
    for (int axis = 0; problem_is_trigonometric(task) && axis < task->rank; axis++) {
        if (pass->before[axis] == SIDE_UNDER_WAY)
            return 1 + axis;
    }
    return 0;
}

/* Within a cluster the data stays on chip, so only the other passes' regions need memory. */
static void place_regions(expansion *self) {
    scratch_spec *scratch = &self->scratch;
    bool is_placed[1 + PROBLEM_DIMS] = {false};
    scratch->volume = scratch->regions[0].volume;
    scratch->workspace_points = 0;
    for (int index = 1; index < self->pass_count; index++) {
        pass_spec *pass = &self->passes[index];
        pass->region = region_before(self, pass);
        scratch_region *region = &scratch->regions[pass->region];
        scratch->volume = greatest(scratch->volume, region->volume);
        if (region->home != HOME_WORKSPACE || is_placed[pass->region] || pass->join == JOIN_CLUSTER)
            continue;
        is_placed[pass->region] = true;
        region->offset = scratch->workspace_points;
        scratch->workspace_points += divide_up(region->volume, region->is_complex ? 1 : 2);
    }
}

/* Each group has a counter for each join. The kernels use the same counters one after another. */
static int64_t count_counters(const expansion *self) {
    int64_t most = 0;
    for (const kernel_spec *kernel = self->kernels; kernel < self->kernels + self->kernel_count;
         kernel++) {
        if (kernel->join == JOIN_L2)
            most = greatest(most, kernel->groups * (kernel->pass_count - 1));
    }
    return most;
}

void expand_scratch(expansion *self) {
    scratch_spec *scratch = &self->scratch;
    int rank = self->axes->task->rank;
    int64_t extents[PROBLEM_DIMS] = {0};
    for (int axis = 0; axis < rank; axis++)
        extents[axis] = assign_slots(self, axis);
    scratch->regions[0] = region_of(self, extents, -1);
    scratch->regions[0].home = find_home(self, &scratch->regions[0]);
    for (int axis = 0; problem_is_trigonometric(self->axes->task) && axis < rank; axis++)
        scratch->regions[1 + axis] = region_of(self, extents, axis);
    place_regions(self);
    scratch->counters = count_counters(self);
}
