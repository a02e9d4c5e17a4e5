/* The CUDA driver's streams, events and graphs. Gates and captures are for tests with one thread.
 */
#include "tests/support/mock/cuda.h"

#include <stdlib.h>
#include <string.h>

#define MOST_USES 1024
#define MOST_GRAPHS 32
#define ARGUMENTS_SEEN 3 /* every kernel of a plan has so many, and its buffers come first */

typedef volatile uint32_t gate; /* 0 while it is shut */

typedef struct {
    int references; /* itself and its executables */
    gate *running_behind;
    bool is_spoilt;
    bool blocks_default_stream; /* while it is captured */
    CUhostFn destroy_object;
    void *object;
} graph;

typedef struct {
    unsigned long long id;
    CUcontext context;
    bool is_blocking; /* it keeps order with the default stream */
    gate *gate;       /* the latest that it waited for */
    graph *capture;
} stream;

/* Work that uses an object: either queued behind a gate, or in a graph. */
typedef struct {
    const void *object;
    gate *gate;
    const graph *graph;
} use;

atomic_long mock_overlapping_launches;

static stream default_stream = {.id = 1};
static stream green_default_stream = {.id = 2};
static use uses[MOST_USES];
static int use_count;
static gate *gates[MOST_USES];
static int gate_count;
static graph graphs[MOST_GRAPHS];
static int graph_count;
static graph *capture;
static _Thread_local CUstreamCaptureMode capture_mode;
static _Thread_local CUdeviceptr freed_on_stream; /* it goes at the next wait for a stream */

static void *data_of(const void *handle) {
    return ((mock_object *)handle)->data;
}

static stream *stream_of(CUstream handle) {
    bool is_green = mock_current_context() == mock_green_context();
    if (handle)
        return data_of(handle);
    return is_green ? &green_default_stream : &default_stream;
}

static bool is_shut(gate *which) {
    return which && !*which;
}

static bool may_run(const graph *self) {
    return self->references > 0 || is_shut(self->running_behind);
}

static void destroy_unused_objects(void) {
    for (graph *each = graphs; each < graphs + graph_count; each++) {
        if (each->destroy_object && !may_run(each)) {
            each->destroy_object(each->object);
            each->destroy_object = NULL;
        }
    }
}

void mock_unsafe_call(void) {
    if (capture && capture_mode != CU_STREAM_CAPTURE_MODE_RELAXED)
        capture->is_spoilt = true;
}

void mock_wait_for_all(void) {
    mock_current_context();
    mock_unsafe_call();
    for (int i = 0; i < gate_count; i++)
        *gates[i] = 1;
}

void mock_expect_unused(const void *object) {
    for (const use *each = uses; each < uses + use_count; each++) {
        if (each->object == object && (each->graph ? may_run(each->graph) : is_shut(each->gate)))
            mock_breaches++;
    }
}

static CUcontext context_of(CUstream handle) {
    return handle ? stream_of(handle)->context : mock_current_context();
}

int mock_cluster_limit(CUstream handle) {
    if (context_of(handle) == mock_green_context())
        return 8;
    return mock_traits.cuda_cluster ? mock_traits.cuda_cluster : 16;
}

static void note_use(const stream *on, const void *object) {
    if (use_count == MOST_USES)
        abort();
    if (object)
        uses[use_count++] = (use){object, on->gate, on->capture};
}

/* For a call that cannot be part of a capture. */
static bool spoils_capture(stream *on) {
    if (on->capture)
        on->capture->is_spoilt = true;
    return on->capture != NULL;
}

#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters,readability-non-const-parameter): the API fixes them. */
static CUresult create_stream(CUstream *handle, unsigned flags) {
    static atomic_ullong last_id = 2;
    CUresult result = mock_cuda_create(__func__, (void **)handle, sizeof(stream));
    if (result == CUDA_SUCCESS)
        *stream_of(*handle) = (stream){.id = ++last_id,
                                       .context = mock_current_context(),
                                       .is_blocking = flags == CU_STREAM_DEFAULT};
    return result;
}

static CUresult destroy_stream(CUstream handle) {
    mock_current_context();
    mock_release(handle);
    return CUDA_SUCCESS;
}

static CUresult wait_for_stream(CUstream handle) {
    stream *self = stream_of(handle);
    mock_unsafe_call();
    if (spoils_capture(self))
        return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
    if (self->gate)
        *self->gate = 1;
    destroy_unused_objects();
    if (!freed_on_stream)
        return ANSWER(CALL_NEEDED);
    mock_free_memory(freed_on_stream);
    freed_on_stream = 0;
    return ANSWER(CALL_OPTIONAL);
}

