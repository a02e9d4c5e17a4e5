/* The mover for OpenCL. Every lane is the device's own queue, since OpenCL leaves undefined what
 * happens when one queue writes a buffer that another is using, even in another part of it. */
#include "fftgen-opencl.h"
#include "mpi/mover.h"

/* clang-format off */
#define FUNCTIONS(X)                                                                               \
    X(clCreateBuffer) X(clReleaseMemObject) X(clGetMemObjectInfo) X(clEnqueueMapBuffer)            \
    X(clEnqueueUnmapMemObject) X(clEnqueueReadBuffer) X(clEnqueueWriteBuffer)                      \
    X(clEnqueueCopyBuffer) X(clEnqueueCopyBufferRect) X(clEnqueueBarrierWithWaitList)              \
    X(clEnqueueReadBufferRect) X(clEnqueueWriteBufferRect) X(clGetEventInfo) X(clReleaseEvent)     \
    X(clFlush) X(clFinish)
/* clang-format on */

MOVER_DRIVER(opencl, "the OpenCL loader", "libOpenCL.so.1\0libOpenCL.so\0");

typedef struct {
    mover base;
    cl_context context;
    cl_command_queue queue;
    cl_mem pinned;
    cl_event events[MARKS];
} own_mover;

static fftgen_status check(cl_int result, const char *call) {
    if (result == CL_SUCCESS)
        return FFTGEN_OK;
    bool is_full = result == CL_MEM_OBJECT_ALLOCATION_FAILURE || result == CL_OUT_OF_HOST_MEMORY;
    return error_set(is_full ? FFTGEN_NO_MEMORY : FFTGEN_DEVICE_ERROR,
                     "%s failed (OpenCL error %d)", call, (int)result);
}

#define CALL(function, ...) check(opencl.function(__VA_ARGS__), #function)

static own_mover *own(mover *self) {
    return (own_mover *)self;
}

static fftgen_status open_mover(mover *self, fftgen_device *device) {
    return fftgen_opencl_handles(device, &own(self)->context, NULL, &own(self)->queue);
}

static void close_mover(mover *self) {
    for (int i = 0; i < MARKS; i++) {
        if (own(self)->events[i])
            opencl.clReleaseEvent(own(self)->events[i]);
    }
    if (self->pinned) {
        opencl.clEnqueueUnmapMemObject(own(self)->queue, own(self)->pinned, self->pinned, 0, NULL,
                                       NULL);
        opencl.clFinish(own(self)->queue);
    }
    if (own(self)->pinned)
        opencl.clReleaseMemObject(own(self)->pinned);
}

/* The queue may be out of order, and the first copy must follow the caller's work. */
static fftgen_status enter(mover *self) {
    return CALL(clEnqueueBarrierWithWaitList, own(self)->queue, 0, NULL, NULL);
}

static void leave(mover *self) {
    (void)self;
}

static fftgen_status pin(mover *self, int64_t bytes) {
    cl_int result = CL_SUCCESS;
    own(self)->pinned =
        opencl.clCreateBuffer(own(self)->context, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR,
                              (size_t)bytes, NULL, &result);
    TRY(check(result, "clCreateBuffer"));
    self->pinned = opencl.clEnqueueMapBuffer(own(self)->queue, own(self)->pinned, CL_TRUE,
                                             CL_MAP_READ | CL_MAP_WRITE, 0, (size_t)bytes, 0, NULL,
                                             NULL, &result);
    return check(result, "clEnqueueMapBuffer");
}

static fftgen_status inspect(mover *self, fftgen_buffer buffer, int64_t *end) {
    cl_context context = NULL;
    size_t size = 0;
    TRY(CALL(clGetMemObjectInfo, buffer.handle, CL_MEM_CONTEXT, sizeof context, &context, NULL));
    TRY(CALL(clGetMemObjectInfo, buffer.handle, CL_MEM_SIZE, sizeof size, &size, NULL));
    if (context != own(self)->context)
        return error_set(FFTGEN_INVALID, "it belongs to another context");
    *end = (int64_t)size;
    return FFTGEN_OK;
}

