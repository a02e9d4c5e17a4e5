/* OpenCL devices and their memory, through the ICD loader. */
#include "runtime/opencl/place.h"
#include "runtime/opencl/shared.h"

#include <CL/cl_ext.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "format/support/system.h"

#define MOST_PLATFORMS 16
#define MOST_DEVICES 64
#define NVIDIA_VENDOR 0x10de

struct opencl_functions opencl_api;

static library loader = {.title = "the OpenCL loader",
                         .files = SYSTEM_OPENCL_LOADER,
                         .functions = OPENCL_FUNCTIONS(LIBRARY_NAME),
                         .pointers = &opencl_api,
                         .lock = PTHREAD_MUTEX_INITIALIZER};

fftgen_status opencl_check(cl_int result, const char *call) {
    if (result == CL_SUCCESS)
        return FFTGEN_OK;
    if (result == CL_MEM_OBJECT_ALLOCATION_FAILURE || result == CL_OUT_OF_HOST_MEMORY ||
        result == CL_INVALID_BUFFER_SIZE)
        return error_set(FFTGEN_NO_MEMORY, "%s failed: out of memory (OpenCL error %d)", call,
                         result);
    return error_set(FFTGEN_DEVICE_ERROR, "%s failed with OpenCL error %d", call, result);
}

/* Reads a number of 32 or 64 bits; 0 if the device has none. */
static int64_t number(cl_device_id id, cl_device_info which) {
    union {
        cl_uint narrow;
        cl_ulong wide;
    } value = {.wide = 0};
    size_t bytes = 0;
    if (opencl_api.clGetDeviceInfo(id, which, sizeof value, &value, &bytes) != CL_SUCCESS)
        return 0;
    return bytes == sizeof value.narrow ? value.narrow : (int64_t)value.wide;
}

static void read_text(cl_device_id id, cl_device_info which, char *to, int bytes) {
    char whole[1024] = "";
    opencl_api.clGetDeviceInfo(id, which, sizeof whole - 1, whole, NULL);
    snprintf(to, (size_t)bytes, "%.*s", bytes - 1, whole);
}

static bool has_extension(cl_device_id id, const char *name) {
    char names[16384] = "";
    opencl_api.clGetDeviceInfo(id, CL_DEVICE_EXTENSIONS, sizeof names - 1, names, NULL);
    return strstr(names, name) != NULL;
}

static bool is_gpu(cl_device_id id) {
    return (number(id, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_GPU) != 0;
}

/* Lists the devices of every platform, GPUs first. */
static size_t list_devices(cl_device_id devices[MOST_DEVICES]) {
    /* Some drivers start up unsafely if two threads get here together. */
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    cl_platform_id platforms[MOST_PLATFORMS];
    cl_device_id found[MOST_DEVICES];
    cl_uint platform_count = 0;
    cl_uint count = 0;
    pthread_mutex_lock(&lock);
    if (opencl_api.clGetPlatformIDs(MOST_PLATFORMS, platforms, &platform_count) != CL_SUCCESS)
        platform_count = 0;
    for (cl_uint i = 0; i < platform_count && i < MOST_PLATFORMS && count < MOST_DEVICES; i++) {
        cl_uint more = 0;
        if (opencl_api.clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, MOST_DEVICES - count,
                                      found + count, &more) == CL_SUCCESS)
            count = count + more < MOST_DEVICES ? count + more : MOST_DEVICES;
    }
    pthread_mutex_unlock(&lock);
    size_t listed = 0;
    for (int wants_gpu = 1; wants_gpu >= 0; wants_gpu--) {
        for (cl_uint i = 0; i < count; i++) {
            if (is_gpu(found[i]) == wants_gpu)
                devices[listed++] = found[i];
        }
    }
    return listed;
}

static fftgen_status find_device(size_t index, cl_device_id *id) {
    cl_device_id devices[MOST_DEVICES];
    TRY(library_load(&loader));
    size_t count = list_devices(devices);
    if (index >= count)
        return error_set(FFTGEN_NO_DEVICE, "there is no device opencl:%zu: OpenCL has %zu", index,
                         count);
    *id = devices[index];
    return FFTGEN_OK;
}

