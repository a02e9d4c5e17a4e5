/* Cutting a checked launch into rounds, and turning each round into calls of kernels. */
#include "runtime/plan.h"

#include <inttypes.h>

/* Items `start` onwards, `count` of them. */
typedef struct {
    int64_t start;
    int64_t count;
} item_range;

static fftgen_status workspace_for(const manifest_variant *form, int64_t *values, int64_t count,
                                   int64_t *bytes) {
    values[VALUE_COUNT] = count;
    TRY(formula_evaluate(&form->workspace, values, bytes));
    /* No API can bind an empty buffer. */
    *bytes = form->uses_workspace ? greatest(*bytes, 4) : 0;
    return FFTGEN_OK;
}

fftgen_status rounds_size(const fftgen_plan *plan, const manifest_variant *form, int64_t *values,
                          int64_t batch, int64_t *most, int64_t *bytes) {
    TRY(formula_evaluate(&form->chunk, values, most));
    if (*most < 1)
        return error_set(FFTGEN_UNSUPPORTED, "one item is more than a kernel can index");
    *most = least(*most, batch);
    int64_t reach = device_reach(plan->device);
    int64_t limit = plan->workspace_limit ? least(plan->workspace_limit, reach) : reach;
    TRY(workspace_for(form, values, *most, bytes));
    int64_t aim = problem_is_frugal(&plan->form.problem) ? least(limit, FRUGAL_WORKSPACE) : limit;
    if (*bytes <= aim)
        return FFTGEN_OK;
    /* Bisects for the most items whose workspace is within that. One item may exceed it. */
    int64_t too_many = *most;
    *most = 1;
    while (too_many - *most > 1) {
        int64_t middle = *most + (too_many - *most) / 2;
        TRY(workspace_for(form, values, middle, bytes));
        if (*bytes <= aim)
            *most = middle;
        else
            too_many = middle;
    }
    TRY(workspace_for(form, values, *most, bytes));
    if (*bytes <= limit)
        return FFTGEN_OK;
    return error_set(FFTGEN_UNSUPPORTED,
                     "one item needs %" PRId64 " bytes of workspace, over the %s limit of %" PRId64,
                     *bytes, limit < reach ? "workspace" : "device's", limit);
}

/* A set of a launch's arrays has a bit for each. */
static bool has_array(unsigned set, int array) {
    return (set & 1U << array) != 0;
}

static int first_array(unsigned set) {
    return __builtin_ctz(set);
}

/* Bytes from a plane's handle to index 0 of the range's first item. */
static int64_t origin(const launch_array *plane, item_range items) {
    return plane->buffer.offset + items.start * plane->step;
}

/* Likewise to the end of what the range spans. */
static int64_t far_end(const launch_array *plane, item_range items) {
    return origin(plane, items) + plane->end + greatest((items.count - 1) * plane->step, 0);
}

/* The window that covers what the range spans of a set of planes. */
static fftgen_buffer window(const launch_job *job, unsigned planes, item_range items) {
    void *handle = NULL;
    int64_t first = INT64_MAX;
    int64_t end = 0;
    for (int i = 0; i < ARRAYS; i++) {
        const launch_array *plane = &job->arrays[i];
        if (has_array(planes, i)) {
            int64_t travel = (items.count - 1) * plane->step;
            handle = plane->buffer.handle;
            first = least(first, origin(plane, items) + plane->first + least(travel, 0));
            end = greatest(end, far_end(plane, items));
        }
    }
    first -= first % WINDOW_ALIGNMENT;
    return (fftgen_buffer){handle, first, round_up(end, 4) - first};
}

static int64_t widest_window(const launch_job *job, item_range items) {
    const manifest_variant *form = job->variant->form;
    int64_t widest = 0;
    for (size_t i = form->setup_count; i < form->launch_count; i++) {
        for (int at = 0; at < form->launches[i].buffer_count; at++) {
            unsigned planes = form->launches[i].buffers[at].arrays;
            if (planes)
                widest = greatest(widest, window(job, planes, items).bytes);
        }
    }
    return widest;
}

