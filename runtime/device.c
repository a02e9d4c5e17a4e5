/* Finding and opening devices, their lifetime, their buffers, and the workspaces kept on them. */
#include "runtime/plan.h"

#include "format/support/sized.h"
#include "runtime/kept.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define KEPT_WORKSPACES 64
#define WORKSPACE_SHARE 8 /* other queues' workspaces may take an eighth of the memory */

/* Best first. One that this build lacks has no `api`. */
static const struct {
    const char *name;
    const backend *api;
} backends[] = {
#ifdef HAVE_CUDA
    {"cuda", &cuda_backend},
#else
    {"cuda", NULL},
#endif
#ifdef HAVE_OPENCL
    {"opencl", &opencl_backend},
#else
    {"opencl", NULL},
#endif
#ifdef HAVE_WEBGPU
    {"webgpu", &webgpu_backend},
#else
    {"webgpu", NULL},
#endif
/* It has not run on AMD's hardware, so their cards go to OpenCL unless HIP is named. */
#ifdef HAVE_HIP
    {"hip", &hip_backend},
#else
    {"hip", NULL},
#endif
};

void device_start(fftgen_device *device, const backend *api) {
    device->backend = api;
    device->profile.size = sizeof device->profile;
    device->references = 1;
    pthread_mutex_init(&device->lock, NULL);
    pthread_mutex_init(&device->kept_lock, NULL);
}

fftgen_status device_expect(const fftgen_device *device, const backend *api) {
    if (!device)
        return error_set(FFTGEN_INVALID, "the device or plan is NULL");
    if (api && device->backend != api)
        return error_set(FFTGEN_INVALID, "this call is for %s, and the device is %s", api->name,
                         device->backend->name);
    return FFTGEN_OK;
}

/* All GPUs rank before any other device. An API is loaded only when the search reaches it. */
static fftgen_status find_ranked(size_t rank, fftgen_profile *profile) {
    size_t seen = 0;
    for (int wants_gpu = 1; wants_gpu >= 0; wants_gpu--) {
        for (size_t i = 0; i < COUNT_OF(backends); i++) {
            const backend *api = backends[i].api;
            for (size_t index = 0; api && api->describe(index, profile) == FFTGEN_OK; index++) {
                if ((profile->is_gpu != 0) != wants_gpu)
                    continue;
                if (seen == rank)
                    return FFTGEN_OK;
                seen++;
            }
        }
    }
    if (seen > 0)
        return error_set(FFTGEN_NO_DEVICE, "there are only %zu devices", seen);
    return error_set(FFTGEN_NO_DEVICE,
                     "no CUDA, OpenCL or WebGPU device was found; PoCL makes one of the CPU");
}

fftgen_status fftgen_device_list(size_t index, fftgen_profile *profile) {
    fftgen_profile found;
    TRY(find_ranked(index, &found));
    found.size = sizeof found; /* a back end need not set it */
    return sized_copy(profile, &found, SIZED_PROFILE);
}

fftgen_status fftgen_device_open(const char *name, fftgen_device **device) {
    if (!device)
        return error_set(FFTGEN_INVALID, "the place for the device is NULL");
    *device = NULL;
    fftgen_profile best;
    if (!name) {
        TRY(find_ranked(0, &best));
        name = best.id;
    }
    size_t length = strcspn(name, ":");
    const char *index = name[length] ? name + length + 1 : "0";
    bool is_number = index[0] && !index[strspn(index, "0123456789")];
    for (size_t i = 0; is_number && i < COUNT_OF(backends); i++) {
        if (strlen(backends[i].name) != length || strncmp(name, backends[i].name, length) != 0)
            continue;
        if (!backends[i].api)
            return error_set(FFTGEN_NO_DEVICE, "this build has no %s back end", backends[i].name);
        return backends[i].api->open(strtoul(index, NULL, 10), device);
    }
    return error_set(FFTGEN_INVALID,
                     "the device '%s' is not cuda, opencl, webgpu or hip with an optional :INDEX",
                     name);
}

fftgen_status fftgen_device_profile(const fftgen_device *device, fftgen_profile *profile) {
    TRY(device_expect(device, NULL));
    return sized_copy(profile, &device->profile, SIZED_PROFILE);
}

fftgen_status fftgen_device_wait(fftgen_device *device) {
    TRY(device_expect(device, NULL));
    return device->backend->wait(device);
}

void fftgen_device_close(fftgen_device *device) {
    if (!device)
        return;
    pthread_mutex_lock(&device->lock);
    bool is_last = --device->references == 0;
    pthread_mutex_unlock(&device->lock);
    if (is_last) {
        device_destroy_kept(device);
        pthread_mutex_destroy(&device->kept_lock);
        pthread_mutex_destroy(&device->lock);
        device->backend->close(device);
    }
}

int64_t device_reach(const fftgen_device *device) {
    return device->profile.binding_bytes > 0 ? device->profile.binding_bytes : INT64_MAX;
}

static void drop_workspaces(fftgen_device *device, struct workspace *list) {
    while (list) {
        struct workspace *next = list->next;
        if (list->handle)
            device->backend->release(device, list->handle);
        free(list);
        list = next;
    }
}

