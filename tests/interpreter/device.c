/* A back end whose memory is the host's, and whose compiler looks kernels up in their IR. */
#include "tests/interpreter/device.h"

#include "gen/manifest.h"
#include "tests/support/host_device.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define ALIGNMENT 256
#define FRESH_BYTE 0xff /* NaN in every float type, and a counter that was not cleared */

typedef struct allocation {
    unsigned char *data;
    int64_t bytes;
    struct allocation *next;
} allocation;

typedef struct {
    fftgen_device base;
    ir_program *programs[2]; /* for aligned buffers, and if that one has conditions, for any */
    fftgen_bundle *bundle;
    allocation *allocations;
    traffic *counts;
} interpreter_device;

static void close_device(fftgen_device *device) {
    interpreter_device *self = (interpreter_device *)device;
    for (size_t index = 0; index < COUNT_OF(self->programs) && self->programs[index]; index++)
        generate_free(self->programs[index]);
    fftgen_bundle_close(self->bundle);
    free(self);
}

static fftgen_status allocate(fftgen_device *device, int64_t bytes, void **handle) {
    interpreter_device *self = (interpreter_device *)device;
    allocation *made = malloc(sizeof *made);
    if (!made || posix_memalign(handle, ALIGNMENT, (size_t)bytes + 1) != 0) {
        free(made);
        return error_no_memory();
    }
    memset(*handle, FRESH_BYTE, (size_t)bytes);
    *made = (allocation){*handle, bytes, self->allocations};
    self->allocations = made;
    return FFTGEN_OK;
}

static void release(fftgen_device *device, void *handle) {
    allocation **link = &((interpreter_device *)device)->allocations;
    while ((*link)->data != handle)
        link = &(*link)->next;
    allocation *found = *link;
    *link = found->next;
    free(found->data);
    free(found);
}

/* The whole allocation around a buffer's handle, seen from its offset. */
static fftgen_status bind(fftgen_device *device, fftgen_buffer buffer, binding *bound) {
    for (allocation *each = ((interpreter_device *)device)->allocations; each; each = each->next) {
        uintptr_t distance = (uintptr_t)buffer.handle - (uintptr_t)each->data;
        if (distance <= (uintptr_t)each->bytes) {
            *bound = (binding){each->data, (int64_t)distance + buffer.offset, 0, each->bytes};
            return FFTGEN_OK;
        }
    }
    return error_set(FFTGEN_INVALID, "%p is not the interpreter's memory", buffer.handle);
}

static fftgen_status inspect(fftgen_device *device, void *handle, int64_t *first, int64_t *end) {
    binding bound;
    TRY(bind(device, (fftgen_buffer){.handle = handle}, &bound));
    *first = -bound.origin;
    *end = bound.end - bound.origin;
    return FFTGEN_OK;
}

static fftgen_status reach(fftgen_device *device, fftgen_buffer buffer, int64_t bytes,
                           unsigned char **data) {
    binding bound;
    TRY(bind(device, buffer, &bound));
    if (bound.origin < 0 || bytes < 0 || bytes > bound.end - bound.origin)
        return error_set(FFTGEN_DEVICE_ERROR, "%" PRId64 " bytes overrun their buffer", bytes);
    *data = bound.allocation + bound.origin;
    return FFTGEN_OK;
}

static fftgen_status write_buffer(fftgen_device *device, fftgen_buffer to, const void *from,
                                  int64_t bytes) {
    unsigned char *data = NULL;
    TRY(reach(device, to, bytes, &data));
    memcpy(data, from, (size_t)bytes);
    return FFTGEN_OK;
}

static fftgen_status read_buffer(fftgen_device *device, fftgen_buffer from, void *to,
                                 int64_t bytes) {
    unsigned char *data = NULL;
    TRY(reach(device, from, bytes, &data));
    memcpy(to, data, (size_t)bytes);
    return FFTGEN_OK;
}

static fftgen_status clear(fftgen_device *device, void *stream, fftgen_buffer buffer,
                           int64_t bytes) {
    (void)stream;
    unsigned char *data = NULL;
    TRY(reach(device, buffer, bytes, &data));
    memset(data, 0, (size_t)bytes);
    return FFTGEN_OK;
}