/* Shortens the range until every window fits in a binding. */
static fftgen_status fit_windows(const launch_job *job, item_range *items) {
    int64_t reach = device_reach(job->plan->device);
    if (widest_window(job, *items) <= reach)
        return FFTGEN_OK;
    int64_t too_many = items->count;
    items->count = 1;
    while (too_many - items->count > 1) {
        item_range middle = {items->start, items->count + (too_many - items->count) / 2};
        if (widest_window(job, middle) <= reach)
            items->count = middle.count;
        else
            too_many = middle.count;
    }
    if (widest_window(job, *items) <= reach)
        return FFTGEN_OK;
    return error_set(FFTGEN_UNSUPPORTED,
                     "one item, or an extra, spans %" PRId64
                     " bytes of a buffer, and a kernel can bind only %" PRId64,
                     widest_window(job, *items), reach);
}

static fftgen_status bind_planes(launch_job *job, unsigned planes, item_range items,
                                 fftgen_buffer *bound) {
    binding_model binding = device_binding(job->plan->device);
    const launch_array *lowest = &job->arrays[first_array(planes)];
    *bound = (fftgen_buffer){lowest->buffer.handle, 0, lowest->buffer.bytes};
    if (binding == BIND_POINTER) {
        bound->offset = origin(lowest, items);
        bound->bytes = far_end(lowest, items) - bound->offset;
    }
    if (binding == BIND_WINDOW)
        *bound = window(job, planes, items);
    for (int i = 0; i < ARRAYS; i++) {
        if (!has_array(planes, i))
            continue;
        if (job->arrays[i].buffer.handle != lowest->buffer.handle)
            return error_set(FFTGEN_INVALID,
                             "the problem is an arena, so `%s` must be given in the buffer of `%s`",
                             plane_names[i], plane_names[lowest - job->arrays]);
        job->values[VALUE_OFFSET + i] = origin(&job->arrays[i], items) - bound->offset;
    }
    return FFTGEN_OK;
}

static fftgen_status refuse_sharing(const manifest_plan *plan, int one, int other) {
    return error_set(FFTGEN_INVALID, "`%s` and `%s` lie in one buffer, which on WebGPU %s",
                     manifest_array_name(plan, one), manifest_array_name(plan, other),
                     one < PLANES && other < PLANES ? "needs the word arena in the problem"
                                                    : "an extra cannot share with what is written");
}

/* WebGPU forbids a buffer that is both read-only and writable in one dispatch, and writable
 * windows that overlap. */
static fftgen_status check_windows(const manifest_plan *plan, const manifest_launch *launch,
                                   const kernel_call *call) {
    for (int i = 0; i < call->buffer_count; i++) {
        for (int j = 0; j < i; j++) {
            const manifest_buffer *forms[] = {&launch->buffers[j], &launch->buffers[i]};
            fftgen_buffer a = call->buffers[j];
            fftgen_buffer b = call->buffers[i];
            bool overlap = a.offset < b.offset + b.bytes && b.offset < a.offset + a.bytes;
            if (a.handle == b.handle && forms[0]->arrays && forms[1]->arrays &&
                (forms[0]->writes != forms[1]->writes || (forms[0]->writes && overlap)))
                return refuse_sharing(plan, first_array(forms[0]->arrays),
                                      first_array(forms[1]->arrays));
        }
    }
    return FFTGEN_OK;
}

static fftgen_status bind_scalar(const launch_job *job, const manifest_scalar *form,
                                 scalar_argument *scalar) {
    scalar->type = form->type;
    double real = form->extra < 0 ? job->scale : job->reals[form->extra];
    if (form->type == ARGUMENT_F32) {
        scalar->value.f32 = (float)real;
    } else if (form->type == ARGUMENT_F64) {
        scalar->value.f64 = real;
    } else {
        int64_t value = 0;
        TRY(formula_evaluate(&form->value, job->values, &value));
        if (form->type == ARGUMENT_I64)
            scalar->value.i64 = value;
        else if (value >= INT32_MIN && value <= INT32_MAX)
            scalar->value.i32 = (int32_t)value;
        else
            return error_set(FFTGEN_UNSUPPORTED, "the argument %" PRId64 " overflows 32 bits",
                             value);
    }
    return FFTGEN_OK;
}