void device_add_plan(fftgen_device *device) {
    pthread_mutex_lock(&device->lock);
    device->references++;
    device->plans++;
    pthread_mutex_unlock(&device->lock);
}

void device_remove_plan(fftgen_device *device) {
    struct workspace *unwanted = NULL;
    pthread_mutex_lock(&device->lock);
    if (--device->plans == 0) {
        unwanted = device->workspaces;
        device->workspaces = NULL;
    }
    pthread_mutex_unlock(&device->lock);
    drop_workspaces(device, unwanted);
    fftgen_device_close(device);
}

/* No API tells of a queue's end, so the workspaces that were used longest ago make way. */
static void trim_workspaces(fftgen_device *device) {
    int64_t memory = device->profile.memory_bytes;
    int64_t room = memory > 0 ? memory / WORKSPACE_SHARE : INT64_MAX;
    struct workspace **link = &device->workspaces->next;
    for (int count = 1; *link && count < KEPT_WORKSPACES && (*link)->bytes <= room; count++) {
        room -= (*link)->bytes;
        link = &(*link)->next;
    }
    drop_workspaces(device, *link);
    *link = NULL;
}

fftgen_status device_workspace(fftgen_device *device, void *stream, int64_t bytes, void **handle) {
    const backend *api = device->backend;
    *handle = NULL;
    if (api->captured_workspace)
        TRY(api->captured_workspace(device, stream, bytes, handle));
    if (*handle)
        return FFTGEN_OK;
    uint64_t queue = 0;
    if (api->identify)
        TRY(api->identify(device, stream, &queue));
    struct workspace **link = &device->workspaces;
    while (*link && (*link)->queue != queue)
        link = &(*link)->next;
    struct workspace *kept = *link ? *link : calloc(1, sizeof *kept);
    if (!kept)
        return error_no_memory();
    /* Moves it to the front. */
    *link = kept->next;
    kept->next = device->workspaces;
    device->workspaces = kept;
    if (kept->bytes < bytes) {
        if (kept->handle)
            api->release(device, kept->handle);
        *kept = (struct workspace){.next = kept->next, .queue = queue};
        trim_workspaces(device);
        TRY(api->allocate(device, bytes, handle));
        kept->handle = *handle;
        kept->bytes = bytes;
    }
    *handle = kept->handle;
    return FFTGEN_OK;
}

fftgen_status fftgen_buffer_create(fftgen_device *device, int64_t bytes, fftgen_buffer *buffer) {
    TRY(device_expect(device, NULL));
    if (!buffer)
        return error_set(FFTGEN_INVALID, "the place for the buffer is NULL");
    *buffer = (fftgen_buffer){0};
    if (bytes < 0)
        return error_set(FFTGEN_INVALID, "a buffer cannot have %" PRId64 " bytes", bytes);
    /* Some drivers allocate lazily, and would fail only at the first use. */
    if (device->profile.memory_bytes > 0 && bytes > device->profile.memory_bytes)
        return error_set(FFTGEN_NO_MEMORY, "cannot allocate %" PRId64 " bytes: %s has %" PRId64,
                         bytes, device->profile.name, device->profile.memory_bytes);
    void *handle = NULL;
    TRY(device->backend->allocate(device, greatest(bytes, 1), &handle));
    *buffer = (fftgen_buffer){handle, 0, bytes};
    return FFTGEN_OK;
}

static fftgen_status check_transfer(fftgen_device *device, fftgen_buffer buffer, const void *host,
                                    int64_t bytes) {
    TRY(device_expect(device, NULL));
    if (bytes == 0)
        return FFTGEN_OK;
    if (!buffer.handle || !host)
        return error_set(FFTGEN_INVALID, "one end of the transfer is NULL");
    int64_t first = 0;
    int64_t end = 0;
    TRY(device->backend->inspect(device, buffer.handle, &first, &end));
    if (buffer.bytes) {
        first = 0;
        end = least(end, greatest(buffer.bytes, 0));
    }
    if (bytes < 0 || buffer.offset < first || buffer.offset > end - bytes)
        return error_set(FFTGEN_INVALID,
                         "a buffer of %" PRId64 " bytes is too small for %" PRId64
                         " bytes at offset %" PRId64,
                         end, bytes, buffer.offset);
    return FFTGEN_OK;
}

fftgen_status fftgen_buffer_write(fftgen_device *device, fftgen_buffer buffer, const void *from,
                                  int64_t bytes) {
    TRY(check_transfer(device, buffer, from, bytes));
    return bytes ? device->backend->write(device, buffer, from, bytes) : FFTGEN_OK;
}

fftgen_status fftgen_buffer_read(fftgen_device *device, fftgen_buffer buffer, void *to,
                                 int64_t bytes) {
    TRY(check_transfer(device, buffer, to, bytes));
    return bytes ? device->backend->read(device, buffer, to, bytes) : FFTGEN_OK;
}

void fftgen_buffer_destroy(fftgen_device *device, fftgen_buffer buffer) {
    if (device && buffer.handle)
        device->backend->release(device, buffer.handle);
}