static void read_profile(cl_device_id id, fftgen_profile *profile) {
    size_t widths[16] = {SIZE_MAX};
    opencl_api.clGetDeviceInfo(id, CL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof widths, widths, NULL);
    size_t threads = (size_t)number(id, CL_DEVICE_MAX_WORK_GROUP_SIZE);
    *profile = (fftgen_profile){.size = sizeof *profile,
                                .id = "opencl",
                                .target = FFTGEN_OPENCL,
                                .is_gpu = is_gpu(id),
                                .f64 = number(id, CL_DEVICE_DOUBLE_FP_CONFIG) != 0,
                                .threads = (int32_t)(threads < widths[0] ? threads : widths[0]),
                                .cluster = 1,
                                .units = (int32_t)number(id, CL_DEVICE_MAX_COMPUTE_UNITS),
                                .shared_bytes = number(id, CL_DEVICE_LOCAL_MEM_SIZE),
                                .l2_bytes = number(id, CL_DEVICE_GLOBAL_MEM_CACHE_SIZE),
                                .memory_bytes = number(id, CL_DEVICE_GLOBAL_MEM_SIZE),
                                .binding_bytes = number(id, CL_DEVICE_MAX_MEM_ALLOC_SIZE)};
    if (number(id, CL_DEVICE_VENDOR_ID) == NVIDIA_VENDOR) {
        profile->subgroup = 32;
        profile->unit_registers = (int32_t)number(id, CL_DEVICE_REGISTERS_PER_BLOCK_NV);
        profile->l2_bytes = 0;       /* the figure that it gives is not the L2's */
        profile->shared_bytes -= 16; /* its compiler takes a few bytes for itself */
    }
    read_text(id, CL_DEVICE_NAME, profile->name, sizeof profile->name);
    read_text(id, CL_DRIVER_VERSION, profile->driver, sizeof profile->driver);
    cl_device_id devices[MOST_DEVICES];
    for (size_t i = list_devices(devices); i-- > 0;) {
        if (devices[i] == id)
            snprintf(profile->id, sizeof profile->id, "opencl:%d", (int)i);
    }
}

static fftgen_status describe(size_t index, fftgen_profile *profile) {
    cl_device_id id = NULL;
    TRY(find_device(index, &id));
    read_profile(id, profile);
    return FFTGEN_OK;
}

static fftgen_status open_device(size_t index, fftgen_device **device) {
    cl_device_id id = NULL;
    cl_platform_id platform = NULL;
    TRY(find_device(index, &id));
    TRY(OPENCL_CALL(clGetDeviceInfo, id, CL_DEVICE_PLATFORM, sizeof platform, &platform, NULL));
    cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, (cl_context_properties)platform, 0};
    cl_int result = CL_SUCCESS;
    cl_context context = opencl_api.clCreateContext(properties, 1, &id, NULL, NULL, &result);
    TRY(opencl_check(result, "clCreateContext"));
    cl_command_queue queue =
        opencl_api.clCreateCommandQueue(context, id, CL_QUEUE_PROFILING_ENABLE, &result);
    fftgen_status status = opencl_check(result, "clCreateCommandQueue");
    if (status == FFTGEN_OK) {
        status = fftgen_opencl_device(queue, device);
        opencl_api.clReleaseCommandQueue(queue);
    }
    opencl_api.clReleaseContext(context);
    return status;
}

static void close_device(fftgen_device *device) {
    opencl_device *self = (opencl_device *)device;
    opencl_api.clFinish(self->queue);
    opencl_api.clReleaseCommandQueue(self->queue);
    opencl_api.clReleaseContext(self->context);
    free(self);
}

static fftgen_status wait_device(fftgen_device *device) {
    return OPENCL_CALL(clFinish, ((opencl_device *)device)->queue);
}

static fftgen_status allocate(fftgen_device *device, int64_t bytes, void **handle) {
    cl_int result = CL_SUCCESS;
    *handle = opencl_api.clCreateBuffer(((opencl_device *)device)->context, CL_MEM_READ_WRITE,
                                        (size_t)bytes, NULL, &result);
    fftgen_status status = opencl_check(result, "clCreateBuffer");
    status = result == CL_OUT_OF_RESOURCES ? FFTGEN_NO_MEMORY : status;
    if (status != FFTGEN_OK)
        return error_set(status, "cannot allocate %" PRId64 " bytes: %s", bytes, fftgen_error());
    return FFTGEN_OK;
}

static void release(fftgen_device *device, void *handle) {
    (void)device;
    opencl_api.clReleaseMemObject(handle);
}

