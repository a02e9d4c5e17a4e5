/* Checking a launch, and choosing its variant and workspace. Nothing here allocates on the host,
 * unless the plan must be remade, and a refusal comes before any work is enqueued. */
#include "runtime/plan.h"

#include "format/support/sized.h"
#include "runtime/overlap.h"

#include <inttypes.h>

/* Fills in the job's problem, batch and late values. `bound` is storage for the problem. */
static fftgen_status start_job(const fftgen_plan *plan, const fftgen_launch *launch, problem *bound,
                               launch_job *job) {
    if (!plan)
        return error_set(FFTGEN_INVALID, "the plan is NULL");
    *job = (launch_job){.plan = plan, .problem = &plan->form.problem, .scale = launch->scale};
    job->batch = launch->batch == FFTGEN_PLANNED_BATCH ? job->problem->batch[0] : launch->batch;
    /* Parsing has already validated every batch up to the planned one. */
    if (!plan->is_late && !launch->extra_count && job->batch >= 0 &&
        job->batch <= job->problem->batch[0])
        return FFTGEN_OK;
    TRY(problem_bind(job->problem, launch->batch, launch->extras, launch->extra_count, bound));
    job->problem = bound;
    job->batch = bound->batch[0];
    if (plan->is_late)
        manifest_late_values(bound, job->values);
    return FFTGEN_OK;
}

/* The bytes that the whole batch spans, counted from `origin` at index 0. False on overflow. */
static bool span(const launch_array *plane, int64_t batch, int64_t origin, int64_t *first,
                 int64_t *end) {
    int64_t travel = 0;
    return !__builtin_mul_overflow(plane->step, batch - 1, &travel) &&
           !__builtin_add_overflow(origin, plane->first, first) &&
           !__builtin_add_overflow(origin, plane->end, end) &&
           !__builtin_add_overflow(*first, least(travel, 0), first) &&
           !__builtin_add_overflow(*end, greatest(travel, 0), end);
}

static const char *name_of(const launch_job *job, int index) {
    return manifest_array_name(&job->plan->form, index);
}

/* Sets what an array's alignment is judged by. A driver may work on a buffer's host memory or on an
 * aligned copy of it, so the offset and the buffer's start must each be aligned. */
static fftgen_status find_address(launch_job *job, int index, fftgen_buffer buffer) {
    const fftgen_device *device = job->plan->device;
    uint64_t address = buffer_address(device->profile.target, buffer);
    void *memory = NULL;
    int64_t start = 0;
    fftgen_status status = FFTGEN_OK;
    if (device->backend->locate)
        status = device->backend->locate(buffer.handle, false, false, &memory, &start);
    if (status != FFTGEN_OK)
        return error_set(status, "the buffer `%s`: %s", name_of(job, index), fftgen_error());
    job->values[VALUE_ADDRESS + index] = (int64_t)(address | (uint64_t)start);
    return FFTGEN_OK;
}

static bool is_written(const launch_job *job, int index) {
    return index <= PLANE_WORKSPACE && (index >= PLANE_OUT || job->problem->overwrites);
}

/* Finds the bytes [first, end) around the handle that the caller allows. */
static fftgen_status inspect(launch_job *job, int index, fftgen_buffer buffer, int64_t *first,
                             int64_t *end) {
    fftgen_device *device = job->plan->device;
    if (!buffer.handle)
        return error_set(FFTGEN_INVALID, "the buffer `%s` is NULL", name_of(job, index));
    const backend *api = device->backend;
    fftgen_status status = api->inspect_on
                               ? api->inspect_on(device, job->stream, buffer.handle, first, end)
                               : api->inspect(device, buffer.handle, first, end);
    if (status != FFTGEN_OK)
        return error_set(status, "the buffer `%s`: %s", name_of(job, index), fftgen_error());
    job->arrays[index].buffer = (fftgen_buffer){buffer.handle, buffer.offset, *end};
    if (buffer.bytes) {
        *first = 0;
        *end = least(buffer.bytes, *end);
    }
    return FFTGEN_OK;
}

/* Ties an array, whose step and span are known, to the caller's buffer. An extra with no span takes
 * all that the buffer has. */
