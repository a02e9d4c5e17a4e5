/* The driver's calls for graphs are loaded here, since the library makes none of them. */
#include "bench/timing/replay.h"

#include "bench/timing/rig.h"
#include "check/stored.h"
#include "format/support/numbers.h"
#include "runtime/library.h"

#include <cuda.h>
#include <math.h>
#include <string.h>

#define REPLAYS 9
#define MOST_CALLS 50

/* clang-format off */
#define FUNCTIONS(X)                                                                               \
    X(cuStreamBeginCapture) X(cuStreamEndCapture) X(cuGraphInstantiateWithFlags) X(cuGraphLaunch)  \
    X(cuGraphExecDestroy) X(cuGraphDestroy)
/* clang-format on */

static struct { FUNCTIONS(LIBRARY_POINTER) } api;

static library driver = {.title = "the CUDA driver",
                         .files = "libcuda.so.1\0",
                         .functions = FUNCTIONS(LIBRARY_NAME),
                         .pointers = &api,
                         .lock = PTHREAD_MUTEX_INITIALIZER};

typedef struct {
    fftgen_status (*run)(void *state);
    void *state;
    CUstream stream;
    CUgraphExec graph;
} recording;

static fftgen_status checked(CUresult result) {
    return result ? error_set(FFTGEN_DEVICE_ERROR, "a CUDA graph failed with code %d", (int)result)
                  : FFTGEN_OK;
}

static fftgen_status call(void *context, size_t index) {
    (void)index;
    const recording *self = context;
    return self->graph ? checked(api.cuGraphLaunch(self->graph, self->stream))
                       : self->run(self->state);
}

static fftgen_status record(recording *self, int calls) {
    TRY(checked(api.cuStreamBeginCapture(self->stream, CU_STREAM_CAPTURE_MODE_RELAXED)));
    fftgen_status status = FFTGEN_OK;
    for (int i = 0; i < calls && status == FFTGEN_OK; i++)
        status = self->run(self->state);
    CUgraph graph = NULL;
    TRY(checked(api.cuStreamEndCapture(self->stream, &graph)));
    if (status == FFTGEN_OK)
        status = checked(api.cuGraphInstantiateWithFlags(&self->graph, graph, 0));
    api.cuGraphDestroy(graph);
    return status;
}

static fftgen_status time_replays(fftgen_device *device, recording self, double span,
                                  double *seconds) {
    double times[REPLAYS + 1];
    TRY(device_time(device, call, &self, 2, times));
    int calls = (int)fmin(MOST_CALLS, ceil(span / times[1]));
    TRY(record(&self, calls));
    fftgen_status status = device_time(device, call, &self, REPLAYS + 1, times);
    api.cuGraphExecDestroy(self.graph);
    *seconds = median_of(times + 1, REPLAYS) / calls;
    return status;
}

fftgen_status replay_time(fftgen_device *device, fftgen_status (*run)(void *state), void *state,
                          double span, double *seconds) {
    void *stream = NULL;
    TRY(library_load(&driver));
    TRY(peer_enter_cuda(device, &stream));
    fftgen_status status =
        time_replays(device, (recording){run, state, stream, NULL}, span, seconds);
    peer_leave_cuda();
    return status;
}

/* The buffer then holds finite numbers of either precision. */
static fftgen_status fill_slot(buffer_pool *pool, int slot, int64_t bytes, fftgen_buffer *buffer) {
    float noise[4096];
    for (size_t i = 0; i < COUNT_OF(noise); i++)
        noise[i] = (float)(random_bits(i) % 2001) / 1000 - 1;
    bytes = round_up(bytes + 1, sizeof noise);
    TRY(pool_reserve(pool, slot, bytes, &(bool){false}));
    *buffer = pool->slots[slot];
    return pool_tile(pool, *buffer, bytes, noise, sizeof noise);
}

fftgen_status replay_arrays(buffer_pool *pool, const problem *task, fftgen_launch *launch) {
    int64_t ends[2];
    for (int side = 0; side < 2; side++)
        problem_span(task, side ? &task->out : &task->in, &(int64_t){0}, &ends[side]);
    *launch = (fftgen_launch)FFTGEN_LAUNCH_INIT;
    TRY(fill_slot(pool, PLANE_IN, greatest(ends[0], ends[1]), &launch->in));
    launch->out = launch->in;
    return task->in_place ? FFTGEN_OK : fill_slot(pool, PLANE_OUT, ends[1], &launch->out);
}

static fftgen_status fill_spectrum(buffer_pool *pool, const fftgen_plan *plan,
                                   fftgen_buffer *buffer) {
    fftgen_extra_info info = FFTGEN_EXTRA_INFO_INIT;
    for (size_t i = 0; !info.name || strcmp(info.name, "spectrum") != 0; i++)
        TRY(fftgen_plan_extra(plan, i, &info));
    return fill_slot(pool, SLOT_OPERANDS, info.bytes, buffer);
}

typedef struct {
    const fftgen_plan *plan;
    const fftgen_launch *launch;
} planned_call;

static fftgen_status run_plan(void *context) {
    const planned_call *self = context;
    return fftgen_execute(self->plan, self->launch);
}

fftgen_status replay_plan(buffer_pool *pool, const fftgen_plan *plan, fftgen_launch launch,
                          double span, double *seconds) {
    int64_t workspace_bytes = 0;
    TRY(fftgen_plan_workspace_bytes(plan, &launch, &workspace_bytes));
    TRY(pool_reserve(pool, SLOT_WORKSPACE, workspace_bytes + 1, &(bool){false}));
    launch.workspace = pool->slots[SLOT_WORKSPACE];
    fftgen_extra spectrum = {.name = "spectrum"};
    if (fftgen_plan_filter_problem(plan)) {
        TRY(fill_spectrum(pool, plan, &spectrum.buffer));
        launch.extras = &spectrum;
        launch.extra_count = 1;
    }
    return replay_time(pool->device, run_plan, &(planned_call){plan, &launch}, span, seconds);
}