static fftgen_status inspect(fftgen_device *device, void *handle, int64_t *first, int64_t *end) {
    cl_context context = NULL;
    size_t size = 0;
    TRY(OPENCL_CALL(clGetMemObjectInfo, handle, CL_MEM_CONTEXT, sizeof context, &context, NULL));
    TRY(OPENCL_CALL(clGetMemObjectInfo, handle, CL_MEM_SIZE, sizeof size, &size, NULL));
    if (context != ((opencl_device *)device)->context)
        return error_set(FFTGEN_INVALID, "it belongs to another context");
    *first = 0;
    *end = (int64_t)size;
    return FFTGEN_OK;
}

static fftgen_status locate(void *handle, bool reads, bool writes, void **whole, int64_t *origin) {
    cl_mem_flags flags = 0;
    cl_mem_object_type type = 0;
    TRY(OPENCL_CALL(clGetMemObjectInfo, handle, CL_MEM_TYPE, sizeof type, &type, NULL));
    if (type != CL_MEM_OBJECT_BUFFER)
        return error_set(FFTGEN_INVALID, "it is an image or a pipe");
    TRY(OPENCL_CALL(clGetMemObjectInfo, handle, CL_MEM_FLAGS, sizeof flags, &flags, NULL));
    if (writes && (flags & CL_MEM_READ_ONLY))
        return error_set(FFTGEN_INVALID, "it is CL_MEM_READ_ONLY, and this plan writes it");
    if (reads && (flags & CL_MEM_WRITE_ONLY))
        return error_set(FFTGEN_INVALID, "it is CL_MEM_WRITE_ONLY, and this plan reads it");
    return opencl_check(opencl_place(opencl_api.clGetMemObjectInfo, handle, whole, origin),
                        "clGetMemObjectInfo");
}

