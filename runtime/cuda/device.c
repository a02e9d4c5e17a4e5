/* Describing, opening and closing CUDA devices. */
#include "runtime/cuda/launch.h"

#include <stdio.h>
#include <stdlib.h>

#define FIRST_DRIVER_TO_OVERLAP 12030 /* an earlier one cannot capture such launches in a graph */

static fftgen_status find_device(size_t index, CUdevice *id) {
    int count = 0;
    TRY(cuda_start_driver());
    TRY(CUDA_CALL(cuDeviceGetCount, &count));
    if (index >= (size_t)count)
        return error_set(FFTGEN_NO_DEVICE, "there is no device cuda:%zu: CUDA has %d", index,
                         count);
    return CUDA_CALL(cuDeviceGet, id, (int)index);
}

static int attribute(CUdevice id, CUdevice_attribute which) {
    int value = 0;
    return cuda_api.cuDeviceGetAttribute(&value, which, id) == CUDA_SUCCESS ? value : 0;
}

/* The bus moves its width twice in each of its own cycles. */
static int64_t memory_rate(CUdevice id) {
    int64_t bus_bytes = attribute(id, CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH) / 8;
    int64_t memory_clock = attribute(id, CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE);
    int64_t clock = attribute(id, CU_DEVICE_ATTRIBUTE_CLOCK_RATE);
    return clock > 0 ? 2 * bus_bytes * memory_clock / clock : 0;
}