static CUresult query_stream(CUstream handle) {
    mock_unsafe_call();
    if (spoils_capture(stream_of(handle)))
        return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
    return is_shut(stream_of(handle)->gate) ? CUDA_ERROR_NOT_READY : ANSWER(CALL_OPTIONAL);
}

static CUresult wait_for_value(CUstream handle, CUdeviceptr address, cuuint32_t value,
                               unsigned flags) {
    stream_of(handle)->gate = gates[gate_count++] = (gate *)(uintptr_t)address;
    return CUDA_SUCCESS;
}

static CUresult get_id(CUstream handle, unsigned long long *id) {
    *id = stream_of(handle)->id;
    if (spoils_capture(stream_of(handle)))
        return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
    return ANSWER(CALL_NEEDED);
}

static CUresult get_context(CUstream handle, CUcontext *context) {
    *context = context_of(handle);
    return ANSWER(CALL_OPTIONAL);
}

static CUresult create_event(CUevent *event, unsigned flags) {
    return mock_cuda_create(__func__, (void **)event, sizeof(gate *));
}

static CUresult destroy_event(CUevent event) {
    mock_release(event);
    return CUDA_SUCCESS;
}

static CUresult record_event(CUevent event, CUstream handle) {
    const stream *on = stream_of(handle);
    if (on->capture || (on == &default_stream && capture && capture->blocks_default_stream))
        mock_breaches++;
    bool follows_default = on->is_blocking && is_shut(default_stream.gate);
    *(gate **)data_of(event) = follows_default ? default_stream.gate : on->gate;
    return ANSWER(CALL_OPTIONAL);
}

static CUresult query_event(CUevent event) {
    mock_unsafe_call();
    return is_shut(*(gate **)data_of(event)) ? CUDA_ERROR_NOT_READY : ANSWER(CALL_OPTIONAL);
}

/* Only for a capture, where it gives an address with no memory. */
static CUresult allocate_on_stream(CUdeviceptr *address, size_t bytes, CUstream handle) {
    static _Alignas(16) char nothing[1 << 16];
    *address = (uintptr_t)nothing;
    return stream_of(handle)->capture ? CUDA_SUCCESS : CUDA_ERROR_NOT_SUPPORTED;
}

static CUresult free_on_stream(CUdeviceptr address, CUstream handle) {
    if (stream_of(handle)->capture)
        return CUDA_SUCCESS;
    mock_unsafe_call();
    if (mock_traits.cuda_lacks_pools || FAILS(CALL_OPTIONAL))
        return CUDA_ERROR_NOT_SUPPORTED;
    freed_on_stream = address;
    return CUDA_SUCCESS;
}

static CUresult upload(CUdeviceptr to, const void *from, size_t bytes, CUstream handle) {
    spoils_capture(stream_of(handle));
    memcpy((void *)(uintptr_t)to, from, bytes);
    return ANSWER(CALL_NEEDED);
}

static CUresult download(void *to, CUdeviceptr from, size_t bytes, CUstream handle) {
    spoils_capture(stream_of(handle));
    memcpy(to, (void *)(uintptr_t)from, bytes);
    return ANSWER(CALL_NEEDED);
}

static CUresult clear(CUdeviceptr to, unsigned char value, size_t bytes, CUstream handle) {
    mock_current_context();
    memset((void *)(uintptr_t)to, value, bytes);
    return ANSWER(CALL_NEEDED);
}

static CUresult launch(CUfunction function, unsigned x, unsigned y, unsigned z, unsigned width,
                       unsigned height, unsigned layers, unsigned shared, CUstream handle,
                       void **arguments, void **more) {
    const stream *on = stream_of(handle);
    mock_bytes(function, 0, 0);
    if (on->capture || is_shut(on->gate)) {
        note_use(on, function);
        int seen = ((mock_object *)function)->flags == MOCK_OWN_KERNELS ? 1 : ARGUMENTS_SEEN;
        for (int i = 0; i < seen; i++)
            note_use(on, mock_memory_at(*(CUdeviceptr *)arguments[i]));
    }
    return ANSWER(CALL_NEEDED);
}

static CUresult launch_configured(const CUlaunchConfig *config, CUfunction function,
                                  void **arguments, void **more) {
    for (const CUlaunchAttribute *each = config->attrs; each < config->attrs + config->numAttrs;
         each++) {
        if (each->id == CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION)
            mock_overlapping_launches++;
        else if ((int)each->value.clusterDim.x > mock_cluster_limit(config->hStream))
            return CUDA_ERROR_INVALID_CLUSTER_SIZE;
    }
    return launch(function, 1, 1, 1, 1, 1, 1, 0, config->hStream, arguments, more);
}