fftgen_status opencl_keep_order(const opencl_device *device) {
    if (device->properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
        return OPENCL_CALL(clEnqueueBarrierWithWaitList, device->queue, 0, NULL, NULL);
    return FFTGEN_OK;
}

static fftgen_status check_transfer(cl_int result, const char *call) {
    if (result == CL_INVALID_OPERATION)
        return error_set(FFTGEN_INVALID, "the buffer's CL_MEM_HOST_ flag forbids %s", call);
    return opencl_check(result, call);
}

#define TRANSFER(function, ...) check_transfer(opencl_api.function(__VA_ARGS__), #function)

/* A blocking write may return before the device has the data, and other queues must see it. */
static fftgen_status write_buffer(fftgen_device *device, fftgen_buffer to, const void *from,
                                  int64_t bytes) {
    const opencl_device *self = (const opencl_device *)device;
    TRY(opencl_keep_order(self));
    TRY(TRANSFER(clEnqueueWriteBuffer, self->queue, to.handle, CL_TRUE, (size_t)to.offset,
                 (size_t)bytes, from, 0, NULL, NULL));
    return wait_device(device);
}

static fftgen_status read_buffer(fftgen_device *device, fftgen_buffer from, void *to,
                                 int64_t bytes) {
    const opencl_device *self = (const opencl_device *)device;
    TRY(opencl_keep_order(self));
    return TRANSFER(clEnqueueReadBuffer, self->queue, from.handle, CL_TRUE, (size_t)from.offset,
                    (size_t)bytes, to, 0, NULL, NULL);
}

const backend opencl_backend = {.name = "opencl",
                                .describe = describe,
                                .open = open_device,
                                .close = close_device,
                                .wait = wait_device,
                                .allocate = allocate,
                                .release = release,
                                .inspect = inspect,
                                .write = write_buffer,
                                .read = read_buffer,
                                .compile = opencl_compile,
                                .discard = opencl_discard,
                                .dispatch = opencl_dispatch,
                                .clear = opencl_clear,
                                .locate = locate,
                                .identify = opencl_identify,
                                .copy = opencl_copy,
                                .time = opencl_time};

static fftgen_status read_queue(cl_command_queue queue, opencl_device *facts) {
    if (!queue)
        return error_set(FFTGEN_INVALID, "the OpenCL queue is NULL");
    facts->queue = queue;
    TRY(OPENCL_CALL(clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT, sizeof facts->context,
                    &facts->context, NULL));
    TRY(OPENCL_CALL(clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE, sizeof facts->id, &facts->id,
                    NULL));
    return OPENCL_CALL(clGetCommandQueueInfo, queue, CL_QUEUE_PROPERTIES, sizeof facts->properties,
                       &facts->properties, NULL);
}

/* The loader would jump through a null pointer for a call that an older driver lacks. */
static fftgen_status check_device(const opencl_device *self, const char *version) {
    const fftgen_profile *profile = &self->base.profile;
    if (!version[0] || !profile->threads || !profile->shared_bytes)
        return error_set(FFTGEN_DEVICE_ERROR, "clGetDeviceInfo does not give the device's limits");
    if (strncmp(version, "OpenCL 1.0", 10) == 0 || strncmp(version, "OpenCL 1.1", 10) == 0)
        return error_set(FFTGEN_UNSUPPORTED, "%s has %s, and OpenCL 1.2 is needed", profile->name,
                         version);
    if (!number(self->id, CL_DEVICE_COMPILER_AVAILABLE) ||
        !number(self->id, CL_DEVICE_ENDIAN_LITTLE))
        return error_set(FFTGEN_UNSUPPORTED, "%s has no compiler, or is not little-endian",
                         profile->name);
    char kind[32];
    read_text(self->id, CL_DEVICE_PROFILE, kind, sizeof kind);
    if (strcmp(kind, "EMBEDDED_PROFILE") == 0 && !has_extension(self->id, "cles_khr_int64"))
        return error_set(FFTGEN_UNSUPPORTED, "%s has no 64-bit integers", profile->name);
    return FFTGEN_OK;
}

fftgen_status fftgen_opencl_device(cl_command_queue queue, fftgen_device **device) {
    if (!device)
        return error_set(FFTGEN_INVALID, "the place for the device is NULL");
    *device = NULL;
    opencl_device facts = {0};
    TRY(library_load(&loader));
    TRY(read_queue(queue, &facts));
    char version[128];
    read_text(facts.id, CL_DEVICE_VERSION, version, sizeof version);
    read_profile(facts.id, &facts.base.profile);
    TRY(check_device(&facts, version));
    facts.has_nvidia_driver = has_extension(facts.id, "cl_nv_compiler_options");
    facts.emulates_fma = !(number(facts.id, CL_DEVICE_SINGLE_FP_CONFIG) & CL_FP_FMA);
    facts.is_pocl = strstr(version, "PoCL") || strstr(version, "pocl");
    /* PoCL caches kernels itself, and compiles one again when it is asked for the binary. */
    facts.base.has_own_cache = facts.is_pocl;
    opencl_device *self = malloc(sizeof *self);
    if (!self)
        return error_no_memory();
    *self = facts;
    opencl_api.clRetainContext(self->context);
    opencl_api.clRetainCommandQueue(queue);
    device_start(&self->base, &opencl_backend);
    *device = &self->base;
    return FFTGEN_OK;
}

fftgen_status fftgen_opencl_handles(const fftgen_device *device, cl_context *context,
                                    cl_device_id *id, cl_command_queue *queue) {
    TRY(device_expect(device, &opencl_backend));
    const opencl_device *self = (const opencl_device *)device;
    if (context)
        *context = self->context;
    if (id)
        *id = self->id;
    if (queue)
        *queue = self->queue;
    return FFTGEN_OK;
}

fftgen_status fftgen_opencl_execute(const fftgen_plan *plan, const fftgen_launch *launch,
                                    cl_command_queue queue, cl_uint wait_count,
                                    const cl_event *wait_list, cl_event *event) {
    const opencl_device *self = (const opencl_device *)plan_device(plan);
    opencl_device facts = {0};
    if (event)
        *event = NULL;
    TRY(device_expect(plan_device(plan), &opencl_backend));
    TRY(read_queue(queue, &facts));
    if (facts.context != self->context || facts.id != self->id)
        return error_set(FFTGEN_INVALID, "the queue belongs to another context or device");
    if (wait_count && !wait_list)
        return error_set(FFTGEN_INVALID, "the list of events to wait for is NULL");
    bool is_unordered = (facts.properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0;
    opencl_chain chain = {.queue = queue,
                          .is_unordered = is_unordered,
                          .keeps_events = is_unordered || event,
                          .wait_count = wait_count,
                          .wait_list = wait_count ? wait_list : NULL};
    fftgen_status status = launch_run(plan, launch, &chain);
    if (status == FFTGEN_OK && event && chain.last) {
        *event = chain.last;
        opencl_api.clRetainEvent(*event);
    } else if (status == FFTGEN_OK && event) {
        /* An empty batch enqueues nothing, and still needs an event. */
        status = OPENCL_CALL(clEnqueueMarkerWithWaitList, queue, chain.wait_count, chain.wait_list,
                             event);
    }
    opencl_chain_release(&chain);
    return status;
}
