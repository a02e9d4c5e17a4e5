/* A plan's extras: what they are, and the check of those that a launch gives. The check allocates
 * nothing, except for an error's message. */
#include "runtime/plan.h"

#include "format/support/sized.h"
#include "format/support/words.h"

#include <inttypes.h>
#include <string.h>

static fftgen_status unknown_extra(const manifest_plan *plan, const char *name) {
    const char *choices[PLAN_EXTRAS + 1] = {NULL};
    for (int i = 0; i < plan->extra_count; i++)
        choices[i] = plan->extras[i].name;
    return word_unknown("extra", name, choices);
}

/* Checks an extra that names a stride, a batch extent or the signal. problem_bind has already taken
 * it if the problem has a `?` there. Otherwise it must equal the problem's value. */
static fftgen_status check_argument(const launch_job *job, const fftgen_extra *given) {
    int64_t value = 0;
    if (!problem_argument(job->problem, given->name, &value))
        return unknown_extra(&job->plan->form, given->name);
    if (value != given->integer)
        return error_set(FFTGEN_INVALID,
                         "the extra '%s' is %" PRId64 ", where the problem has %" PRId64,
                         given->name, given->integer, value);
    return FFTGEN_OK;
}

static fftgen_status sort_extras(const launch_job *job, const fftgen_launch *launch,
                                 const fftgen_extra *sorted[PLAN_EXTRAS]) {
    for (size_t i = 0; i < launch->extra_count; i++) {
        if (!launch->extras || !launch->extras[i].name)
            return error_set(FFTGEN_INVALID, "extra %zu of the launch has no name", i);
        const fftgen_extra *given = &launch->extras[i];
        int index = manifest_find_extra(&job->plan->form, given->name);
        if (index < 0)
            TRY(check_argument(job, given));
        else if (sorted[index])
            return error_set(FFTGEN_INVALID, "the extra '%s' is given twice", given->name);
        else
            sorted[index] = given;
    }
    return FFTGEN_OK;
}

/* A number in the wrong member would otherwise be taken for 0. */
static fftgen_status check_member(const manifest_extra *form, const fftgen_extra *given) {
    if (form->type == FFTGEN_EXTRA_REAL && given->real == 0 && given->integer != 0)
        return error_set(FFTGEN_INVALID,
                         "the extra '%s' is a real: set its `real`, not its `integer`", form->name);
    if (form->type == FFTGEN_EXTRA_INTEGER && given->integer == 0 && given->real != 0)
        return error_set(FFTGEN_INVALID,
                         "the extra '%s' is an integer: set its `integer`, not its `real`",
                         form->name);
    return FFTGEN_OK;
}

fftgen_status extras_take(launch_job *job, const fftgen_launch *launch) {
    const fftgen_extra *sorted[PLAN_EXTRAS] = {NULL};
    TRY(sort_extras(job, launch, sorted));
    for (int i = 0; i < job->plan->form.extra_count; i++) {
        const manifest_extra *form = &job->plan->form.extras[i];
        const fftgen_extra fallback = {.integer = form->integer, .real = form->real};
        const fftgen_extra *given = sorted[i] ? sorted[i] : &fallback;
        if (!sorted[i] && !form->has_default)
            return error_set(FFTGEN_INVALID, "the launch lacks the extra '%s'", form->name);
        TRY(check_member(form, given));
        if (form->type == FFTGEN_EXTRA_BUFFER)
            job->arrays[PLANES + i].buffer = given->buffer;
        else if (form->type == FFTGEN_EXTRA_REAL)
            job->reals[i] = given->real;
        else if (given->integer >= -INT32_MAX && given->integer <= INT32_MAX)
            job->values[VALUE_EXTRA + i] = given->integer;
        else
            return error_set(FFTGEN_INVALID, "the extra '%s' is beyond 2^31 - 1 in size",
                             form->name);
    }
    return FFTGEN_OK;
}

size_t fftgen_plan_extra_count(const fftgen_plan *plan) {
    return plan ? (size_t)plan->form.extra_count : 0;
}