static fftgen_status read_profile(CUdevice id, fftgen_profile *profile) {
    int architecture = 10 * attribute(id, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
                       attribute(id, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
    /* The most that the architecture allows. Asking about this card takes a context. */
    int cluster = architecture == 90 ? 2 * CUDA_PORTABLE_CLUSTER : CUDA_PORTABLE_CLUSTER;
    int version = 0;
    size_t memory = 0;
    TRY(CUDA_CALL(cuDriverGetVersion, &version));
    TRY(CUDA_CALL(cuDeviceTotalMem, &memory, id));
    *profile = (fftgen_profile){
        .size = sizeof *profile,
        .target = FFTGEN_CUDA,
        .is_gpu = 1,
        .architecture = architecture,
        .f64 = 1,
        .threads = attribute(id, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK),
        .subgroup = attribute(id, CU_DEVICE_ATTRIBUTE_WARP_SIZE),
        .cluster = attribute(id, CU_DEVICE_ATTRIBUTE_CLUSTER_LAUNCH) ? cluster : 1,
        .progress = architecture >= 70, /* where PTX's acquire and release begin */
        .units = attribute(id, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
        .unit_threads = attribute(id, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR),
        .unit_registers = attribute(id, CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR),
        .unit_shared_bytes =
            attribute(id, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR),
        .shared_bytes = attribute(id, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN),
        .l2_bytes = attribute(id, CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE),
        .memory_bytes = (int64_t)memory,
        .binding_bytes = (int64_t)memory,
        .memory_rate = memory_rate(id),
        .f64_cost = attribute(id, CU_DEVICE_ATTRIBUTE_SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO)};
    if (architecture < 10 || !profile->threads || !profile->shared_bytes)
        return error_set(FFTGEN_DEVICE_ERROR,
                         "cuDeviceGetAttribute does not give the device's limits");
    snprintf(profile->id, sizeof profile->id, "cuda:%d", id);
    snprintf(profile->driver, sizeof profile->driver, "CUDA %d.%d", version / 1000,
             version % 1000 / 10);
    return CUDA_CALL(cuDeviceGetName, profile->name, (int)sizeof profile->name, id);
}

static fftgen_status describe(size_t index, fftgen_profile *profile) {
    CUdevice id = 0;
    TRY(find_device(index, &id));
    return read_profile(id, profile);
}

static bool is_primary_active(CUdevice id) {
    unsigned flags = 0;
    int is_active = 1;
    cuda_api.cuDevicePrimaryCtxGetState(id, &flags, &is_active);
    return is_active;
}

static void close_device(fftgen_device *device) {
    cuda_device *self = cuda_device_of(device);
    if (self->own_module)
        ledger_drop_module(self, self->own_module);
    if (self->ledger)
        ledger_leave(self, false);
    cuda_destroy_streams(self);
    if (self->holds_primary) {
        cuda_api.cuDevicePrimaryCtxRelease(self->id);
        if (!is_primary_active(self->id))
            ledger_forget(self->home);
    }
    free(self);
}

static fftgen_status hold_primary(cuda_device *self) {
    TRY(CUDA_CALL(cuDevicePrimaryCtxRetain, &self->home, self->id));
    self->holds_primary = true;
    return FFTGEN_OK;
}

/* Finds the card and the home of a program's context, which is current. */
static fftgen_status find_home(cuda_device *self) {
    TRY(CUDA_CALL(cuCtxGetDevice, &self->id));
    if (is_primary_active(self->id)) {
        TRY(hold_primary(self));
        if (self->home == self->own.context || cuda_current_is_green())
            return FFTGEN_OK;
        cuda_api.cuDevicePrimaryCtxRelease(self->id);
        self->holds_primary = false;
    }
    self->home = self->own.context;
    return FFTGEN_OK;
}

static fftgen_status create_streams(cuda_device *self) {
    /* A blocking stream, so that it keeps order with a caller's work on the default stream. */
    if (self->owns_stream)
        TRY(CUDA_CALL(cuStreamCreate, &self->own.stream, CU_STREAM_DEFAULT));
    TRY(CUDA_CALL(cuStreamCreate, &self->default_follower, CU_STREAM_DEFAULT));
    self->setup.context = self->home;
    TRY(CUDA_CALL(cuStreamCreate, &self->setup.stream, CU_STREAM_NON_BLOCKING));
    return CUDA_CALL(cuStreamCreate, &self->free_stream, CU_STREAM_NON_BLOCKING);
}

/* A smaller card of an architecture, or a partition of one, may hold fewer blocks in a cluster. */
static fftgen_status ask_for_cluster(cuda_device *self) {
    cuda_scope scope;
    cuda_load_own_kernels(self);
    TRY(cuda_enter(self->own.context, &scope));
    self->base.profile.cluster = cuda_cluster_limit(self, &self->own);
    return cuda_leave(scope, FFTGEN_OK);
}

static fftgen_status complete(cuda_device *self) {
    cuda_scope scope;
    if (self->owns_stream) {
        TRY(hold_primary(self));
        self->own.context = self->home;
    } else {
        TRY(cuda_enter(self->own.context, &scope));
        TRY(cuda_leave(scope, find_home(self)));
    }
    TRY(cuda_enter(self->home, &scope));
    TRY(cuda_leave(scope, create_streams(self)));
    TRY(ledger_join(self));
    TRY(read_profile(self->id, &self->base.profile));
    self->reaches_host_memory = attribute(self->id, CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS);
    int version = 0;
    TRY(CUDA_CALL(cuDriverGetVersion, &version));
    self->overlaps_kernels = self->base.profile.architecture >= CUDA_FIRST_TO_OVERLAP &&
                             version >= FIRST_DRIVER_TO_OVERLAP;
    return self->base.profile.cluster > 1 ? ask_for_cluster(self) : FFTGEN_OK;
}

/* With no context it takes the primary one of the device `id`, and makes a stream. */
static fftgen_status create(CUdevice id, CUcontext context, CUstream stream,
                            fftgen_device **device) {
    cuda_device *self = calloc(1, sizeof *self);
    if (!self)
        return error_no_memory();
    *self = (cuda_device){
        .id = id, .own = {.context = context, .stream = stream}, .owns_stream = !context};
    fftgen_status status = complete(self);
    if (status != FFTGEN_OK) {
        close_device(&self->base);
        return status;
    }
    device_start(&self->base, &cuda_backend);
    self->base.setup_stream = &self->setup;
    *device = &self->base;
    return FFTGEN_OK;
}

static fftgen_status open_device(size_t index, fftgen_device **device) {
    CUdevice id = 0;
    TRY(find_device(index, &id));
    return create(id, NULL, NULL, device);
}

const backend cuda_backend = {.name = "cuda",
                              .describe = describe,
                              .open = open_device,
                              .close = close_device,
                              .clear = cuda_clear,
                              CUDA_SHARED_CALLS};

fftgen_status cuda_find_allocation(const cuda_device *device, void *handle, CUdeviceptr *start,
                                   size_t *bytes) {
    CUpointer_attribute asked[] = {
        CU_POINTER_ATTRIBUTE_MEMORY_TYPE,      CU_POINTER_ATTRIBUTE_IS_MANAGED,
        CU_POINTER_ATTRIBUTE_CONTEXT,          CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,
        CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, CU_POINTER_ATTRIBUTE_RANGE_SIZE,
        CU_POINTER_ATTRIBUTE_DEVICE_POINTER};
    unsigned type = 0;
    unsigned is_managed = 0;
    CUcontext context = NULL;
    int ordinal = 0;
    size_t size = 0;
    CUdeviceptr for_kernels = 0;
    void *answers[] = {&type, &is_managed, &context, &ordinal, start, &size, &for_kernels};
    CUdeviceptr address = (CUdeviceptr)(uintptr_t)handle;
    TRY(CUDA_CALL(cuPointerGetAttributes, COUNT_OF(asked), asked, answers, address));
    if (type == 0 || size == 0)
        return FFTGEN_OK;
    /* Registered and write-combined memory may have a second address. */
    if (type == CU_MEMORYTYPE_HOST && !is_managed && for_kernels != address)
        return error_set(FFTGEN_INVALID,
                         "kernels cannot reach %p: give what cuMemHostGetDevicePointer makes of it",
                         handle);
    /* Memory from a pool belongs to a device, but to no context. */
    if (type == CU_MEMORYTYPE_DEVICE && !is_managed &&
        (context ? context != device->home : ordinal != device->id))
        return error_set(FFTGEN_INVALID, "it belongs to another context");
    *bytes = size;
    return FFTGEN_OK;
}

fftgen_status fftgen_cuda_device(CUcontext context, CUstream stream, fftgen_device **device) {
    if (!device)
        return error_set(FFTGEN_INVALID, "the place for the device is NULL");
    *device = NULL;
    TRY(cuda_start_driver());
    if (!context)
        TRY(CUDA_CALL(cuCtxGetCurrent, &context));
    if (!context)
        return error_set(FFTGEN_INVALID,
                         "this thread has no current CUDA context; cudaSetDevice makes one");
    return create(0, context, stream, device);
}

fftgen_status fftgen_cuda_handles(const fftgen_device *device, CUcontext *context,
                                  CUstream *stream) {
    TRY(device_expect(device, &cuda_backend));
    if (context)
        *context = cuda_device_of(device)->own.context;
    if (stream)
        *stream = cuda_device_of(device)->own.stream;
    return FFTGEN_OK;
}