static fftgen_status attach(launch_job *job, int index, fftgen_buffer buffer, int alignment) {
    launch_array *array = &job->arrays[index];
    const char *name = name_of(job, index);
    int64_t lowest = 0;
    int64_t allowed = 0;
    TRY(inspect(job, index, buffer, &lowest, &allowed));
    if (index >= PLANES && array->end == 0) {
        /* The allocation around an address may be a pool, which holds other arrays too. */
        if (!buffer.bytes && job->plan->device->backend->has_addresses)
            return error_set(FFTGEN_INVALID,
                             "the extra '%s' may have any size, so on CUDA give its `bytes`", name);
        bool is_inside = buffer.offset >= lowest && buffer.offset < allowed;
        int64_t elements = is_inside ? (allowed - buffer.offset) / alignment : 0;
        /* A buffer without even one element is refused below as too small. */
        array->end = greatest(elements, 1) * alignment;
    }
    int64_t first = 0;
    int64_t end = 0;
    if (!span(array, job->batch, buffer.offset, &first, &end))
        return error_set(FFTGEN_INVALID, "the bytes that `%s` spans overflow 64 bits", name);
    if (first < lowest || end > allowed)
        return error_set(FFTGEN_INVALID,
                         "the buffer `%s` is too small: it has %" PRId64
                         " bytes, and the launch spans bytes %" PRId64 " to %" PRId64,
                         name, allowed, first, end);
    array->lowest = first - buffer.offset;
    array->highest = end - buffer.offset;
    TRY(find_address(job, index, buffer));
    if (job->values[VALUE_ADDRESS + index] % alignment != 0)
        return error_set(FFTGEN_INVALID, "the buffer `%s` is not aligned to %d bytes", name,
                         alignment);
    return FFTGEN_OK;
}

static fftgen_status attach_extras(launch_job *job) {
    for (int i = 0; i < job->plan->form.extra_count; i++) {
        const manifest_extra *form = &job->plan->form.extras[i];
        launch_array *array = &job->arrays[PLANES + i];
        if (form->type != FFTGEN_EXTRA_BUFFER)
            continue;
        array->end = form->bytes;
        TRY(attach(job, PLANES + i, array->buffer, form->element));
        job->values[VALUE_EXTRA + i] = array->end;
    }
    return FFTGEN_OK;
}

static fftgen_status attach_planes(launch_job *job, const fftgen_launch *launch) {
    fftgen_buffer given[] = {launch->in, launch->in_imag, launch->out, launch->out_imag};
    for (int i = 0; i < PLANE_WORKSPACE; i++) {
        const manifest_plane *form = &job->plan->form.planes[i];
        launch_array *plane = &job->arrays[i];
        if (!form->element)
            continue;
        if (i >= PLANE_OUT && job->problem->in_place && !given[i].handle)
            given[i] = given[i - PLANE_OUT];
        TRY(formula_evaluate(&form->step, job->values, &plane->step));
        TRY(formula_evaluate(&form->first, job->values, &plane->first));
        TRY(formula_evaluate(&form->end, job->values, &plane->end));
        if (plane->first > 0 || plane->end < form->element)
            return error_set(FFTGEN_BAD_FILE, "the bundle leaves index 0 out of `%s`",
                             plane_names[i]);
        TRY(attach(job, i, given[i], form->element));
    }
    return FFTGEN_OK;
}

static fftgen_status choose_variant(launch_job *job) {
    job->values[VALUE_COUNT] = job->batch;
    for (size_t i = 0; i < job->plan->variant_count; i++) {
        int64_t applies = 1;
        job->variant = &job->plan->variants[i];
        if (job->variant->form->when.count)
            TRY(formula_evaluate(&job->variant->form->when, job->values, &applies));
        if (applies)
            return FFTGEN_OK;
    }
    /* A remade plan has no remaker, so this recurs only once. */
    plan_remaker *remaker = job->plan->remaker;
    if (remaker) {
        TRY(remaker->remake(remaker, REMAKE_FOR_UNALIGNED, &job->plan));
        return choose_variant(job);
    }
    return error_set(FFTGEN_UNSUPPORTED, "no variant of %s suits this launch's buffers and extras",
                     job->plan->problem_text);
}