static CUresult exchange_mode(CUstreamCaptureMode *mode) {
    CUstreamCaptureMode before = capture_mode;
    capture_mode = *mode;
    *mode = before;
    return CUDA_SUCCESS;
}

static CUresult begin_capture(CUstream handle, CUstreamCaptureMode mode) {
    if (graph_count == MOST_GRAPHS)
        abort();
    stream_of(handle)->capture = capture = &graphs[graph_count++];
    capture->references = 1;
    capture->blocks_default_stream = stream_of(handle)->is_blocking;
    return CUDA_SUCCESS;
}

static CUresult end_capture(CUstream handle, CUgraph *made) {
    bool is_spoilt = capture->is_spoilt;
    *made = (CUgraph)capture;
    stream_of(handle)->capture = capture = NULL;
    return is_spoilt ? CUDA_ERROR_STREAM_CAPTURE_INVALIDATED : CUDA_SUCCESS;
}

static CUresult get_capture(CUstream handle, CUstreamCaptureStatus *status, cuuint64_t *id,
                            CUgraph *made, const CUgraphNode **nodes, size_t *node_count) {
    graph *self = stream_of(handle)->capture;
    *status = self ? CU_STREAM_CAPTURE_STATUS_ACTIVE : CU_STREAM_CAPTURE_STATUS_NONE;
    if (self && id)
        *id = (cuuint64_t)(self - graphs) + 1;
    if (self && made)
        *made = (CUgraph)self;
    return ANSWER(id ? CALL_NEEDED : CALL_OPTIONAL);
}

/* A graph has room for one user object, which goes straight to the one being captured. */
static CUresult create_object(CUuserObject *object, void *pointer, CUhostFn destroy, unsigned count,
                              unsigned flags) {
    if (capture->destroy_object)
        return CUDA_ERROR_OUT_OF_MEMORY;
    capture->destroy_object = destroy;
    capture->object = pointer;
    *object = (CUuserObject)capture;
    return CUDA_SUCCESS;
}

static CUresult retain_object(CUgraph holder, CUuserObject object, unsigned count, unsigned flags) {
    return (void *)holder == object ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

static CUresult instantiate(CUgraphExec *runnable, CUgraph source, unsigned long long flags) {
    ((graph *)source)->references++;
    *runnable = (CUgraphExec)source;
    return CUDA_SUCCESS;
}

static CUresult launch_graph(CUgraphExec runnable, CUstream handle) {
    ((graph *)runnable)->running_behind = stream_of(handle)->gate;
    return CUDA_SUCCESS;
}

static CUresult destroy_graph(CUgraph source) {
    ((graph *)source)->references--;
    destroy_unused_objects();
    return CUDA_SUCCESS;
}

static CUresult destroy_runnable(CUgraphExec runnable) {
    return destroy_graph((CUgraph)runnable);
}

/* NOLINTEND(misc-unused-parameters,readability-non-const-parameter) */

const mock_function mock_work_functions[] = {
    MOCK(cuStreamCreate, create_stream),
    MOCK(cuStreamDestroy, destroy_stream),
    MOCK(cuStreamSynchronize, wait_for_stream),
    MOCK(cuStreamQuery, query_stream),
    MOCK(cuStreamWaitValue32, wait_for_value),
    MOCK(cuStreamGetId, get_id),
    MOCK(cuStreamGetCtx, get_context),
    MOCK(cuEventCreate, create_event),
    MOCK(cuEventDestroy, destroy_event),
    MOCK(cuEventRecord, record_event),
    MOCK(cuEventQuery, query_event),
    MOCK(cuMemAllocAsync, allocate_on_stream),
    MOCK(cuMemFreeAsync, free_on_stream),
    MOCK(cuMemcpyHtoDAsync, upload),
    MOCK(cuMemcpyDtoHAsync, download),
    MOCK(cuMemsetD8Async, clear),
    MOCK(cuLaunchKernelEx, launch_configured),
    MOCK(cuThreadExchangeStreamCaptureMode, exchange_mode),
    MOCK(cuStreamBeginCapture, begin_capture),
    MOCK(cuStreamEndCapture, end_capture),
    MOCK(cuStreamGetCaptureInfo_v2, get_capture),
    MOCK(cuUserObjectCreate, create_object),
    MOCK(cuGraphRetainUserObject, retain_object),
    MOCK(cuGraphInstantiateWithFlags, instantiate),
    MOCK(cuGraphLaunch, launch_graph),
    MOCK(cuGraphDestroy, destroy_graph),
    MOCK(cuGraphExecDestroy, destroy_runnable),
    {NULL, NULL},
};