static fftgen_status prepare(launch_job *job, size_t index, item_range items, kernel_call *call) {
    const manifest_launch *launch = &job->variant->form->launches[index];
    job->values[VALUE_COUNT] = items.count;
    job->values[VALUE_FIRST] = items.start;
    TRY(formula_evaluate(&launch->blocks, job->values, &call->blocks));
    if (call->blocks < 0 || call->blocks > INT32_MAX)
        return error_set(FFTGEN_UNSUPPORTED, "no grid has %" PRId64 " blocks", call->blocks);
    job->values[VALUE_BLOCKS] = call->blocks;
    call->kernel = job->variant->kernels[index];
    call->threads = launch->is_general ? launch->threads : 0;
    call->shared_bytes = launch->is_general ? launch->shared_bytes : 0;
    call->buffer_count = launch->buffer_count;
    call->scalar_count = launch->scalar_count;
    for (int i = 0; i < launch->buffer_count; i++) {
        if (launch->buffers[i].arrays) {
            TRY(bind_planes(job, launch->buffers[i].arrays, items, &call->buffers[i]));
        } else {
            const table *bound = job->variant->tables[launch->buffers[i].table];
            call->buffers[i] = (fftgen_buffer){bound->handle, 0, round_up(bound->bytes, 4)};
        }
    }
    for (int i = 0; i < launch->scalar_count; i++)
        TRY(bind_scalar(job, &launch->scalars[i], &call->scalars[i]));
    if (device_binding(job->plan->device) == BIND_WINDOW)
        TRY(check_windows(&job->plan->form, launch, call));
    return FFTGEN_OK;
}

static fftgen_status run_launch(launch_job *job, size_t index, item_range items, bool enqueues) {
    fftgen_device *device = job->plan->device;
    const launch_array *workspace = &job->arrays[PLANE_WORKSPACE];
    kernel_call call;
    int64_t cleared = 0;
    TRY(prepare(job, index, items, &call));
    TRY(formula_evaluate(&job->variant->form->launches[index].clear, job->values, &cleared));
    if (cleared > workspace->end)
        return error_set(FFTGEN_BAD_FILE, "the bundle clears more workspace than it asks for");
    if (enqueues && cleared > 0)
        TRY(device->backend->clear(device, job->stream, workspace->buffer, cleared));
    if (enqueues && call.blocks > 0)
        TRY(device->backend->dispatch(device, job->stream, &call));
    return FFTGEN_OK;
}

/* Prepares every kernel call of every round, and enqueues them if it is told to. */
static fftgen_status walk(launch_job *job, bool enqueues) {
    const manifest_variant *form = job->variant->form;
    for (item_range items = {0, 0}; items.start < job->batch; items.start += items.count) {
        items.count = least(job->most, job->batch - items.start);
        /* Kernels add `first` to an index in 32 bits, so no later round may straddle 2^31. */
        if (items.start > 0 && items.start <= INT32_MAX)
            items.count = least(items.count, (INT64_C(1) << 31) - items.start);
        if (device_binding(job->plan->device) == BIND_WINDOW)
            TRY(fit_windows(job, &items));
        for (size_t i = form->setup_count; i < form->launch_count; i++)
            TRY(run_launch(job, i, items, enqueues));
    }
    return FFTGEN_OK;
}

fftgen_status rounds_run(launch_job *job) {
    const manifest_variant *form = job->variant->form;
    /* A first walk enqueues nothing, so that a refusal leaves no launch half done. A launch that is
     * sure to be a single call of a kernel needs none. */
    if (form->launch_count - form->setup_count > 1 || job->batch > job->most ||
        device_binding(job->plan->device) == BIND_WINDOW)
        TRY(walk(job, false));
    fftgen_status status = walk(job, true);
    fftgen_device *device = job->plan->device;
    bool may_lose_memory = !job->plan->is_untracked || form->uses_workspace;
    if (device->backend->end_launch && may_lose_memory)
        return device->backend->end_launch(device, job->stream, status);
    return status;
}

fftgen_status rounds_run_setup(const fftgen_plan *plan, const plan_variant *variant) {
    fftgen_device *device = plan->device;
    launch_job job = {.plan = plan, .variant = variant, .stream = device->setup_stream, .scale = 1};
    fftgen_status status = FFTGEN_OK;
    for (size_t i = 0; status == FFTGEN_OK && i < variant->form->setup_count; i++)
        status = run_launch(&job, i, (item_range){0, 1}, true);
    /* After a failure too, as the tables are then freed. */
    fftgen_status waited = device->setup_stream ? device->backend->wait_for_setup(device)
                                                : device->backend->wait(device);
    return status != FFTGEN_OK ? status : waited;
}
