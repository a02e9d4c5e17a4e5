/* WebGPU devices and their errors, through wgpu-native. It calls the callbacks used here before it
 * returns, on the calling thread. */
#include "runtime/webgpu/shared.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "format/support/system.h"

#define NVIDIA_VENDOR 0x10de
/* Kernels count a window's bytes in 32 signed bits. */
#define WIDEST_WINDOW (UINT64_C(0x80000000) - WINDOW_ALIGNMENT)

struct webgpu_functions webgpu_api;

/* Each release lays out its structures differently, and aborts on those of another. */
static fftgen_status check_release(const char *file, void *handle) {
    uint32_t (*get_version)(void) = NULL;
    *(void **)&get_version = dlsym(handle, "wgpuGetVersion");
    unsigned release = get_version ? get_version() >> 24 : 0;
    if (release == WEBGPU_RELEASE || (release == 0 && WEBGPU_IS_UNNUMBERED))
        return FFTGEN_OK;
    if (release == 0)
        return error_set(FFTGEN_NO_DEVICE,
                         "%s does not tell its release, and this build needs wgpu-native %d", file,
                         WEBGPU_RELEASE);
    return error_set(FFTGEN_NO_DEVICE, "%s is wgpu-native %u, and this build needs %d", file,
                     release, WEBGPU_RELEASE);
}

static library native = {.title = "wgpu-native",
                         .admit = check_release,
                         .files = SYSTEM_WGPU_NATIVE WEBGPU_LIBDIR "/" SYSTEM_WGPU_NATIVE,
                         .functions = WEBGPU_FUNCTIONS(LIBRARY_NAME),
                         .pointers = &webgpu_api,
                         .lock = PTHREAD_MUTEX_INITIALIZER};

/* One instance for the whole process, since wgpu cannot tell another instance's buffers from its
 * own. */
static pthread_mutex_t instance_lock = PTHREAD_MUTEX_INITIALIZER;
static WGPUInstance instance;

static _Thread_local fftgen_status caught;

static int view_length(WGPUStringView view) {
    if (!view.data)
        return 0;
    return (int)(view.length == WGPU_STRLEN ? strlen(view.data) : view.length);
}

static const char *view_text(WGPUStringView view) {
    return view.data ? view.data : "";
}

/* Keeps the first error, with each run of white space made one space. */
static void catch_error(WGPUErrorType type, WGPUStringView message) {
    if (type == WGPUErrorType_NoError || caught != FFTGEN_OK)
        return;
    char line[768];
    size_t length = 0;
    for (int i = 0; i < view_length(message) && length + 1 < sizeof line; i++) {
        if ((unsigned char)message.data[i] > ' ')
            line[length++] = message.data[i];
        else if (length > 0 && line[length - 1] != ' ')
            line[length++] = ' ';
    }
    line[length] = '\0';
    /* wgpu-native files a lack of memory under validation, so only its words tell. */
    bool no_memory = type == WGPUErrorType_OutOfMemory || strstr(line, "Not enough memory");
    caught = error_set(no_memory ? FFTGEN_NO_MEMORY : FFTGEN_DEVICE_ERROR, "WebGPU: %s", line);
}

static void on_uncaptured(const WGPUDevice *device, WGPUErrorType type, WGPUStringView message,
                          void *first, void *second) {
    (void)device, (void)first, (void)second;
    catch_error(type, message);
}

static void on_lost(const WGPUDevice *device, WGPUDeviceLostReason reason, WGPUStringView message,
                    void *first, void *second) {
    (void)device, (void)reason, (void)first, (void)second;
    catch_error(WGPUErrorType_Unknown, message);
}

static void on_scope(WGPUPopErrorScopeStatus status, WGPUErrorType type, WGPUStringView message,
                     void *first, void *second) {
    (void)status, (void)first, (void)second;
    catch_error(type, message);
}

