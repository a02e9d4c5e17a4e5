/* A program's own WebGPU device, with the default limits, and its own encoders. */
#include "fftgen-webgpu.h"
#include "tests/runtime/pairs.h"

#include <malloc.h>
#include <wgpu.h>

#define DENSE "c2c f32 2 batch=5"

static void on_adapter(WGPURequestAdapterStatus status, WGPUAdapter adapter, WGPUStringView message,
                       void *result, void *unused) {
    (void)status, (void)message, (void)unused;
    *(WGPUAdapter *)result = adapter;
}

static void on_device(WGPURequestDeviceStatus status, WGPUDevice device, WGPUStringView message,
                      void *result, void *unused) {
    (void)status, (void)message, (void)unused;
    *(WGPUDevice *)result = device;
}

static void submit(fftgen_device *device, fftgen_webgpu_binding **bindings, int count) {
    WGPUDevice handle = NULL;
    WGPUQueue queue = NULL;
    fftgen_webgpu_handles(device, &handle, &queue);
    WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(handle, NULL);
    for (int i = 0; i < count; i++)
        tap_ok(fftgen_webgpu_encode(bindings[i], encoder), "a binding is encoded");
    WGPUCommandBuffer commands = wgpuCommandEncoderFinish(encoder, NULL);
    wgpuQueueSubmit(queue, 1, &commands);
    wgpuCommandBufferRelease(commands);
    wgpuCommandEncoderRelease(encoder);
}

static void test_bindings(fftgen_device *device) {
    fftgen_plan *plan = pairs_plan(device, DENSE, NULL);
    fftgen_launch whole = pairs_launch(device, 200);
    fftgen_launch launches[] = {whole, whole};
    fftgen_webgpu_binding *bindings[2] = {NULL};
    for (int i = 0; i < 2; i++) {
        launches[i].batch = 5 + 60 * i;
        launches[i].out.offset = 1000 * i;
        launches[i].scale = 2 + i;
        tap_ok(fftgen_webgpu_bind(plan, &launches[i], &bindings[i]), "a launch is bound");
    }
    fftgen_plan_destroy(plan);
    tap_check(!pairs_are_right(device, &launches[0]), "binding runs nothing");
    submit(device, bindings, 2);
    tap_check(pairs_are_right(device, &launches[0]) && pairs_are_right(device, &launches[1]),
              "two launches in one submission each see their own arguments");
    fftgen_buffer_write(device, whole.out, &(float){0.5F}, sizeof(float));
    submit(device, bindings, 1);
    fftgen_webgpu_unbind(bindings[0]);
    fftgen_webgpu_unbind(bindings[1]);
    tap_check(pairs_are_right(device, &launches[0]), "a binding serves again");
    pairs_launch_free(device, &whole);
}

/* With no error handler on the device, an error that escaped the scopes would abort. */
static void test_errors(fftgen_device *device, WGPUDevice handle, WGPUDevice other) {
    fftgen_plan *plan = pairs_plan(device, DENSE, NULL);
    fftgen_launch good = pairs_launch(device, 5);
    const struct {
        WGPUDevice owner;
        WGPUBufferUsage usage;
        const char *cause;
    } faults[] = {{handle, WGPUBufferUsage_Uniform, "Storage"},
                  {handle, WGPUBufferUsage_Storage, "CopyDst"},
                  {other, WGPUBufferUsage_Storage | WGPUBufferUsage_CopyDst, "another context"}};
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        fftgen_launch bad = good;
        WGPUBufferDescriptor descriptor = {.usage = faults[i].usage, .size = 80};
        bad.workspace.handle = wgpuDeviceCreateBuffer(faults[i].owner, &descriptor);
        tap_refused(fftgen_execute(plan, &bad), FFTGEN_INVALID, faults[i].cause,
                    "an unfit workspace: %s", faults[i].cause);
        tap_check(fftgen_buffer_read(device, bad.workspace, &(float){0}, 4) != FFTGEN_OK,
                  "which cannot be read either");
        wgpuBufferRelease(bad.workspace.handle);
    }
    tap_check(fftgen_execute(plan, &good) == FFTGEN_OK && pairs_are_right(device, &good),
              "the device still works");
    pairs_launch_free(device, &good);
    fftgen_plan_destroy(plan);
}