/* Describes an array that has been located. */
static void place(const launch_job *job, int index, placed_array *placed) {
    const launch_array *array = &job->arrays[index];
    *placed = (placed_array){.name = name_of(job, index),
                             .buffer = array->buffer,
                             .memory = array->memory,
                             .position = array->position,
                             .element_bytes = array->end};
    if (index >= PLANE_WORKSPACE)
        return;
    const problem *bound = job->problem;
    const problem_side *side = side_of_plane(bound, index);
    placed->element_bytes = problem_element_bytes(bound, side);
    placed->batch_dims = bound->batch_rank;
    placed->dims[placed->dim_count++] = (placed_dim){array->step, job->batch};
    for (int dim = 1; dim < bound->batch_rank + bound->rank; dim++) {
        problem_step steps[2];
        for (int i = problem_steps(bound, side, dim, steps); i-- > 0;)
            placed->dims[placed->dim_count++] =
                (placed_dim){steps[i].stride * placed->element_bytes, steps[i].extent};
    }
}

/* In place, a transform reads all of its input before it writes over any of it. So its real plane
 * may lie over its own imaginary one, but over no other transform's. */
static overlap_rule rule_between(const launch_job *job, int one, int written) {
    if (one >= PLANE_OUT || written < PLANE_OUT || written == PLANE_WORKSPACE)
        return OVERLAP_NONE;
    if (!job->problem->in_place)
        return OVERLAP_OUT_OF_PLACE;
    return written == one + PLANE_OUT ? OVERLAP_IN_PLACE : OVERLAP_WITHIN_TRANSFORMS;
}

/* Makes a placed array one run of bytes, from the first that it spans to the last. */
static void take_span(const launch_job *job, int index, placed_array *placed) {
    const launch_array *array = &job->arrays[index];
    placed->position += array->lowest;
    placed->element_bytes = array->highest - array->lowest;
    placed->batch_dims = placed->dim_count = 0;
}

/* The usual case, which is quick to see where handles are addresses. */
static bool lie_apart(const launch_array *a, const launch_array *b) {
    return !a->memory && !b->memory &&
           (a->position + a->highest <= b->position + b->lowest ||
            b->position + b->highest <= a->position + a->lowest);
}

static fftgen_status check_pair(const launch_job *job, int one, int written) {
    placed_array pair[2];
    overlap_rule rule = rule_between(job, one, written);
    if (rule != OVERLAP_IN_PLACE && lie_apart(&job->arrays[one], &job->arrays[written]))
        return FFTGEN_OK;
    place(job, one, &pair[0]);
    place(job, written, &pair[1]);
    fftgen_status status = overlap_check(&pair[0], &pair[1], rule);
    if (status == FFTGEN_OK || (rule != OVERLAP_NONE && rule != OVERLAP_OUT_OF_PLACE))
        return status;
    /* A short last block was counted as a whole one, and another array may start in the rest. */
    placed_array spans[2] = {pair[0], pair[1]};
    take_span(job, one, &spans[0]);
    take_span(job, written, &spans[1]);
    if (overlap_check(&spans[0], &spans[1], rule) == FFTGEN_OK)
        return FFTGEN_OK;
    return overlap_check(&pair[0], &pair[1], rule);
}

/* Finds the memory that an array lies in, and its place there. */
static fftgen_status locate(launch_job *job, int index) {
    const backend *api = job->plan->device->backend;
    const manifest_variant *form = job->variant->form;
    launch_array *array = &job->arrays[index];
    int64_t origin = api->has_addresses ? (int64_t)(uintptr_t)array->buffer.handle : 0;
    array->memory = api->has_addresses ? NULL : array->buffer.handle;
    /* A later launch may read back what an earlier one wrote to the output. */
    bool reads =
        index < PLANE_OUT || index >= PLANE_WORKSPACE || form->launch_count - form->setup_count > 1;
    fftgen_status status = FFTGEN_OK;
    if (api->locate)
        status = api->locate(array->buffer.handle, reads, is_written(job, index), &array->memory,
                             &origin);
    if (status != FFTGEN_OK)
        return error_set(status, "the buffer `%s`: %s", name_of(job, index), fftgen_error());
    array->position = origin + array->buffer.offset;
    return FFTGEN_OK;
}