/* A device that we opened sends its errors to our callback, on the thread that caused them. It
 * needs no error scopes, and so no lock, and threads can compile side by side. */
void webgpu_watch(webgpu_device *device) {
    caught = FFTGEN_OK;
    if (device->is_ours)
        return;
    pthread_mutex_lock(&device->scope_lock);
    webgpu_api.wgpuDevicePushErrorScope(device->handle, WGPUErrorFilter_Validation);
    webgpu_api.wgpuDevicePushErrorScope(device->handle, WGPUErrorFilter_OutOfMemory);
}

fftgen_status webgpu_verdict(webgpu_device *device) {
    if (device->is_ours)
        return caught;
    WGPUPopErrorScopeCallbackInfo callback = {.mode = WGPUCallbackMode_AllowSpontaneous,
                                              .callback = on_scope};
    webgpu_api.wgpuDevicePopErrorScope(device->handle, callback);
    webgpu_api.wgpuDevicePopErrorScope(device->handle, callback);
    pthread_mutex_unlock(&device->scope_lock);
    return caught;
}

WGPUCommandEncoder webgpu_begin(webgpu_device *device) {
    webgpu_watch(device);
    return webgpu_api.wgpuDeviceCreateCommandEncoder(device->handle, NULL);
}

fftgen_status webgpu_submit(webgpu_device *device, WGPUCommandEncoder encoder) {
    WGPUCommandBuffer commands = webgpu_api.wgpuCommandEncoderFinish(encoder, NULL);
    fftgen_status status = webgpu_verdict(device);
    if (status == FFTGEN_OK)
        webgpu_api.wgpuQueueSubmit(device->queue, 1, &commands);
    webgpu_api.wgpuCommandBufferRelease(commands);
    webgpu_api.wgpuCommandEncoderRelease(encoder);
    return status;
}

fftgen_status webgpu_collect_garbage(webgpu_device *device) {
    return webgpu_submit(device, webgpu_begin(device));
}

/* A device that was lost says so while it is polled. */
fftgen_status webgpu_wait(fftgen_device *device) {
    caught = FFTGEN_OK;
    webgpu_api.wgpuDevicePoll(((webgpu_device *)device)->handle, true, NULL);
    return caught;
}

/* A lower type is better: discrete GPUs come first, then integrated ones, then CPUs. */
static WGPUAdapterType type_of(WGPUAdapter adapter) {
    WGPUAdapterInfo info = {0};
    webgpu_api.wgpuAdapterGetInfo(adapter, &info);
    WGPUAdapterType type = info.adapterType;
    webgpu_api.wgpuAdapterInfoFreeMembers(info);
    return type;
}

static void sort_best_first(WGPUAdapter *adapters, size_t count) {
    for (size_t i = 1; i < count; i++) {
        WGPUAdapter adapter = adapters[i];
        size_t at = i;
        for (; at > 0 && type_of(adapters[at - 1]) > type_of(adapter); at--)
            adapters[at] = adapters[at - 1];
        adapters[at] = adapter;
    }
}

static fftgen_status pick_adapter(size_t index, WGPUAdapter *adapter) {
    WGPUInstanceExtras extras = {.chain.sType = (WGPUSType)WGPUSType_InstanceExtras,
                                 .backends = WGPUInstanceBackend_Primary};
    if (!instance)
        instance =
            webgpu_api.wgpuCreateInstance(&(WGPUInstanceDescriptor){.nextInChain = &extras.chain});
    size_t count = instance ? webgpu_api.wgpuInstanceEnumerateAdapters(instance, NULL, NULL) : 0;
    if (index >= count)
        return error_set(FFTGEN_NO_DEVICE, "there is no device webgpu:%zu: WebGPU has %zu", index,
                         count);
    WGPUAdapter *adapters = calloc(count, sizeof *adapters);
    if (!adapters)
        return error_no_memory();
    count = webgpu_api.wgpuInstanceEnumerateAdapters(instance, NULL, adapters);
    sort_best_first(adapters, count);
    *adapter = adapters[index];
    for (size_t i = 0; i < count; i++) {
        if (i != index)
            webgpu_api.wgpuAdapterRelease(adapters[i]);
    }
    free(adapters);
    return *adapter ? FFTGEN_OK : error_set(FFTGEN_NO_DEVICE, "webgpu:%zu has gone", index);
}