static void test_transfers(fftgen_device *device, WGPUDevice handle) {
    WGPUBufferDescriptor descriptor = {.usage = WGPUBufferUsage_Storage, .size = 8};
    fftgen_buffer closed = {wgpuDeviceCreateBuffer(handle, &descriptor), 0, 0};
    descriptor.usage |= WGPUBufferUsage_CopyDst;
    fftgen_buffer inward = {wgpuDeviceCreateBuffer(handle, &descriptor), 0, 0};
    char data[8] = "";
    tap_refused(fftgen_buffer_write(device, closed, data, 8), FFTGEN_INVALID, "CopyDst",
                "a write names the usage that it lacks");
    tap_refused(fftgen_buffer_read(device, inward, data, 8), FFTGEN_INVALID, "CopySrc",
                "so does a read");
    tap_ok(fftgen_buffer_write(device, inward, data, 8), "whole words need CopyDst alone");
    tap_refused(fftgen_buffer_write(device, inward, data, 6), FFTGEN_INVALID, "part of a 32-bit",
                "part of a word is read first");
    wgpuBufferRelease(closed.handle);
    wgpuBufferRelease(inward.handle);
}

/* What malloc has given out, which is 0 if a sanitizer has replaced it. */
static int64_t heap_bytes(void) {
    struct mallinfo2 heap = mallinfo2();
    return (int64_t)(heap.uordblks + heap.hblkhd);
}

static void check_growth(int64_t before, const char *what) {
    int64_t growth = heap_bytes() - before;
    if (before == 0)
        tap_skip("malloc keeps no count", "%s", what);
    else
        tap_check(growth < 4 << 20, "%s leave %d KiB behind", what, (int)(growth / 1024));
}

/* Later plans take the first one's tables, so nothing here gives the device any work. */
static void test_never_launched(fftgen_device *device) {
    fftgen_plan *first = pairs_plan(device, DENSE, NULL);
    fftgen_launch launch = pairs_launch(device, 5);
    int64_t before = heap_bytes();
    for (int i = 0; i < 60; i++)
        fftgen_plan_destroy(pairs_plan(device, DENSE, NULL));
    check_growth(before, "60 plans that are never launched");
    before = heap_bytes();
    for (int i = 0; i < 3000; i++) {
        fftgen_webgpu_binding *binding = NULL;
        tap_require(fftgen_webgpu_bind(first, &launch, &binding));
        fftgen_webgpu_unbind(binding);
        /* A driver pools the memory of as many submissions as were ever under way at once, which
         * is no leak. Waiting submits nothing, so it hides none. */
        tap_require(fftgen_device_wait(device));
    }
    check_growth(before, "3,000 bindings that are never submitted");
    pairs_launch_free(device, &launch);
    fftgen_plan_destroy(first);
}

static void test_device(fftgen_device *opened, const fftgen_profile *unused, void *is_done) {
    (void)unused;
    test_bindings(opened);
    test_never_launched(opened);
    if ((*(int *)is_done)++)
        return;
    WGPUInstanceExtras extras = {.chain.sType = (WGPUSType)WGPUSType_InstanceExtras,
                                 .backends = WGPUInstanceBackend_Primary};
    WGPUInstance instance =
        wgpuCreateInstance(&(WGPUInstanceDescriptor){.nextInChain = &extras.chain});
    WGPUAdapter adapter = NULL;
    WGPUDevice handles[2] = {NULL};
    wgpuInstanceRequestAdapter(
        instance, NULL,
        (WGPURequestAdapterCallbackInfo){.callback = on_adapter, .userdata1 = &adapter});
    for (int i = 0; adapter && i < 2; i++)
        wgpuAdapterRequestDevice(
            adapter, NULL,
            (WGPURequestDeviceCallbackInfo){.callback = on_device, .userdata1 = &handles[i]});
    fftgen_device *device = NULL;
    if (!handles[1] || fftgen_webgpu_device(handles[0], &device) != FFTGEN_OK)
        tap_bail("cannot make a WebGPU device of the test's own");
    fftgen_profile profile = FFTGEN_PROFILE_INIT;
    fftgen_device_profile(device, &profile);
    tap_check(profile.threads == 256 && profile.shared_bytes == 16384 &&
                  profile.binding_bytes == 128 << 20,
              "a program's device keeps the default limits");
    test_bindings(device);
    test_errors(device, handles[0], handles[1]);
    test_transfers(device, handles[0]);
    fftgen_device_close(device);
    wgpuDeviceRelease(handles[0]);
    wgpuDeviceRelease(handles[1]);
    wgpuAdapterRelease(adapter);
    wgpuInstanceRelease(instance);
}

int main(int argc, char **argv) {
    tap_start(argc, argv);
    for_each_device_of(FFTGEN_WGSL, test_device, &(int){0});
    return tap_finish();
}
