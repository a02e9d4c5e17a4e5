/* problem_span, for one item, as formulas of what the problem leaves to the launch. */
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
        /* The frames take up no room in the input. */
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
