/* A problem's arrays and launch arguments, as formulas of what the problem leaves to the launch. */
#include "gen/manifest_planes.h"

#include <inttypes.h>

static void print_number(int64_t number, text *out) {
    text_printf(out, number < 0 ? "(0 - %" PRId64 ")" : "%" PRId64, number < 0 ? -number : number);
}

static void print_extent(const problem *task, const problem_side *side, int dim, text *out) {
    int64_t extent = problem_extent(task, side, dim);
    if (extent != PROBLEM_LATE)
        print_number(extent, out);
    else if (dim < task->batch_rank)
        text_printf(out, "batch%d", dim);
    else
        text_printf(out, "signal");
}

/* The bytes along `dim`. */
static void print_step(const problem *task, const problem_side *side, int dim, text *out) {
    char name[PROBLEM_NAME_BYTES];
    if (problem_stride(task, side, dim) != PROBLEM_LATE) {
        print_number(problem_stride(task, side, dim) * problem_element_bytes(task, side), out);
    } else if (side->has_strides) {
        problem_stride_name(task, side, dim, name);
        text_printf(out, "%d * %s", problem_element_bytes(task, side), name);
    } else {
        /* A dimension that the side lacks takes up no room. */
        int inner = problem_stride(task, side, dim + 1) == 0 ? dim + 2 : dim + 1;
        print_step(task, side, inner, out);
        text_printf(out, " * ");
        print_extent(task, side, inner, out);
    }
}

/* Where an item's bytes end, or with `direction` -1, where they begin. */
static json_t *item_bound(const problem *task, const problem_side *side, int direction) {
    text out = {0};
    int64_t known = direction > 0 ? problem_element_bytes(task, side) : 0;
    for (int dim = 1; dim < task->batch_rank + task->rank; dim++) {
        if (problem_stride(task, side, dim) == PROBLEM_LATE ||
            problem_extent(task, side, dim) == PROBLEM_LATE) {
            text_printf(&out, "%s(0, (", direction > 0 ? "max" : "min");
            print_extent(task, side, dim, &out);
            text_printf(&out, " - 1) * ");
            print_step(task, side, dim, &out);
            text_printf(&out, ") + ");
        } else {
            int64_t least = 0;
            int64_t most = 0;
            problem_reach(task, side, dim, &least, &most);
            known += (direction > 0 ? most : least) * problem_element_bytes(task, side);
        }
    }
    print_number(known, &out);
    return take_json_string(&out);
}

fftgen_status manifest_put_planes(json_t *planes, const problem *task) {
    static const char *const names[] = {"in", "in_imag", "out", "out_imag"};
    for (int i = 0; i < 4; i++) {
        const problem_side *side = i < 2 ? &task->in : &task->out;
        if (i % 2 >= problem_planes(task, side))
            continue;
        text step = {0};
        print_step(task, side, 0, &step);
        json_t *plane = json_pack("{si so so so}", "element", problem_element_bytes(task, side),
                                  "step", take_json_string(&step), "first",
                                  item_bound(task, side, -1), "end", item_bound(task, side, 1));
        if (json_object_set_new(planes, names[i], plane))
            return error_no_memory();
    }
    return FFTGEN_OK;
}

/* The two sides are cut into the same dimensions, but for one more on each axis that has blocks. */
static json_t *describe_dimensions(const problem *task, const problem_side *side) {
    json_t *list = json_array();
    int failures = 0;
    for (int dim = 1; dim < task->batch_rank + task->rank; dim++) {
        problem_step steps[2];
        int count = problem_steps(task, side, dim, steps);
        for (int i = 0; i < count; i++) {
            text stride = {0};
            text extent = {0};
            if (count == 1) {
                print_step(task, side, dim, &stride);
                print_extent(task, side, dim, &extent);
            } else {
                print_number(steps[i].stride * problem_element_bytes(task, side), &stride);
                print_number(steps[i].extent, &extent);
            }
            failures |= json_array_append_new(list, json_pack("{so so}", "stride",
                                                              take_json_string(&stride), "extent",
                                                              take_json_string(&extent)));
        }
    }
    if (!failures)
        return list;
    json_decref(list);
    return NULL;
}

/* In place, a stride that a launch leaves out follows the other side's, as in problem_bind: in
 * elements along the last axis, and in bytes along the others. */
static json_t *describe_stride(const problem *task, const problem_side *side, int dim) {
    char name[PROBLEM_NAME_BYTES];
    problem_stride_name(task, side, dim, name);
    if (!task->in_place)
        return json_pack("{ss}", "name", name);
    const problem_side *other = side == &task->in ? &task->out : &task->in;
    bool is_last = dim == task->batch_rank + task->rank - 1;
    text bytes = {0};
    print_step(task, other, dim, &bytes);
    return json_pack("{ss so si}", "name", name, "default", take_json_string(&bytes), "divisor",
                     problem_element_bytes(task, is_last ? other : side));
}

/* The count of frames follows from the signal's length, so it is not an argument. */
static fftgen_status put_late_extents(json_t *shape, const problem *task) {
    json_t *arguments = json_object_get(shape, "arguments");
    int frames_dim = task->frames.hop ? task->batch_rank - 1 : 0;
    for (int dim = 1; dim < task->batch_rank; dim++) {
        if (dim != frames_dim && task->batch[dim] == PROBLEM_LATE)
            TRY(push(arguments,
                     json_pack("{so si}", "name", json_sprintf("batch%d", dim), "least", 1)));
    }
    if (task->frames.signal != PROBLEM_LATE)
        return FFTGEN_OK;
    TRY(push(arguments, json_pack("{ss sI}", "name", "signal", "least",
                                  (json_int_t)problem_shortest_signal(task))));
    json_t *count =
        json_sprintf("1 + (signal + %" PRId64 " - %" PRId64 ") / %" PRId64, 2 * task->frames.lead,
                     problem_frame_length(task), task->frames.hop);
    return put(shape, "frames",
               json_pack("{so so}", "name", json_sprintf("batch%d", frames_dim), "count", count));
}

fftgen_status manifest_put_shape(json_t *plan, const problem *task) {
    json_t *shape =
        json_pack("{sI sb sb ss ss si so so s[]}", "batch", (json_int_t)task->batch[0], "in_place",
                  task->in_place, "arena", task->arena, "in_type", scalar_name(task->in.type),
                  "out_type", scalar_name(task->out.type), "batch_dimensions", task->batch_rank - 1,
                  "in", describe_dimensions(task, &task->in), "out",
                  describe_dimensions(task, &task->out), "arguments");
    TRY(put(plan, "shape", shape));
    TRY(put_late_extents(shape, task));
    /* With no `batch=`, strides that hang on a `?` do not say where a second item would lie. */
    bool has_late_strides =
        task->frames.signal == PROBLEM_LATE && (task->in.has_strides || task->out.has_strides);
    const problem_side *sides[] = {&task->in, &task->out};
    for (size_t i = 0; i < COUNT_OF(sides); i++) {
        for (int dim = 0; sides[i]->has_strides && dim < task->batch_rank + task->rank; dim++) {
            if (problem_stride(task, sides[i], dim) != PROBLEM_LATE)
                continue;
            has_late_strides = true;
            TRY(push(json_object_get(shape, "arguments"), describe_stride(task, sides[i], dim)));
        }
    }
    return put(shape, "is_single", json_boolean(has_late_strides && !task->has_batch));
}
