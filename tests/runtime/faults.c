/* Fails each allocation and each driver call in turn, on mocks of the drivers. The failure
 * must come back as an error, the same call must then work, and nothing may stay alive. */
#include "format/bundle/write.h"
#include "format/files/file.h"
#include "runtime/plan.h"
#include "tests/runtime/pairs.h"
#include "tests/support/mock/mock.h"
#ifdef HAVE_OPENCL
#include "fftgen-opencl.h"
#endif

#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* The output has gaps, which takes staging memory. */
#define PROBLEM "c2c f32 2 batch=3 out-strides=5,2"
#define FUSED "r2c f32 8 load=multiply store=power"
#define SUMMED "c2r f32 4 signal=8 hop=2 sum=window store=multiply"
#define SAMPLED_FAULTS (tap_slow() ? 150 : 50)

typedef struct {
    const char *device_name;
    const char *problem; /* to generate */
    const char *folder;
    const char *cache;
    bool is_cold; /* each plan gets a new folder in the cache */
    fftgen_bundle *source;
    fftgen_device *device;
    fftgen_bundle *bundle;
    fftgen_plan *plan;
    fftgen_buffer buffers[2];
} scene;

typedef fftgen_status step(scene *self);

static fftgen_status open_device(scene *self) {
    return fftgen_device_open(self->device_name, &self->device);
}

static fftgen_status open_bundle(scene *self) {
    return fftgen_bundle_open(self->folder, &self->bundle);
}

static fftgen_status load_plan(scene *self) {
    fftgen_plan_options options = FFTGEN_PLAN_OPTIONS_INIT;
    static int serial;
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%s/%d", self->cache, serial++);
    options.cache = self->is_cold ? folder : self->cache;
    return fftgen_plan_load(self->device, self->source, PROBLEM, &options, &self->plan);
}

static fftgen_status run_from_host(scene *self) {
    float data[3][128] = {{0}};
    fftgen_extra windows[PLAN_EXTRAS];
    fftgen_extra_info info = FFTGEN_EXTRA_INFO_INIT;
    size_t count = fftgen_plan_extra_count(self->plan);
    for (size_t i = 0; i < count; i++) {
        TRY(fftgen_plan_extra(self->plan, i, &info));
        windows[i] = (fftgen_extra){.name = info.name, .buffer = {data[2], 0, sizeof data[2]}};
    }
    return fftgen_execute_host_with(self->plan, data[0], data[1], windows, count);
}

/* A larger batch than before, so that the kept workspace grows. */
static fftgen_status run_on_device(scene *self) {
    for (int i = 0; i < 2; i++) {
        if (!self->buffers[i].handle)
            TRY(fftgen_buffer_create(self->device, 1000, &self->buffers[i]));
    }
    fftgen_launch launch = FFTGEN_LAUNCH_INIT;
    launch.in = self->buffers[0];
    launch.out = self->buffers[1];
    launch.batch = 20;
    TRY(fftgen_execute(self->plan, &launch));
#ifdef HAVE_OPENCL
    cl_command_queue queue = NULL;
    cl_event event = NULL;
    if (fftgen_opencl_handles(self->device, NULL, NULL, &queue) == FFTGEN_OK) {
        TRY(fftgen_opencl_execute(self->plan, &launch, queue, 0, NULL, &event));
        mock_release(event);
    }
#endif
    return fftgen_device_wait(self->device);
}

/* Each call replaces the bundle with a different one. */
static fftgen_status write_bundle(scene *self) {
    static int serial;
    char content[16];
    snprintf(content, sizeof content, "%d", serial++);
    TRY(self->bundle ? FFTGEN_OK : bundle_create(&self->bundle));
    if (!bundle_file(self->bundle, "serial.txt"))
        TRY(bundle_add_file(self->bundle, "serial.txt", content, strlen(content)));
    return bundle_write(self->bundle, self->folder, NULL);
}

#ifdef GENERATOR
static fftgen_status create_plan(scene *self) {
    fftgen_plan_options options = FFTGEN_PLAN_OPTIONS_INIT;
    options.cache = "none";
    options.wisdom = "none";
    return fftgen_plan_create(self->device, self->problem, &options, &self->plan);
}

/* It has set-up launches, and a variant for unaligned reals. */
static fftgen_status create_general_plan(scene *self) {
    fftgen_plan_options options = FFTGEN_PLAN_OPTIONS_INIT;
    options.cache = "none";
    options.effort = FFTGEN_GENERAL;
    return fftgen_plan_create(self->device, "r2c 17x4", &options, &self->plan);
}
#endif

static void clear_scene(scene *self) {
    for (int i = 0; i < 2; i++)
        fftgen_buffer_destroy(self->device, self->buffers[i]);
    fftgen_plan_destroy(self->plan);
    fftgen_bundle_close(self->bundle);
    fftgen_device_close(self->device);
}

/* What went wrong, or NULL. `is_reported` says whether an error came back. */
static const char *take_steps(scene *self, step *const *steps, fault_kind kind, bool *is_reported) {
    for (; *steps; steps++) {
        fftgen_error_set("");
        fftgen_status status = (*steps)(self);
        if (status == FFTGEN_OK)
            continue;
        if (*is_reported || !mock_fault().call)
            return "a step failed with no fault";
        *is_reported = true;
        if (!*fftgen_error() || (kind == FAULT_ALLOCATION && status != FFTGEN_NO_MEMORY))
            return "the error does not name the cause";
        if ((*steps)(self) != FFTGEN_OK)
            return "the next call failed too";
    }
    return mock_fault().role == CALL_NEEDED && !*is_reported ? "no error came back" : NULL;
}