/* Appends a side's stored extents, or else the lengths of its axes, to the first `leading` of the
 * shape. Returns whether the shape then has the extra's number of elements. */
static bool try_shape(const problem *task, const problem_side *side, bool is_stored, int leading,
                      fftgen_extra_info *info) {
    info->dims = leading;
    for (int axis = 0; axis < task->rank; axis++) {
        info->shape[info->dims++] =
            is_stored ? problem_stored(side, axis) : problem_length(task, side, axis);
    }
    int64_t bytes = info->element_bytes;
    for (int dim = 0; dim < info->dims; dim++) {
        if (__builtin_mul_overflow(bytes, info->shape[dim], &bytes))
            return false;
    }
    return bytes == info->bytes;
}

/* Tries the two shapes that a function may see after its rows: the extents that its side stores,
 * or, if an fftshift comes between, the side's whole lengths. */
static bool try_function(const problem *task, const problem_side *side,
                         const problem_function *function, fftgen_extra_info *info) {
    memcpy(info->shape, function->rows, (size_t)function->row_rank * sizeof *function->rows);
    return try_shape(task, side, true, function->row_rank, info) ||
           try_shape(task, side, false, function->row_rank, info);
}

/* Tries a side's functions: either those whose prefix starts the extra's name, or those with none.
 */
static bool try_functions(const problem *task, const problem_side *side, bool by_prefix,
                          fftgen_extra_info *info) {
    problem_function each;
    for (const char *at = side->functions; problem_next_function(&at, &each);) {
        size_t length = strlen(each.prefix);
        bool is_named = strncmp(info->name, each.prefix, length) == 0 && info->name[length] == '_';
        if ((length > 0 ? by_prefix && is_named : !by_prefix) &&
            try_function(task, side, &each, info))
            return true;
    }
    return false;
}

static bool try_spectrum(const problem *task, fftgen_extra_info *info) {
    if (!problem_is_convolution(task) || strcmp(info->name, "spectrum") != 0)
        return false;
    problem filter;
    problem_of_filter(task, &filter);
    info->shape[0] = task->filter.channels;
    return try_shape(&filter, &filter.out, true, 1, info);
}

/* A manifest gives only an array's size, so this takes the first of the problem's shapes that has
 * that size. */
void extra_find_shape(const problem *task, fftgen_extra_info *info) {
    if (info->type != FFTGEN_EXTRA_BUFFER || info->bytes == 0)
        return;
    bool is_for_output = strncmp(info->name, "out_", 4) == 0;
    const problem_side *likely = is_for_output ? &task->out : &task->in;
    const problem_side *other = is_for_output ? &task->in : &task->out;
    if (!try_spectrum(task, info) && !try_functions(task, likely, true, info) &&
        !try_functions(task, other, true, info) && !try_functions(task, likely, false, info) &&
        !try_functions(task, other, false, info)) {
        info->dims = 1;
        info->shape[0] = info->bytes / info->element_bytes;
    }
    for (int dim = info->dims; dim < FFTGEN_MOST_DIMS; dim++)
        info->shape[dim] = 0;
}

fftgen_status fftgen_plan_extra(const fftgen_plan *plan, size_t index, fftgen_extra_info *info) {
    if (index >= fftgen_plan_extra_count(plan))
        return error_set(FFTGEN_INVALID, "the plan has only %zu extras",
                         fftgen_plan_extra_count(plan));
    const manifest_extra *form = &plan->form.extras[index];
    scalar_type scalar = problem_arithmetic(&plan->form.problem);
    fftgen_extra_info own = {.size = sizeof own,
                             .name = form->name,
                             .type = form->type,
                             .has_default = form->has_default,
                             .integer = form->integer,
                             .real = form->real,
                             .scalar = scalar_name(scalar),
                             .is_complex = form->element > scalar_bytes(scalar),
                             .element_bytes = form->element,
                             .bytes = form->bytes};
    extra_find_shape(&plan->form.problem, &own);
    return sized_copy(info, &own, SIZED_EXTRA_INFO);
}
