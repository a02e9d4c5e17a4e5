/* The problem as a Lua table, in the form that templates/meta/problem.lua declares. */
#include "gen/lua/script.h"
#include "gen/support/fields.h"

const char *const script_side_names[] = {
    [SIDE_INPUT] = "input", [SIDE_OUTPUT] = "output", [SIDE_MIDDLE] = "middle"};

static void push_window(lua_State *lua, axis_window window) {
    lua_newtable(lua);
    set_integer(lua, "start", window.start);
    set_integer(lua, "head", window.head);
    set_integer(lua, "tail", window.tail);
    set_integer(lua, "length", window.length);
    set_integer(lua, "shift", window.shift);
}

static void set_side(lua_State *lua, const script *self, const problem_side *side) {
    const problem *task = self->where->task;
    /* Every round of launches must start on a pair, if the first does. */
    int64_t step = side->batch_stride[0];
    lua_newtable(lua);
    set_string(lua, "name", side == &task->in ? "in" : "out");
    set_string(lua, "type", scalar_name(side->type));
    set_boolean(lua, "is_complex", side->is_complex);
    set_boolean(lua, "aligned", self->aligned && step != PROBLEM_LATE && step % 2 == 0);
    set_boolean(lua, "has_strides", side->has_strides);
    set_numbers(lua, "strides", side->stride, task->rank);
    set_numbers(lua, "batch_strides", side->batch_stride, task->batch_rank);
    lua_newtable(lua);
    for (int dim = 0; dim < task->batch_rank + task->rank; dim++) {
        char name[PROBLEM_NAME_BYTES];
        problem_stride_name(task, side, dim, name);
        lua_pushstring(lua, name);
        append(lua);
    }
    lua_setfield(lua, -2, "stride_names");
    lua_newtable(lua);
    for (int axis = 0; axis < task->rank; axis++) {
        push_window(
            lua, self->where->axes.axis[axis].stored[side == &task->in ? SIDE_INPUT : SIDE_OUTPUT]);
        append(lua);
    }
    lua_setfield(lua, -2, "windows");
    lua_newtable(lua);
    for (int axis = 0; axis < task->rank; axis++) {
        lua_newtable(lua);
        set_integer(lua, "size", side->blocks[axis].size);
        set_integer(lua, "stride", side->blocks[axis].stride);
        append(lua);
    }
    lua_setfield(lua, -2, "blocks");
    int64_t stored[PROBLEM_DIMS];
    for (int axis = 0; axis < task->rank; axis++)
        stored[axis] = problem_stored(side, axis);
    set_numbers(lua, "stored", stored, task->rank);
    set_boolean(lua, "is_signal", problem_is_signal(task, side));
    set_boolean(lua, "lacks_last_batch", problem_lacks_last_batch(task, side));
    set_string(lua, "functions", side->functions);
    lua_setfield(lua, -2, side == &task->in ? "input" : "output");
}

static void set_axes(lua_State *lua, const problem_axes *axes) {
    static const char *const forms[] = {[FORM_COMPLEX] = "complex",
                                        [FORM_TO_SPECTRUM] = "to_spectrum",
                                        [FORM_FROM_SPECTRUM] = "from_spectrum"};
    lua_newtable(lua);
    for (const axis_spec *each = axes->axis; each < axes->axis + axes->task->rank; each++) {
        lua_newtable(lua);
        set_string(lua, "form", forms[each->form]);
        set_integer(lua, "length", each->length);
        set_integer(lua, "hop", each->hop);
        set_integer(lua, "segments", each->segments);
        lua_newtable(lua);
        for (axis_side side = SIDE_INPUT; side <= SIDE_MIDDLE; side++) {
            push_window(lua, each->windows[side]);
            lua_setfield(lua, -2, script_side_names[side]);
        }
        lua_setfield(lua, -2, "windows");
        append(lua);
    }
    lua_setfield(lua, -2, "axes");
    set_numbers(lua, "shape", axes->task->shape, axes->task->rank);
}

static void set_trigonometric(lua_State *lua, const problem *task) {
    lua_newtable(lua);
    for (int axis = 0; axis < task->rank; axis++) {
        problem_kind kind = computed_kind(task, axis);
        lua_newtable(lua);
        if (kind != KIND_DHT)
            set_integer(lua, "type", (int)(kind - KIND_DCT1) % 4 + 1);
        set_boolean(lua, "is_sine", kind >= KIND_DST1 && kind <= KIND_DST4);
        set_boolean(lua, "is_orthogonal", task->norm == NORM_ORTHO);
        append(lua);
    }
    lua_setfield(lua, -2, "trigonometric");
}

static void set_filter(lua_State *lua, const problem *task) {
    int64_t firsts[PROBLEM_DIMS];
    for (int axis = 0; axis < task->rank; axis++)
        firsts[axis] = problem_mode_start(task, axis) - (task->filter.shape[axis] - 1);
    lua_newtable(lua);
    set_numbers(lua, "firsts", firsts, task->rank);
    set_integer(lua, "channels", task->filter.channels);
    set_boolean(lua, "is_circular", task->filter.mode == MODE_CIRCULAR);
    set_boolean(lua, "is_correlation", task->kind == KIND_CORR);
    lua_setfield(lua, -2, "filter");
}

static void set_frames(lua_State *lua, const problem_frames *frames) {
    lua_newtable(lua);
    push_number(lua, frames->signal);
    lua_setfield(lua, -2, "signal");
    set_integer(lua, "longest_signal", INT64_C(1) << PROBLEM_SIGNAL_BITS);
    set_integer(lua, "hop", frames->hop);
    set_integer(lua, "lead", frames->lead);
    set_string(lua, "padding", problem_padding_name(frames->padding));
    lua_setfield(lua, -2, "frames");
}

void script_push_problem(lua_State *lua) {
    const script *self = script_of(lua);
    const problem *task = self->where->task;
    bool is_trigonometric = problem_is_trigonometric(task);
    bool is_convolution = problem_is_convolution(task);
    int64_t batch[PROBLEM_DIMS];
    for (int dim = 0; dim < task->batch_rank; dim++)
        batch[dim] = task->batch[dim] ? task->batch[dim] : 1;
    lua_newtable(lua);
    set_string(lua, "kind", problem_kind_name(task));
    set_string(lua, "arithmetic", scalar_name(problem_arithmetic(task)));
    set_axes(lua, &self->where->axes);
    set_numbers(lua, "batch", batch, task->batch_rank);
    set_boolean(lua, "inverse", task->inverse && !is_trigonometric);
    set_boolean(lua, "planar", task->planar);
    set_boolean(lua, "in_place", task->in_place);
    set_boolean(lua, "yields_real",
                is_trigonometric || real_axis_trails(task) ||
                    (is_convolution && real_axis_leads(task)));
    set_boolean(lua, "wraps", task->wraps);
    set_boolean(lua, "overlaps", problem_overlaps(task));
    if (task->sum != SUM_NONE)
        set_string(lua, "sum", problem_sum_name(task->sum));
    if (is_trigonometric)
        set_trigonometric(lua, task);
    if (is_convolution)
        set_filter(lua, task);
    if (task->frames.hop)
        set_frames(lua, &task->frames);
    set_side(lua, self, &task->in);
    set_side(lua, self, &task->out);
}
