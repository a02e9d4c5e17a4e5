/* HIP's runtime and hiprtc. Most calls are those of the mock CUDA driver, which take the same
 * arguments. A thread starts on a device that the mock does not list, so a call that is made
 * without hipSetDevice counts as a breach. */
#include "runtime/hip/api.h"
#include "tests/support/mock/cuda.h"

#include <stdio.h>
#include <string.h>

static _Thread_local int current = MOCK_HIP_OTHER_DEVICE;

int mock_hip_current_device(void) {
    return current;
}

#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters,readability-non-const-parameter): the API fixes them. */
static hipError_t get_version(int *version) {
    *version = 60342134;
    return ANSWER(CALL_NEEDED);
}

static hipError_t get_device(int *device) {
    *device = current;
    return ANSWER(CALL_CONTEXT);
}

static hipError_t set_device(int device) {
    if (device != MOCK_HIP_OTHER_DEVICE && FAILS(CALL_CONTEXT))
        return CUDA_ERROR_UNKNOWN;
    if (device != current)
        mock_set_in_context(device != MOCK_HIP_OTHER_DEVICE);
    current = device;
    return hipSuccess;
}

static hipError_t get_attribute(int *value, hipDeviceAttribute_t which, int device) {
    *value = 0;
    if (which == hipDeviceAttributeMaxThreadsPerBlock)
        *value = 1024;
    if (which == hipDeviceAttributeMaxSharedMemoryPerBlock)
        *value = 64 << 10;
    if (which == hipDeviceAttributeWarpSize)
        *value = 64;
    return ANSWER(CALL_OPTIONAL);
}

static hipError_t get_properties(hip_properties *properties, int device) {
    *properties = (hip_properties){
        .name = "mock", .totalGlobalMem = 1 << 30, .gcnArchName = MOCK_HIP_ARCHITECTURE};
    return ANSWER(CALL_NEEDED);
}

static const mock_object *memory_at(hipDeviceptr_t address) {
    if (mock_traits.cuda_memory_bytes)
        return mock_memory_at(address);
    return (mock_object *)(address - offsetof(mock_object, data));
}

static hipError_t inspect(hip_pointer_facts *facts, const void *address) {
    mock_current_context();
    if (!memory_at((uintptr_t)address))
        return CUDA_ERROR_INVALID_VALUE;
    *facts = (hip_pointer_facts){
        .type = mock_traits.cuda_memory_is_pinned ? hipMemoryTypeHost : hipMemoryTypeDevice,
        .device = mock_traits.hip_memory_is_elsewhere ? MOCK_HIP_OTHER_DEVICE : 0,
        .devicePointer = mock_traits.cuda_has_second_addresses ? NULL : (void *)address};
    return ANSWER(CALL_NEEDED);
}

static hipError_t get_range(hipDeviceptr_t *start, size_t *bytes, hipDeviceptr_t address) {
    *start = (uintptr_t)memory_at(address)->data;
    *bytes = memory_at(address)->bytes;
    return ANSWER(CALL_NEEDED);
}

static hipError_t launch(hipFunction_t function, unsigned x, unsigned y, unsigned z, unsigned width,
                         unsigned height, unsigned layers, unsigned shared, hipStream_t stream,
                         void **arguments, void **more) {
    __typeof__(cuLaunchKernelEx) *start =
        (__typeof__(cuLaunchKernelEx) *)mock_cuda_function("cuLaunchKernelEx");
    CUlaunchAttribute no_cluster = {.value.clusterDim = {1, 1, 1}};
    CUlaunchConfig config = {.hStream = (CUstream)stream, .attrs = &no_cluster};
    return start(&config, (CUfunction)function, arguments, more);
}

static int compile(void *program, int count, const char **options) {
    mock_breaches += strcmp(options[0], "--offload-arch=" MOCK_HIP_ARCHITECTURE) != 0;
    return FAILS(CALL_NEEDED);
}

/* NOLINTEND(misc-unused-parameters,readability-non-const-parameter) */

#define OWN(name, mock)                                                                            \
    { #name, (void (*)(void))(mock) }

static const mock_function own[] = {
    OWN(hipRuntimeGetVersion, get_version),
    OWN(hipGetDevice, get_device),
    OWN(hipSetDevice, set_device),
    OWN(hipDeviceGetAttribute, get_attribute),
    OWN(hipGetDevicePropertiesR0600, get_properties),
    OWN(hipPointerGetAttributes, inspect),
    OWN(hipMemGetAddressRange, get_range),
    OWN(hipModuleLaunchKernel, launch),
    OWN(hiprtcCompileProgram, compile),
};

/* Any other has CUDA's name, but for its prefix. */
static const char *const renamed[][2] = {
    {"hipDrvGetErrorString", "cuGetErrorString"},
    {"hipGetDeviceCount", "cuDeviceGetCount"},
    {"hipStreamCreateWithFlags", "cuStreamCreate"},
    {"hipEventCreateWithFlags", "cuEventCreate"},
    {"hipMalloc", "cuMemAlloc"},
    {"hipFree", "cuMemFree"},
    {"hiprtcGetCodeSize", "nvrtcGetCUBINSize"},
    {"hiprtcGetCode", "nvrtcGetCUBIN"},
};

static mock_call *find(const char *name) {
    for (size_t i = 0; i < COUNT_OF(own); i++) {
        if (strcmp(name, own[i].name) == 0)
            return own[i].function;
    }
    for (size_t i = 0; i < COUNT_OF(renamed); i++) {
        if (strcmp(name, renamed[i][0]) == 0)
            return mock_cuda_function(renamed[i][1]);
    }
    char other[64];
    snprintf(other, sizeof other, "%s%s", strncmp(name, "hiprtc", 6) == 0 ? "nv" : "cu", name + 3);
    return mock_cuda_function(other);
}

void mock_hip(library *wanted) {
    mock_call **pointer = wanted->pointers;
    for (const char *name = wanted->functions; *name; name += strlen(name) + 1)
        *pointer++ = find(name);
}
