/* A plan's kernels. They compile side by side, and variants that differ in one launch share the
 * kernels of the others. */
#include "runtime/plan.h"

#include "runtime/kept.h"
#include "runtime/thread.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MOST_HELPERS 15 /* threads, beside the one that loads the plan */

typedef struct compiled_kernel {
    struct compiled_kernel *next;
    kernel_source source;
    const manifest_launch *launch;
    pthread_t thread;
    bool is_running;
    fftgen_status status;
    char *failure;
    void *kernel;
    kernel_usage usage;
} compiled_kernel;

static const fftgen_file *binary_for(const compiled_kernel *self, const char *kind,
                                     int architecture) {
    char key[32];
    snprintf(key, sizeof key, "%s_%d", kind, architecture);
    const char *name = member_string(self->launch->binaries, key);
    return name ? bundle_file(self->source.bundle, name) : NULL;
}

/* A cubin serves the later minor versions of its major architecture too, and PTX all later ones. */
static const fftgen_file *find_binary(const compiled_kernel *self) {
    int own = self->source.plan->device->profile.architecture;
    const fftgen_file *found = NULL;
    for (int served = own; !found && served > 0 && served / 10 == own / 10; served--)
        found = binary_for(self, "sm", served);
    for (int served = own; !found && served > 0 && self->launch->binaries; served--)
        found = binary_for(self, "compute", served);
    return found;
}

static fftgen_status compile_launch(const compiled_kernel *self, void **kernel,
                                    kernel_usage *usage) {
    const manifest_launch *launch = self->launch;
    fftgen_device *device = self->source.plan->device;
    text source = {0};
    text_append(&source, launch->source->data, launch->source->bytes);
    kernel_request request = {.name = launch->kernel,
                              .source = source.data,
                              .binary = find_binary(self),
                              .cache = self->source.cache,
                              .threads = launch->threads,
                              .shared_bytes = launch->shared_bytes,
                              .cluster = launch->cluster,
                              .buffer_count = launch->buffer_count,
                              .scalar_count = launch->scalar_count,
                              .is_general = launch->is_general,
                              .awaits_earlier = launch->awaits_earlier};
    if (launch->is_general && launch->shared_bytes > 0)
        request.shared_bytes = (int)device->profile.shared_bytes;
    for (int i = 0; i < launch->buffer_count; i++)
        request.writes[i] = launch->buffers[i].writes;
    fftgen_status status = source.failed
                               ? error_no_memory()
                               : device->backend->compile(device, &request, kernel, usage);
    text_free(&source);
    return status;
}

static fftgen_status make_general(fftgen_device *device, const void *context, void **kernel) {
    (void)device;
    return compile_launch(context, kernel, &(kernel_usage){0});
}

static void destroy_general(fftgen_device *device, void *kernel) {
    device->backend->discard(device, kernel);
}

/* The device keeps a general kernel, by its name and the hash of its source. */
static fftgen_status share_general(compiled_kernel *self) {
    static const kept_kind kind = {make_general, destroy_general};
    const json_t *files = json_object_get(bundle_manifest(self->source.bundle), "files");
    const char *hash = member_string(json_object_get(files, self->launch->source->name), "hash");
    char key[256];
    snprintf(key, sizeof key, "%s %s", hash, self->launch->kernel);
    return device_keep(self->source.plan->device, key, &kind, self, &self->kernel);
}

static void *compile(void *context) {
    compiled_kernel *self = context;
    self->status = self->launch->is_general ? share_general(self)
                                            : compile_launch(self, &self->kernel, &self->usage);
    if (self->status != FFTGEN_OK)
        self->failure = strdup(fftgen_error());
    return NULL;
}

static bool same_kernel(const manifest_launch *one, const manifest_launch *other) {
    return one->source == other->source && strcmp(one->kernel, other->kernel) == 0 &&
           one->threads == other->threads && one->shared_bytes == other->shared_bytes &&
           one->cluster == other->cluster && one->buffer_count == other->buffer_count;
}

/* Finds the plan's kernel for a launch, or adds it and compiles it. NULL means no memory. */
static compiled_kernel *obtain(const kernel_source *source, const manifest_launch *launch,
                               bool in_background) {
    compiled_kernel *self = source->plan->kernels;
    while (self && !same_kernel(self->launch, launch))
        self = self->next;
    if (self)
        return self;
    self = calloc(1, sizeof *self);
    if (!self)
        return NULL;
    *self = (compiled_kernel){.next = source->plan->kernels, .source = *source, .launch = launch};
    source->plan->kernels = self;
    if (in_background && thread_start(&self->thread, compile, self))
        self->is_running = true;
    else
        compile(self);
    return self;
}

static void finish(compiled_kernel *self) {
    if (self->is_running)
        pthread_join(self->thread, NULL);
    self->is_running = false;
}

void kernel_start(const kernel_source *source, const manifest_launch *launch) {
    int helpers = 0;
    for (const compiled_kernel *each = source->plan->kernels; each; each = each->next)
        helpers += each->is_running;
    if (!launch->is_general && helpers < MOST_HELPERS)
        obtain(source, launch, true);
}

fftgen_status kernel_get(const kernel_source *source, const manifest_launch *launch, void **kernel,
                         kernel_usage *usage) {
    compiled_kernel *self = obtain(source, launch, false);
    if (!self)
        return error_no_memory();
    finish(self);
    *kernel = self->kernel;
    *usage = self->usage;
    if (self->status == FFTGEN_OK)
        return FFTGEN_OK;
    if (!self->failure)
        return error_no_memory();
    return error_set(self->status, "kernel %s: %s", launch->kernel, self->failure);
}

void kernels_finish(fftgen_plan *plan) {
    for (compiled_kernel *self = plan->kernels; self; self = self->next)
        finish(self);
}

void kernels_discard(fftgen_plan *plan) {
    while (plan->kernels) {
        compiled_kernel *self = plan->kernels;
        plan->kernels = self->next;
        if (self->status == FFTGEN_OK && !self->launch->is_general)
            plan->device->backend->discard(plan->device, self->kernel);
        free(self->failure);
        free(self);
    }
}
