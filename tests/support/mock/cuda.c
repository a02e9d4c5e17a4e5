/* The CUDA driver's device, contexts, memory and modules. */
#include "tests/support/mock/cuda.h"

#include <stdio.h>
#include <string.h>

#define MOST_PUSHES 8

static CUcontext primary; /* NULL while it is not active */
static atomic_int primary_references;
static unsigned long long primary_id;
static _Thread_local CUcontext pushed[MOST_PUSHES];
static _Thread_local int depth;

/* Lists that are linked through `owner`. */
static mock_object *allocations;
static mock_object *modules;
static pthread_mutex_t modules_lock = PTHREAD_MUTEX_INITIALIZER;

CUcontext mock_green_context(void) {
    static char green;
    return (CUcontext)&green;
}

CUcontext mock_current_context(void) {
    if (depth > 0)
        return pushed[depth - 1];
    mock_breaches++;
    return NULL;
}

void mock_set_in_context(bool is_in) {
    static char context;
    if (is_in)
        pushed[depth++] = (CUcontext)&context;
    else
        depth--;
}

CUresult mock_cuda_create(const char *call, void **made, size_t bytes) {
    mock_current_context();
    if (mock_fails(call, CALL_NEEDED))
        return CUDA_ERROR_OUT_OF_MEMORY;
    *made = mock_create(bytes);
    return CUDA_SUCCESS;
}

static void unlist(mock_object **list, const mock_object *object) {
    if (*list == object)
        *list = object->owner;
    for (mock_object *each = *list; each; each = each->owner) {
        if (each->owner == object)
            each->owner = object->owner;
    }
}

static mock_object *object_at(CUdeviceptr address) {
    return (mock_object *)(uintptr_t)(address - offsetof(mock_object, data));
}

mock_object *mock_memory_at(CUdeviceptr address) {
    for (mock_object *each = allocations; each; each = each->owner) {
        if (address >= (uintptr_t)each->data && address - (uintptr_t)each->data < each->bytes)
            return each;
    }
    return NULL;
}

void mock_free_memory(CUdeviceptr address) {
    mock_expect_unused(object_at(address));
    if (mock_traits.cuda_memory_bytes)
        unlist(&allocations, object_at(address));
    mock_release(object_at(address));
}

#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters,readability-non-const-parameter): the API fixes them. */
static CUresult start(unsigned flags) {
    return ANSWER(CALL_NEEDED);
}

static CUresult get_version(int *version) {
    *version = mock_traits.cuda_driver ? mock_traits.cuda_driver : 13000;
    return ANSWER(CALL_NEEDED);
}

static CUresult get_error(CUresult error, const char **words) {
    *words = "a fault that the test made";
    return CUDA_SUCCESS;
}

static CUresult count_devices(int *count) {
    *count = 1;
    return ANSWER(CALL_NEEDED);
}

static CUresult get_device(CUdevice *device, int index) {
    *device = 0;
    return ANSWER(CALL_NEEDED);
}

static CUresult get_name(char *name, int bytes, CUdevice device) {
    snprintf(name, (size_t)bytes, "mock");
    return ANSWER(CALL_NEEDED);
}

/* What an H100 adds, so that the planner chooses clusters. */
static int hopper_attribute(CUdevice_attribute which) {
    switch (which) {
    case CU_DEVICE_ATTRIBUTE_CLUSTER_LAUNCH:
        return 1;
    case CU_DEVICE_ATTRIBUTE_WARP_SIZE:
        return 32;
    case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT:
        return 132;
    case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR:
        return 2048;
    case CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR:
        return 65536;
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR:
        return 228 << 10;
    case CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE:
        return 50 << 20;
    default:
        return 0;
    }
}

static CUresult get_attribute(int *value, CUdevice_attribute which, CUdevice device) {
    int major = mock_traits.cuda_major ? mock_traits.cuda_major : 8;
    *value = major >= 9 ? hopper_attribute(which) : 0;
    if (which == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)
        *value = major;
    if (which == CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK)
        *value = 1024;
    if (which == CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)
        *value = major >= 9 ? 227 << 10 : 48 << 10;
    if (which == CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS)
        *value = mock_traits.cuda_reaches_host_memory;
    return ANSWER(CALL_OPTIONAL);
}

static CUresult get_memory(size_t *bytes, CUdevice device) {
    *bytes = mock_traits.cuda_memory_bytes ? mock_traits.cuda_memory_bytes : 1 << 30;
    return ANSWER(CALL_NEEDED);
}