static ir_kernel *find_kernel(const interpreter_device *self, const char *name) {
    for (size_t index = 0; index < COUNT_OF(self->programs) && self->programs[index]; index++)
        for (ir_kernel *kernel = self->programs[index]->kernels; kernel; kernel = kernel->next)
            if (strcmp(kernel->name, name) == 0)
                return kernel;
    return NULL;
}

static int64_t shared_bytes(const ir_kernel *kernel) {
    int64_t bytes = 0;
    for (const ir_buffer *buffer = kernel->buffers; buffer; buffer = buffer->next)
        if (buffer->space == SPACE_SHARED)
            bytes +=
                buffer->count * (buffer->is_index ? (int)sizeof(int32_t)
                                                  : buffer->lanes * scalar_bytes(buffer->type));
    return bytes;
}

static fftgen_status compile(fftgen_device *device, const kernel_request *request, void **compiled,
                             kernel_usage *usage) {
    ir_kernel *kernel = find_kernel((interpreter_device *)device, request->name);
    if (!kernel || kernel->threads != request->threads || kernel->cluster != request->cluster)
        return error_set(FFTGEN_DEVICE_ERROR, "the manifest's %s is not the IR's", request->name);
    const fftgen_profile *profile = &device->profile;
    if (kernel->threads > profile->threads || shared_bytes(kernel) > profile->shared_bytes ||
        (kernel->cluster > 1 && kernel->cluster > profile->cluster))
        return error_set(FFTGEN_DEVICE_ERROR, "%s is beyond the limits of %s", kernel->name,
                         profile->id);
    *compiled = kernel;
    *usage = (kernel_usage){0};
    return FFTGEN_OK;
}

static void discard(fftgen_device *device, void *kernel) {
    (void)device;
    (void)kernel;
}

static fftgen_status dispatch(fftgen_device *device, void *stream, const kernel_call *call) {
    (void)stream;
    binding bindings[KERNEL_BUFFERS];
    for (int index = 0; index < call->buffer_count; index++) {
        binding *bound = &bindings[index];
        TRY(bind(device, call->buffers[index], bound));
        if (call->buffers[index].bytes < bound->end - bound->origin)
            bound->end = bound->origin + call->buffers[index].bytes;
    }
    interpreter_launch launch = {call->blocks,       bindings,
                                 call->buffer_count, call->scalars,
                                 call->scalar_count, ((interpreter_device *)device)->counts};
    const ir_kernel *kernel = call->kernel;
    if (kernel->is_setup)
        launch.traffic = NULL;
    return interpreter_run(kernel, &launch);
}

static const backend interpreter_backend = {.name = "interpreter",
                                            .has_addresses = true,
                                            .close = close_device,
                                            .wait = host_device_wait,
                                            .allocate = allocate,
                                            .release = release,
                                            .inspect = inspect,
                                            .write = write_buffer,
                                            .read = read_buffer,
                                            .compile = compile,
                                            .discard = discard,
                                            .dispatch = dispatch,
                                            .clear = clear};

static fftgen_status generate_variants(interpreter_device *self, const generate_request *request) {
    TRY(bundle_create(&self->bundle));
    for (size_t index = 0; index < COUNT_OF(self->programs); index++) {
        TRY(generate_program(request, index == 0, &self->programs[index]));
        TRY(bundle_add_program(self->bundle, self->programs[index], request->profile));
        if (!self->programs[index]->when)
            break;
    }
    return FFTGEN_OK;
}

fftgen_status interpreter_open(const generate_request *request, traffic *counts,
                               fftgen_device **device) {
    *device = NULL;
    if (request->profile->target != FFTGEN_CUDA)
        return error_set(FFTGEN_UNSUPPORTED, "the interpreter takes CUDA profiles only");
    interpreter_device *self = calloc(1, sizeof *self);
    if (!self)
        return error_no_memory();
    self->base.profile = *request->profile;
    self->counts = counts;
    device_start(&self->base, &interpreter_backend);
    fftgen_status status = generate_variants(self, request);
    if (status == FFTGEN_OK)
        *device = &self->base;
    else
        fftgen_device_close(&self->base);
    return status;
}

fftgen_status interpreter_plan(fftgen_device *device, int64_t workspace_limit, fftgen_plan **plan) {
    fftgen_plan_options options = FFTGEN_PLAN_OPTIONS_INIT;
    options.cache = "none";
    options.workspace_limit = workspace_limit;
    return fftgen_plan_load(device, ((interpreter_device *)device)->bundle, NULL, &options, plan);
}
