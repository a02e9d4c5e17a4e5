/* problem_span, for one item, as formulas of what the problem leaves to the launch. */
#include "gen/manifest_planes.h"

#include <inttypes.h>

static void print_number(int64_t number, text *out) {
    text_printf(out, number < 0 ? "(0 - %" PRId64 ")" : "%" PRId64, number < 0 ? -number : number);
}

static void print_extent(const problem *task, const problem_side *side, int dim, text *out) {
    if (dim >= task->batch_rank)
        print_number(problem_stored(side, dim - task->batch_rank), out);
    else if (task->batch[dim] == PROBLEM_LATE)
        text_printf(out, "batch%d", dim);
    else
        print_number(task->batch[dim], out);
}

static int64_t stride_at(const problem *task, const problem_side *side, int dim) {
    return dim < task->batch_rank ? side->batch_stride[dim] : side->stride[dim - task->batch_rank];
}

/* The bytes along `dim`. */
static void print_step(const problem *task, const problem_side *side, int dim, text *out) {
    char name[PROBLEM_NAME_BYTES];
    if (stride_at(task, side, dim) != PROBLEM_LATE) {
        print_number(stride_at(task, side, dim) * problem_element_bytes(task, side), out);
    } else if (side->has_strides) {
        problem_stride_name(task, side, dim, name);
        text_printf(out, "%d * %s", problem_element_bytes(task, side), name);
    } else {
        print_step(task, side, dim + 1, out);
        text_printf(out, " * ");
        print_extent(task, side, dim + 1, out);
    }
}

/* Where an item's bytes end, or with `direction` -1, where they begin. */
static json_t *item_bound(const problem *task, const problem_side *side, int direction) {
    text out = {0};
    int64_t known = direction > 0 ? problem_element_bytes(task, side) : 0;
    for (int dim = 1; dim < task->batch_rank + task->rank; dim++) {
        int64_t stride = stride_at(task, side, dim);
        int64_t extent = dim < task->batch_rank ? task->batch[dim]
                                                : problem_stored(side, dim - task->batch_rank);
        if (stride == PROBLEM_LATE || extent == PROBLEM_LATE) {
            text_printf(&out, "%s(0, (", direction > 0 ? "max" : "min");
            print_extent(task, side, dim, &out);
            text_printf(&out, " - 1) * ");
            print_step(task, side, dim, &out);
            text_printf(&out, ") + ");
        } else if (extent > 0 && stride * direction > 0) {
            known += (extent - 1) * stride * problem_element_bytes(task, side);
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