/* A region's end as the calls for rectangles take it. A pitch of 0 stands for a dense one. */
#define ORIGIN(offset) ((size_t[]){(size_t)(offset), 0, 0})
#define EXTENTS(size) ((size_t[]){(size_t)(size).bytes, (size_t)(size).rows, (size_t)(size).planes})
#define PITCHES(end) (size_t)(end).row_pitch, (size_t)(end).plane_pitch

static fftgen_status download(mover *self, void *to, pitched from, region size) {
    if (size.rows == 1 && size.planes == 1)
        return CALL(clEnqueueReadBuffer, own(self)->queue, from.buffer.handle, CL_FALSE,
                    (size_t)from.buffer.offset, (size_t)size.bytes, to, 0, NULL, NULL);
    return CALL(clEnqueueReadBufferRect, own(self)->queue, from.buffer.handle, CL_FALSE,
                ORIGIN(from.buffer.offset), ORIGIN(0), EXTENTS(size), PITCHES(from), 0, 0, to, 0,
                NULL, NULL);
}

static fftgen_status upload(mover *self, pitched to, const void *from, region size) {
    if (size.rows == 1 && size.planes == 1)
        return CALL(clEnqueueWriteBuffer, own(self)->queue, to.buffer.handle, CL_FALSE,
                    (size_t)to.buffer.offset, (size_t)size.bytes, from, 0, NULL, NULL);
    return CALL(clEnqueueWriteBufferRect, own(self)->queue, to.buffer.handle, CL_FALSE,
                ORIGIN(to.buffer.offset), ORIGIN(0), EXTENTS(size), PITCHES(to), 0, 0, from, 0,
                NULL, NULL);
}

static fftgen_status copy_rows(mover *self, pitched to, pitched from, region size) {
    for (int64_t i = 0; i < size.rows * size.planes; i++) {
        int64_t plane = i / size.rows;
        int64_t row = i % size.rows;
        TRY(CALL(clEnqueueCopyBuffer, own(self)->queue, from.buffer.handle, to.buffer.handle,
                 (size_t)(from.buffer.offset + plane * from.plane_pitch + row * from.row_pitch),
                 (size_t)(to.buffer.offset + plane * to.plane_pitch + row * to.row_pitch),
                 (size_t)size.bytes, 0, NULL, NULL));
    }
    return FFTGEN_OK;
}

/* Within one buffer, OpenCL refuses rectangles whose pitches differ. */
static fftgen_status copy(mover *self, pitched to, pitched from, region size) {
    if (size.rows * size.planes == 1 || to.buffer.handle == from.buffer.handle)
        return copy_rows(self, to, from, size);
    return CALL(clEnqueueCopyBufferRect, own(self)->queue, from.buffer.handle, to.buffer.handle,
                ORIGIN(from.buffer.offset), ORIGIN(to.buffer.offset), EXTENTS(size), PITCHES(from),
                PITCHES(to), 0, NULL, NULL);
}

/* Polling an event does not start the work before it, hence the flush. */
static fftgen_status mark(mover *self, lane which, int index) {
    (void)which;
    cl_event *event = &own(self)->events[index];
    if (*event)
        opencl.clReleaseEvent(*event);
    *event = NULL;
    TRY(CALL(clEnqueueBarrierWithWaitList, own(self)->queue, 0, NULL, event));
    return CALL(clFlush, own(self)->queue);
}

static fftgen_status reached(mover *self, int index, bool *is_reached) {
    cl_int state = CL_QUEUED;
    TRY(CALL(clGetEventInfo, own(self)->events[index], CL_EVENT_COMMAND_EXECUTION_STATUS,
             sizeof state, &state, NULL));
    *is_reached = state == CL_COMPLETE;
    return state < 0 ? check(state, "a command in the queue") : FFTGEN_OK;
}

static fftgen_status finish(mover *self) {
    return CALL(clFinish, own(self)->queue);
}

const mover_api opencl_mover = {.driver = &driver,
                                .bytes = sizeof(own_mover),
                                .open = open_mover,
                                .close = close_mover,
                                .enter = enter,
                                .leave = leave,
                                .pin = pin,
                                .inspect = inspect,
                                .download = download,
                                .upload = upload,
                                .copy = copy,
                                .mark = mark,
                                .reached = reached,
                                .finish = finish};