static fftgen_status check_overlaps(launch_job *job) {
    int count = PLANES + job->plan->form.extra_count;
    for (int i = 0; i < count; i++) {
        if (job->arrays[i].buffer.handle)
            TRY(locate(job, i));
    }
    for (int other = 0; other <= PLANE_WORKSPACE; other++) {
        bool is_at_risk = job->arrays[other].buffer.handle && is_written(job, other);
        for (int one = 0; is_at_risk && one < count; one++) {
            if (job->arrays[one].buffer.handle && (one < other || !is_written(job, one)))
                TRY(check_pair(job, one, other));
        }
    }
    return FFTGEN_OK;
}

static fftgen_status run_in_kept_workspace(launch_job *job) {
    fftgen_device *device = job->plan->device;
    launch_array *plane = &job->arrays[PLANE_WORKSPACE];
    plane->buffer.bytes = plane->end;
    pthread_mutex_lock(&device->lock);
    fftgen_status status = device_workspace(device, job->stream, plane->end, &plane->buffer.handle);
    if (status == FFTGEN_OK)
        status = rounds_run(job);
    pthread_mutex_unlock(&device->lock);
    return status;
}

fftgen_status launch_run(const fftgen_plan *plan, const fftgen_launch *launch, void *stream) {
    fftgen_launch asked = FFTGEN_LAUNCH_INIT;
    TRY(sized_copy(&asked, launch, SIZED_LAUNCH));
    problem bound;
    launch_job job;
    TRY(start_job(plan, &asked, &bound, &job));
    if (job.batch == 0)
        return FFTGEN_OK;
    job.stream = stream;
    TRY(extras_take(&job, &asked));
    TRY(attach_planes(&job, &asked));
    TRY(attach_extras(&job));
    if (asked.workspace.handle)
        TRY(find_address(&job, PLANE_WORKSPACE, asked.workspace));
    TRY(choose_variant(&job));
    int64_t *bytes = &job.arrays[PLANE_WORKSPACE].end;
    TRY(rounds_size(job.plan, job.variant->form, job.values, job.batch, &job.most, bytes));
    if (*bytes > 0 && asked.workspace.handle)
        TRY(attach(&job, PLANE_WORKSPACE, asked.workspace, WORKSPACE_ALIGNMENT));
    TRY(check_overlaps(&job));
    if (*bytes > 0 && !asked.workspace.handle)
        return run_in_kept_workspace(&job);
    return rounds_run(&job);
}

fftgen_status fftgen_execute(const fftgen_plan *plan, const fftgen_launch *launch) {
    if (plan && plan->device->backend->execute)
        return plan->device->backend->execute(plan, launch);
    return launch_run(plan, launch, NULL);
}

/* The addresses that will choose the variant are not known, so this covers them all. A plan that is
 * remade for unaligned buffers has the same schedule, and so takes the same workspace. */
fftgen_status fftgen_plan_workspace_bytes(const fftgen_plan *plan, const fftgen_launch *launch,
                                          int64_t *bytes) {
    if (!bytes)
        return error_set(FFTGEN_INVALID, "the place for the size is NULL");
    *bytes = 0;
    fftgen_launch asked = FFTGEN_LAUNCH_INIT;
    if (launch)
        TRY(sized_copy(&asked, launch, SIZED_LAUNCH));
    problem bound;
    launch_job job;
    TRY(start_job(plan, &asked, &bound, &job));
    fftgen_status status = FFTGEN_OK;
    bool is_possible = false;
    for (size_t i = 0; job.batch > 0 && i < plan->variant_count; i++) {
        int64_t needed = 0;
        status =
            rounds_size(plan, plan->variants[i].form, job.values, job.batch, &job.most, &needed);
        if (status == FFTGEN_OK) {
            is_possible = true;
            *bytes = greatest(*bytes, needed);
        }
    }
    return is_possible ? FFTGEN_OK : status;
}