static const char *play(scene self, step *const *steps, fault_kind kind, long passes,
                        bool *is_reported) {
    long allocations = mock_live_allocations();
    long objects = mock_live_objects();
    long breaches = mock_breaches;
    mock_arm(kind, passes);
    const char *flaw = take_steps(&self, steps, kind, is_reported);
    mock_arm(kind, -1);
    clear_scene(&self);
    if (!flaw && mock_live_allocations() != allocations)
        return "host memory leaked";
    if (!flaw && mock_live_objects() != objects && mock_fault().role != CALL_CONTEXT)
        return "an object of the driver leaked";
    return flaw || mock_breaches == breaches ? flaw : "a rule of the driver was broken";
}

/* Without the wide sweeps, a long run of calls is sampled. */
static void sweep(const scene *self, step *const *steps, fault_kind kind, bool samples,
                  const char *what) {
    long calls = 0;
    /* The first run also makes what lasts as long as the process, and fills the cache. */
    for (int i = 0; i < 2; i++) {
        calls = -mock_calls(kind);
        play(*self, steps, kind, LONG_MAX / 2, &(bool){false});
        calls += mock_calls(kind);
    }
    long stride = samples && !tap_full() ? calls / SAMPLED_FAULTS + 1 : 1;
    int flaws = 0;
    int reported = 0;
    for (long passes = 0; passes < calls; passes += stride) {
        bool is_reported = false;
        const char *flaw = play(*self, steps, kind, passes, &is_reported);
        reported += is_reported;
        if (flaw && flaws++ < 10)
            tap_note("after call %ld, of %s: %s (%s)", passes, mock_fault().call, flaw,
                     fftgen_error());
    }
    tap_check(flaws == 0 && reported > 0, "%s, %s: %ld of %ld %s fail in turn, and %d are errors",
              self->device_name, what, (calls + stride - 1) / stride, calls,
              kind == FAULT_DRIVER ? "driver calls" : "allocations", reported);
}

static void test_back_end(const char *name, fftgen_target target) {
    static step *const running[] = {open_device, load_plan, run_from_host, run_on_device, NULL};
    scene self = {.device_name = name, .source = pairs_bundle(PROBLEM, target), .cache = "none"};
    sweep(&self, running, FAULT_DRIVER, false, "running");
    sweep(&self, running, FAULT_ALLOCATION, false, "running");
    self.cache = tap_scratch_path("cache");
    sweep(&self, running, FAULT_DRIVER, false, "with a cache");
    sweep(&self, running, FAULT_ALLOCATION, false, "with a cache");
    self.is_cold = true;
    sweep(&self, running, FAULT_DRIVER, false, "filling a cache");
    sweep(&self, running, FAULT_ALLOCATION, false, "filling a cache");
#ifdef GENERATOR
    static step *const generating[] = {open_device, create_plan, run_from_host, NULL};
    self.problem = FUSED;
    if (target == FFTGEN_OPENCL || tap_full())
        sweep(&self, generating, FAULT_ALLOCATION, true, "generating");
    self.problem = SUMMED;
    if ((target == FFTGEN_OPENCL && tap_slow()) || tap_full())
        sweep(&self, generating, FAULT_ALLOCATION, true, "generating a sum");
    static step *const general[] = {open_device, create_general_plan, run_from_host, NULL};
    if (target == FFTGEN_CUDA || tap_full())
        sweep(&self, general, FAULT_ALLOCATION, true, "a general plan");
    /* On CUDA a built-in kernel that fails to load is compiled afresh, with no error. */
    if (target == FFTGEN_OPENCL && tap_slow())
        sweep(&self, general, FAULT_DRIVER, true, "a general plan");
#endif
    fftgen_bundle_close(self.source);
}

static void test_files(void) {
    static step *const opening[] = {open_bundle, NULL};
    static step *const writing[] = {write_bundle, NULL};
    scene self = {.device_name = "no device", .folder = tap_scratch_path("bundle")};
    fftgen_bundle *bundle = pairs_bundle(PROBLEM, FFTGEN_OPENCL);
    tap_ok(bundle_write(bundle, self.folder, NULL), "a bundle is written");
    fftgen_bundle_close(bundle);
    sweep(&self, opening, FAULT_ALLOCATION, false, "opening a bundle");
    sweep(&self, writing, FAULT_ALLOCATION, false, "replacing a bundle");
}

int main(int argc, char **argv) {
    tap_start(argc, argv);
    json_set_alloc_funcs(malloc, free);
    test_files();
#ifdef HAVE_CUDA
    test_back_end("cuda", FFTGEN_CUDA);
#endif
#if defined(HAVE_CUDA) && defined(HAVE_HIP)
    test_back_end("hip", FFTGEN_HIP);
#endif
#ifdef HAVE_OPENCL
    test_back_end("opencl", FFTGEN_OPENCL);
#endif
#ifdef HAVE_WEBGPU
    test_back_end("webgpu", FFTGEN_WGSL);
#endif
    return tap_finish();
}