static CUresult retain_context(CUcontext *context, CUdevice device) {
    if (FAILS(CALL_NEEDED))
        return CUDA_ERROR_UNKNOWN;
    if (primary_references == 0) {
        primary = mock_create(0);
        primary_id++;
    }
    primary_references++;
    *context = primary;
    return CUDA_SUCCESS;
}

/* A context takes its modules with it. Anything else that is left counts as a leak. */
static CUresult release_context(CUdevice device) {
    if (--primary_references > 0)
        return CUDA_SUCCESS;
    while (modules) {
        mock_object *next = modules->owner;
        mock_release(modules);
        modules = next;
    }
    mock_release(primary);
    primary = NULL;
    return CUDA_SUCCESS;
}

static CUresult get_state(CUdevice device, unsigned *flags, int *is_active) {
    *is_active = primary != NULL;
    return CUDA_SUCCESS;
}

static CUresult get_current(CUcontext *context) {
    *context = depth ? pushed[depth - 1] : NULL;
    return ANSWER(CALL_CONTEXT);
}

static CUresult get_context_device(CUdevice *device) {
    mock_current_context();
    *device = 0;
    return ANSWER(CALL_NEEDED);
}

static CUresult get_context_id(CUcontext context, unsigned long long *id) {
    *id = primary_id;
    return ANSWER(CALL_NEEDED);
}

static CUresult push(CUcontext context) {
    if (FAILS(CALL_CONTEXT) || depth == MOST_PUSHES)
        return CUDA_ERROR_UNKNOWN;
    pushed[depth++] = context;
    mock_retain(primary); /* so that one that is never popped shows as a leak */
    return CUDA_SUCCESS;
}

static CUresult pop(CUcontext *context) {
    *context = mock_current_context();
    depth--;
    mock_release(primary);
    return CUDA_SUCCESS;
}

static CUresult get_green_context(CUstream stream, void **green) {
    *green = mock_current_context() == mock_green_context() ? mock_green_context() : NULL;
    return CUDA_SUCCESS;
}

static CUresult allocate(CUdeviceptr *address, size_t bytes) {
    mock_unsafe_call();
    size_t taken = bytes;
    for (const mock_object *each = allocations; each; each = each->owner)
        taken += each->bytes;
    if (mock_traits.cuda_memory_bytes && taken > mock_traits.cuda_memory_bytes)
        return CUDA_ERROR_OUT_OF_MEMORY;
    mock_object *made = NULL;
    CUresult result = mock_cuda_create(__func__, (void **)&made, bytes);
    if (!made)
        return result;
    *address = (uintptr_t)made->data;
    if (mock_traits.cuda_memory_bytes) {
        made->owner = allocations;
        allocations = made;
    }
    return result;
}

static CUresult release(CUdeviceptr address) {
    mock_wait_for_all();
    mock_free_memory(address);
    return CUDA_SUCCESS;
}

static CUresult inspect(unsigned count, CUpointer_attribute *asked, void **answers,
                        CUdeviceptr address) {
    mock_current_context();
    const mock_object *memory =
        mock_traits.cuda_memory_bytes ? mock_memory_at(address) : object_at(address);
    for (unsigned i = 0; memory && i < count; i++) {
        if (asked[i] == CU_POINTER_ATTRIBUTE_MEMORY_TYPE)
            *(unsigned *)answers[i] =
                mock_traits.cuda_memory_is_pinned ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE;
        if (asked[i] == CU_POINTER_ATTRIBUTE_CONTEXT)
            *(CUcontext *)answers[i] = primary;
        if (asked[i] == CU_POINTER_ATTRIBUTE_DEVICE_POINTER)
            *(CUdeviceptr *)answers[i] = mock_traits.cuda_has_second_addresses ? ~address : address;
        if (asked[i] == CU_POINTER_ATTRIBUTE_RANGE_START_ADDR)
            *(CUdeviceptr *)answers[i] = (uintptr_t)memory->data;
        if (asked[i] == CU_POINTER_ATTRIBUTE_RANGE_SIZE)
            *(size_t *)answers[i] = memory->bytes;
    }
    return ANSWER(CALL_NEEDED);
}

static CUresult load_module(CUmodule *module, const void *image) {
    if (mock_traits.cuda_refuses_cubins)
        return CUDA_ERROR_INVALID_IMAGE;
    mock_wait_for_all();
    CUresult result = mock_cuda_create(__func__, (void **)module, 0);
    if (result != CUDA_SUCCESS)
        return result;
    pthread_mutex_lock(&modules_lock);
    ((mock_object *)*module)->flags = strstr(image, ".entry clear") ? MOCK_OWN_KERNELS : 0;
    ((mock_object *)*module)->owner = modules;
    modules = (mock_object *)*module;
    pthread_mutex_unlock(&modules_lock);
    return CUDA_SUCCESS;
}

