/* What is HIP's own in its back end, on the mock driver: devices, addresses, and the streams and
 * graphs of a program. Kernels do nothing there, but any early free counts as a breach. */
#include "fftgen-hip.h"
#include "runtime/plan.h"
#include "tests/runtime/pairs.h"
#include "tests/support/mock/cuda.h"

#include <string.h>

#define DENSE "c2c f32 2 batch=5"
#define ITEMS 100

/* A call that the program makes itself. The mock has it under CUDA's name. */
#define PROGRAM(function, ...)                                                                     \
    do {                                                                                           \
        mock_set_in_context(true);                                                                 \
        if (((__typeof__(function) *)mock_cuda_function(LIBRARY_NAME(function)))(__VA_ARGS__))     \
            tap_bail("%s failed", #function);                                                      \
        mock_set_in_context(false);                                                                \
    } while (0)

typedef struct ihipStream_t *hip_stream;

static bool is_allocated(const void *handle) {
    return mock_memory_at((uintptr_t)handle) != NULL;
}

static fftgen_plan *new_plan(fftgen_device *device) {
    fftgen_plan_options options = FFTGEN_PLAN_OPTIONS_INIT;
    options.cache = "none";
    return pairs_plan(device, DENSE, &options);
}

static void test_devices(fftgen_device *device) {
    const fftgen_profile *profile = &device->profile;
    tap_check(profile->target == FFTGEN_HIP && profile->subgroup == 64 && !profile->progress &&
                  profile->cluster == 1 && strcmp(profile->id, "hip:0") == 0 &&
                  strcmp(profile->name, "mock (gfx90a)") == 0 &&
                  strcmp(profile->driver, "HIP 6.3") == 0,
              "a device describes itself");
    fftgen_device *other = NULL;
    tap_refused(fftgen_hip_device(3, NULL, &other), FFTGEN_NO_DEVICE, "HIP has 1", "an absent one");
    tap_refused(fftgen_hip_device(-1, NULL, &other), FFTGEN_INVALID, "negative", "a negative one");
    tap_require(fftgen_device_open("cuda", &other));
    tap_refused(fftgen_hip_handles(other, NULL, NULL), FFTGEN_INVALID, "is for hip", "CUDA's");
    fftgen_device_close(other);
}

static void test_addresses(fftgen_device *device) {
    fftgen_plan *plan = new_plan(device);
    fftgen_launch launch = pairs_launch(device, ITEMS);
    fftgen_launch wrong = launch;
    wrong.in = (fftgen_buffer){.handle = (char *)launch.in.handle + PAIRS_ITEM_BYTES};
    tap_check(fftgen_execute(plan, &wrong) == FFTGEN_INVALID, "an array past its allocation's end");
    wrong.batch = ITEMS - 1;
    tap_ok(fftgen_execute(plan, &wrong), "one that ends with it");
    static _Alignas(16) float host[4 * ITEMS];
    wrong.in.handle = host;
    tap_refused(fftgen_execute(plan, &wrong), FFTGEN_INVALID, "that HIP knows", "host memory");
    mock_traits.hip_memory_is_elsewhere = true;
    tap_refused(fftgen_execute(plan, &launch), FFTGEN_INVALID, "another device",
                "another's memory");
    mock_traits.hip_memory_is_elsewhere = false;
    mock_traits.cuda_memory_is_pinned = true;
    tap_ok(fftgen_execute(plan, &launch), "pinned memory");
    mock_traits.cuda_has_second_addresses = true;
    tap_refused(fftgen_execute(plan, &launch), FFTGEN_INVALID, "hipHostGetDevicePointer",
                "pinned memory that kernels see elsewhere");
    mock_traits.cuda_memory_is_pinned = mock_traits.cuda_has_second_addresses = false;
    pairs_launch_free(device, &launch);
    fftgen_plan_destroy(plan);
}

static void test_queued_work(fftgen_device *lasting, CUstream stream) {
    static uint32_t gates[2];
    uint32_t *gate = &gates[stream != NULL];
    fftgen_device *device = NULL;
    hip_stream own = NULL;
    int ordinal = -1;
    tap_require(fftgen_hip_device(0, (hip_stream)stream, &device));
    tap_check(fftgen_hip_handles(device, &ordinal, &own) == FFTGEN_OK && ordinal == 0 &&
                  own == (hip_stream)stream,
              "a device takes %s", stream ? "a program's stream" : "the default stream");
    fftgen_plan *plan = new_plan(device);
    fftgen_launch launch = pairs_launch(device, ITEMS);
    PROGRAM(cuStreamWaitValue32, stream, (uintptr_t)gate, 1, 0);
    tap_require(fftgen_hip_execute(plan, &launch, (hip_stream)stream));
    pairs_launch_free(device, &launch);
    fftgen_plan_destroy(plan);
    fftgen_device_close(device);
    tap_check(!*gate && is_allocated(launch.in.handle), "what a queued launch uses stays");
    *gate = 1;
    tap_require(fftgen_device_wait(lasting));
    tap_check(!is_allocated(launch.in.handle), "until it has run");
}

static void test_graph(fftgen_device *device, CUstream stream) {
    fftgen_plan *plan = new_plan(device);
    fftgen_launch launch = pairs_launch(device, ITEMS);
    CUgraph graph = NULL;
    uint64_t capture = 0;
    PROGRAM(cuStreamBeginCapture, stream, CU_STREAM_CAPTURE_MODE_GLOBAL);
    tap_ok(fftgen_hip_execute(plan, &launch, (hip_stream)stream), "a launch is captured");
    tap_require(fftgen_hip_capture(device, (hip_stream)stream, &capture));
    PROGRAM(cuStreamEndCapture, stream, &graph);
    pairs_launch_free(device, &launch);
    fftgen_plan_destroy(plan);
    tap_check(is_allocated(launch.in.handle) && fftgen_hip_graph_exists(device, capture),
              "the graph keeps what it uses");
    PROGRAM(cuGraphDestroy, graph);
    tap_require(fftgen_device_wait(device));
    tap_check(!is_allocated(launch.in.handle) && !fftgen_hip_graph_exists(device, capture),
              "until it is destroyed");
}

int main(int argc, char **argv) {
    tap_start(argc, argv);
    mock_traits.cuda_memory_bytes = 1 << 30;
    fftgen_device *device = NULL;
    CUstream stream = NULL;
    tap_require(fftgen_device_open("hip", &device));
    PROGRAM(cuStreamCreate, &stream, CU_STREAM_NON_BLOCKING);
    test_devices(device);
    test_addresses(device);
    test_queued_work(device, NULL);
    test_queued_work(device, stream);
    test_graph(device, stream);
    PROGRAM(cuStreamDestroy, stream);
    fftgen_device_close(device);
    tap_check(mock_hip_current_device() == MOCK_HIP_OTHER_DEVICE,
              "the thread's device is as it was");
    tap_check(mock_breaches == 0, "no rule of the driver was broken");
    tap_check(mock_live_objects() == 0, "and nothing is left, not even a module");
    return tap_finish();
}
