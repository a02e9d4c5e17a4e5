/* Describing, opening and closing HIP devices, and checking their addresses. */
#include "runtime/hip/as_cuda.h"

#include "format/support/numbers.h"
#include "runtime/cuda/ledger.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define UNIT_REGISTERS 131072 /* HIP reports a block's limit, which is less than any unit has */

static fftgen_status find_device(size_t index) {
    int count = 0;
    TRY(cuda_start_driver());
    TRY(CUDA_CALL(hipGetDeviceCount, &count));
    if (index >= (size_t)count)
        return error_set(FFTGEN_NO_DEVICE, "there is no device hip:%zu: HIP has %d", index, count);
    return FFTGEN_OK;
}

static int attribute(int id, hipDeviceAttribute_t which) {
    int value = 0;
    return hip_api.hipDeviceGetAttribute(&value, which, id) == hipSuccess ? value : 0;
}

static fftgen_status read_profile(int id, fftgen_profile *profile) {
    hip_properties properties = {0};
    int version = 0;
    TRY(CUDA_CALL(hipRuntimeGetVersion, &version));
    TRY(CUDA_CALL(hipGetDevicePropertiesR0600, &properties, id));
    int shared_bytes = attribute(id, hipDeviceAttributeMaxSharedMemoryPerBlock);
    int subgroup = attribute(id, hipDeviceAttributeWarpSize);
    *profile = (fftgen_profile){
        .size = sizeof *profile,
        .target = FFTGEN_HIP,
        .is_gpu = 1,
        .f64 = 1,
        .threads = attribute(id, hipDeviceAttributeMaxThreadsPerBlock),
        .subgroup = subgroup,
        .cluster = 1,
        .units = attribute(id, hipDeviceAttributeMultiprocessorCount),
        .unit_threads = attribute(id, hipDeviceAttributeMaxThreadsPerMultiProcessor),
        .unit_registers = UNIT_REGISTERS,
        /* Where wavefronts have 32 threads, a multiprocessor is a pair of compute units. */
        .unit_shared_bytes = (int64_t)shared_bytes * (subgroup == 32 ? 2 : 1),
        .shared_bytes = shared_bytes,
        .l2_bytes = attribute(id, hipDeviceAttributeL2CacheSize),
        .memory_bytes = (int64_t)properties.totalGlobalMem,
        .binding_bytes = (int64_t)properties.totalGlobalMem,
        /* HIP does not say. The cards with the narrow wavefronts are those made for graphics. */
        .f64_cost = subgroup == 32 ? 32 : 2};
    if (!profile->threads || !profile->shared_bytes)
        return error_set(FFTGEN_DEVICE_ERROR,
                         "hipDeviceGetAttribute does not give the device's limits");
    snprintf(profile->id, sizeof profile->id, "hip:%d", id);
    snprintf(profile->driver, sizeof profile->driver, "HIP %d.%d", version / 10000000,
             version / 100000 % 100);
    /* Several cards share a name such as "AMD Radeon Graphics", and wisdom is kept by the name. */
    snprintf(profile->name, sizeof profile->name, "%.96s (%.*s)", properties.name,
             (int)least((int64_t)strcspn(properties.gcnArchName, ":"), 23), properties.gcnArchName);
    return FFTGEN_OK;
}

static fftgen_status describe(size_t index, fftgen_profile *profile) {
    TRY(find_device(index));
    return read_profile((int)index, profile);
}

/* No context ends here to take the modules with it, so they are unloaded now. */
static void close_device(fftgen_device *device) {
    cuda_device *self = cuda_device_of(device);
    if (self->ledger) {
        ledger_leave(self, true);
        ledger_forget_if_idle(self->home);
    }
    cuda_destroy_streams(self);
    free(self);
}

/* It has no `default_follower`, since HIP does not promise that an event on a blocking stream
 * follows the default one. The ledger then records its events on the default stream itself. */
static fftgen_status create_streams(cuda_device *self) {
    if (self->owns_stream)
        TRY(CUDA_CALL(hipStreamCreateWithFlags, &self->own.stream, hipStreamDefault));
    return CUDA_CALL(hipStreamCreateWithFlags, &self->setup.stream, hipStreamNonBlocking);
}

static fftgen_status complete(cuda_device *self) {
    cuda_scope scope;
    TRY(cuda_enter(self->home, &scope));
    TRY(cuda_leave(scope, create_streams(self)));
    TRY(ledger_join(self));
    self->reaches_host_memory = attribute(self->id, hipDeviceAttributePageableMemoryAccess);
    return read_profile(self->id, &self->base.profile);
}

static fftgen_status create(size_t index, bool owns_stream, hipStream_t stream,
                            fftgen_device **device) {
    TRY(find_device(index));
    cuda_device *self = calloc(1, sizeof *self);
    if (!self)
        return error_no_memory();
    self->id = (int)index;
    self->home = hip_context_of(self->id);
    self->owns_stream = owns_stream;
    self->own = cuda_queue_for(self, stream);
    self->setup = cuda_queue_for(self, NULL);
    fftgen_status status = complete(self);
    if (status != FFTGEN_OK) {
        close_device(&self->base);
        return status;
    }
    device_start(&self->base, &hip_backend);
    self->base.setup_stream = &self->setup;
    *device = &self->base;
    return FFTGEN_OK;
}

static fftgen_status open_device(size_t index, fftgen_device **device) {
    return create(index, true, NULL, device);
}

const backend hip_backend = {.name = "hip",
                             .describe = describe,
                             .open = open_device,
                             .close = close_device,
                             .clear = cuda_set_zero,
                             CUDA_SHARED_CALLS};

/* HIP's releases answer for an unknown address with an error, or with a type of its own. */
fftgen_status cuda_find_allocation(const cuda_device *device, void *handle, hipDeviceptr_t *start,
                                   size_t *bytes) {
    hip_pointer_facts facts = {0};
    if (hip_api.hipPointerGetAttributes(&facts, handle) != hipSuccess ||
        facts.type == hipMemoryTypeUnregistered)
        return FFTGEN_OK;
    if (facts.type == hipMemoryTypeHost && !facts.isManaged && facts.devicePointer != handle)
        return error_set(FFTGEN_INVALID,
                         "kernels cannot reach %p: give what hipHostGetDevicePointer makes of it",
                         handle);
    if (facts.type == hipMemoryTypeDevice && !facts.isManaged && facts.device != device->id)
        return error_set(FFTGEN_INVALID, "it belongs to another device");
    return CUDA_CALL(hipMemGetAddressRange, start, bytes, (uintptr_t)handle);
}

fftgen_status fftgen_hip_device(int ordinal, hipStream_t stream, fftgen_device **device) {
    if (!device)
        return error_set(FFTGEN_INVALID, "the place for the device is NULL");
    *device = NULL;
    if (ordinal < 0)
        return error_set(FFTGEN_INVALID, "the device's ordinal is negative");
    return create((size_t)ordinal, false, stream, device);
}

fftgen_status fftgen_hip_handles(const fftgen_device *device, int *ordinal, hipStream_t *stream) {
    TRY(device_expect(device, &hip_backend));
    if (ordinal)
        *ordinal = cuda_device_of(device)->id;
    if (stream)
        *stream = cuda_device_of(device)->own.stream;
    return FFTGEN_OK;
}