/* An adapter may give only one device, so none is kept. The caller releases it. */
static fftgen_status find_adapter(size_t index, WGPUAdapter *adapter) {
    TRY(library_load(&native));
    pthread_mutex_lock(&instance_lock);
    fftgen_status status = pick_adapter(index, adapter);
    pthread_mutex_unlock(&instance_lock);
    return status;
}

static uint64_t smaller(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

static fftgen_status check_limits(WGPUStatus status) {
    if (status == WGPUStatus_Success)
        return FFTGEN_OK;
    return error_set(FFTGEN_DEVICE_ERROR, "WebGPU does not give the device's limits");
}

static void read_limits(const WGPULimits *limits, fftgen_profile *profile) {
    uint64_t binding = smaller(limits->maxStorageBufferBindingSize, limits->maxBufferSize);
    *profile =
        (fftgen_profile){.size = sizeof *profile,
                         .id = "webgpu",
                         .name = "the program's WebGPU device",
                         .target = FFTGEN_WGSL,
                         .is_gpu = 1,
                         .threads = (int32_t)smaller(limits->maxComputeInvocationsPerWorkgroup,
                                                     limits->maxComputeWorkgroupSizeX),
                         .cluster = 1,
                         .shared_bytes = limits->maxComputeWorkgroupStorageSize,
                         .binding_bytes = (int64_t)smaller(binding, WIDEST_WINDOW)};
}

static fftgen_status read_profile(WGPUAdapter adapter, size_t index, fftgen_profile *profile) {
    WGPULimits limits = {0};
    WGPUAdapterInfo info = {0};
    TRY(check_limits(webgpu_api.wgpuAdapterGetLimits(adapter, &limits)));
    webgpu_api.wgpuAdapterGetInfo(adapter, &info);
    read_limits(&limits, profile);
    profile->is_gpu = info.adapterType != WGPUAdapterType_CPU;
    profile->subgroup = info.vendorID == NVIDIA_VENDOR ? 32 : 0;
    snprintf(profile->id, sizeof profile->id, "webgpu:%zu", index);
    snprintf(profile->name, sizeof profile->name, "%.*s", view_length(info.device),
             view_text(info.device));
    snprintf(profile->driver, sizeof profile->driver, "%.*s", view_length(info.description),
             view_text(info.description));
    webgpu_api.wgpuAdapterInfoFreeMembers(info);
    return FFTGEN_OK;
}

static fftgen_status describe(size_t index, fftgen_profile *profile) {
    WGPUAdapter adapter = NULL;
    TRY(find_adapter(index, &adapter));
    fftgen_status status = read_profile(adapter, index, profile);
    webgpu_api.wgpuAdapterRelease(adapter);
    return status;
}

static void on_device(WGPURequestDeviceStatus status, WGPUDevice device, WGPUStringView message,
                      void *result, void *unused) {
    (void)unused;
    if (status == WGPURequestDeviceStatus_Success)
        *(WGPUDevice *)result = device;
    else
        error_record("WebGPU gave no device: %.*s", view_length(message), view_text(message));
}

static fftgen_status request_device(WGPUAdapter adapter, size_t index, fftgen_device **device) {
    fftgen_profile profile;
    TRY(read_profile(adapter, index, &profile));
    WGPULimits limits = {0};
    TRY(check_limits(webgpu_api.wgpuAdapterGetLimits(adapter, &limits)));
    WGPUFeatureName timestamps = WGPUFeatureName_TimestampQuery;
    WGPUDeviceDescriptor descriptor = {
        .requiredFeatureCount = webgpu_api.wgpuAdapterHasFeature(adapter, timestamps) != 0,
        .requiredFeatures = &timestamps,
        .requiredLimits = &limits,
        .deviceLostCallbackInfo = {.mode = WGPUCallbackMode_AllowSpontaneous, .callback = on_lost},
        .uncapturedErrorCallbackInfo = {.callback = on_uncaptured}};
    WGPUDevice handle = NULL;
    WGPURequestDeviceCallbackInfo callback = {
        .mode = WGPUCallbackMode_AllowSpontaneous, .callback = on_device, .userdata1 = &handle};
    webgpu_api.wgpuAdapterRequestDevice(adapter, &descriptor, callback);
    if (!handle)
        return FFTGEN_DEVICE_ERROR;
    fftgen_status status = fftgen_webgpu_device(handle, device);
    webgpu_api.wgpuDeviceRelease(handle);
    if (status == FFTGEN_OK) {
        (*device)->profile = profile;
        ((webgpu_device *)*device)->is_ours = true;
    }
    return status;
}

static fftgen_status open_device(size_t index, fftgen_device **device) {
    WGPUAdapter adapter = NULL;
    TRY(find_adapter(index, &adapter));
    fftgen_status status = request_device(adapter, index, device);
    webgpu_api.wgpuAdapterRelease(adapter);
    return status;
}

static void close_device(fftgen_device *device) {
    webgpu_device *self = (webgpu_device *)device;
    if (self->is_ours)
        webgpu_wait(device);
    /* A device that is released may report its loss, which must not replace the thread's error. */
    caught = FFTGEN_DEVICE_ERROR;
    webgpu_api.wgpuQueueRelease(self->queue);
    webgpu_api.wgpuDeviceRelease(self->handle);
    pthread_mutex_destroy(&self->scope_lock);
    free(self);
}

const backend webgpu_backend = {.name = "webgpu",
                                .describe = describe,
                                .open = open_device,
                                .close = close_device,
                                .wait = webgpu_wait,
                                .allocate = webgpu_allocate,
                                .release = webgpu_release,
                                .inspect = webgpu_inspect,
                                .write = webgpu_write,
                                .read = webgpu_read,
                                .compile = webgpu_compile,
                                .discard = webgpu_discard,
                                .dispatch = webgpu_dispatch,
                                .clear = webgpu_clear,
                                .execute = webgpu_execute,
                                .copy = webgpu_copy,
                                .time = webgpu_time};

fftgen_status fftgen_webgpu_device(WGPUDevice handle, fftgen_device **device) {
    if (device)
        *device = NULL;
    if (!handle || !device)
        return error_set(FFTGEN_INVALID, "the WebGPU device or the place for ours is NULL");
    TRY(library_load(&native));
    WGPULimits limits = {0};
    TRY(check_limits(webgpu_api.wgpuDeviceGetLimits(handle, &limits)));
    webgpu_device *self = calloc(1, sizeof *self);
    if (!self)
        return error_no_memory();
    webgpu_api.wgpuDeviceAddRef(handle);
    self->handle = handle;
    self->queue = webgpu_api.wgpuDeviceGetQueue(handle);
    self->limits = limits;
    read_limits(&self->limits, &self->base.profile);
    pthread_mutex_init(&self->scope_lock, NULL);
    device_start(&self->base, &webgpu_backend);
    *device = &self->base;
    return FFTGEN_OK;
}

fftgen_status fftgen_webgpu_handles(const fftgen_device *device, WGPUDevice *handle,
                                    WGPUQueue *queue) {
    TRY(device_expect(device, &webgpu_backend));
    if (handle)
        *handle = ((const webgpu_device *)device)->handle;
    if (queue)
        *queue = ((const webgpu_device *)device)->queue;
    return FFTGEN_OK;
}