static CUresult unload_module(CUmodule module) {
    mock_expect_unused(module);
    mock_wait_for_all();
    pthread_mutex_lock(&modules_lock);
    unlist(&modules, (mock_object *)module);
    pthread_mutex_unlock(&modules_lock);
    mock_release(module);
    return CUDA_SUCCESS;
}

static CUresult get_function(CUfunction *function, CUmodule module, const char *name) {
    *function = (CUfunction)module;
    return ANSWER(CALL_NEEDED);
}

static CUresult get_limit(int *value, CUfunction_attribute which, CUfunction function) {
    *value = which == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK ? 1024 : 0;
    if (which == CU_FUNC_ATTRIBUTE_PTX_VERSION)
        *value = mock_traits.cuda_compiled_for;
    return ANSWER(CALL_NEEDED);
}

static CUresult set_limit(CUfunction function, CUfunction_attribute which, int value) {
    return ANSWER(CALL_OPTIONAL);
}

static CUresult get_cluster_size(int *blocks, CUfunction function, const CUlaunchConfig *launch) {
    *blocks = mock_cluster_limit(launch->hStream);
    return ANSWER(CALL_OPTIONAL);
}

static CUresult count_clusters(int *count, CUfunction function, const CUlaunchConfig *launch) {
    *count = (int)launch->attrs->value.clusterDim.x <= mock_cluster_limit(launch->hStream);
    return ANSWER(CALL_NEEDED);
}

/* NOLINTEND(misc-unused-parameters,readability-non-const-parameter) */

static const mock_function device_functions[] = {
    MOCK(cuInit, start),
    MOCK(cuDriverGetVersion, get_version),
    MOCK(cuGetErrorString, get_error),
    MOCK(cuDeviceGetCount, count_devices),
    MOCK(cuDeviceGet, get_device),
    MOCK(cuDeviceGetName, get_name),
    MOCK(cuDeviceGetAttribute, get_attribute),
    MOCK(cuDeviceTotalMem, get_memory),
    MOCK(cuDevicePrimaryCtxRetain, retain_context),
    MOCK(cuDevicePrimaryCtxRelease, release_context),
    MOCK(cuDevicePrimaryCtxGetState, get_state),
    MOCK(cuCtxGetCurrent, get_current),
    MOCK(cuCtxGetDevice, get_context_device),
    MOCK(cuCtxGetId, get_context_id),
    MOCK(cuCtxPushCurrent, push),
    MOCK(cuCtxPopCurrent, pop),
    {"cuStreamGetGreenCtx", (void (*)(void))get_green_context}, /* which older headers lack */
    MOCK(cuMemAlloc, allocate),
    MOCK(cuMemFree, release),
    MOCK(cuPointerGetAttributes, inspect),
    MOCK(cuModuleLoadData, load_module),
    MOCK(cuModuleUnload, unload_module),
    MOCK(cuModuleGetFunction, get_function),
    MOCK(cuFuncGetAttribute, get_limit),
    MOCK(cuFuncSetAttribute, set_limit),
    MOCK(cuOccupancyMaxPotentialClusterSize, get_cluster_size),
    MOCK(cuOccupancyMaxActiveClusters, count_clusters),
    {NULL, NULL},
};

mock_call *mock_cuda_function(const char *name) {
    const mock_function *lists[] = {device_functions, mock_work_functions, mock_nvrtc_functions};
    size_t length = strlen(name);
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        for (const mock_function *each = lists[i]; each->name; each++) {
            if (strncmp(name, each->name, length) == 0 && strchr("_", each->name[length]))
                return each->function;
        }
    }
    return NULL;
}

static void fill(library *wanted, const mock_function *mocks) {
    void (**pointer)(void) = wanted->pointers;
    for (const char *name = wanted->functions; *name; name += strlen(name) + 1, pointer++) {
        for (const mock_function *each = mocks; each->name; each++) {
            if (strcmp(name, each->name) == 0)
                *pointer = each->function;
        }
    }
}

void mock_cuda(library *wanted) {
    bool is_for_nvrtc = strncmp(wanted->functions, "nvrtc", 5) == 0 ||
                        strcmp(wanted->functions, "cuDriverGetVersion") == 0;
    if (is_for_nvrtc) {
        fill(wanted, mock_nvrtc_functions);
    } else {
        fill(wanted, device_functions);
        fill(wanted, mock_work_functions);
    }
}
