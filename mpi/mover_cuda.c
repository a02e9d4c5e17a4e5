/* The mover for CUDA. Each direction has a stream of its own, so copies run beside kernels. */
#include "fftgen-cuda.h"
#include "mpi/mover.h"

#include <cuda.h>

/* clang-format off */
#define FUNCTIONS(X)                                                                               \
    X(cuGetErrorString) X(cuCtxPushCurrent) X(cuCtxPopCurrent) X(cuStreamCreate)                   \
    X(cuStreamDestroy) X(cuStreamSynchronize) X(cuEventCreate) X(cuEventDestroy) X(cuEventRecord)  \
    X(cuEventQuery) X(cuMemHostAlloc) X(cuMemFreeHost) X(cuPointerGetAttributes)                   \
    X(cuMemcpyAsync) X(cuMemcpy3DAsync)
/* clang-format on */

MOVER_DRIVER(cuda, "the CUDA driver", "libcuda.so.1\0");

typedef struct {
    mover base;
    CUcontext context;
    CUstream streams[LANES];
    CUevent events[MARKS];
} own_mover;

static fftgen_status check(CUresult result, const char *call) {
    if (result == CUDA_SUCCESS)
        return FFTGEN_OK;
    const char *meaning = NULL;
    cuda.cuGetErrorString(result, &meaning);
    return error_set(result == CUDA_ERROR_OUT_OF_MEMORY ? FFTGEN_NO_MEMORY : FFTGEN_DEVICE_ERROR,
                     "%s failed: %s (CUDA error %d)", call, meaning ? meaning : "unknown",
                     (int)result);
}

#define CALL(function, ...) check(cuda.function(__VA_ARGS__), #function)

static own_mover *own(mover *self) {
    return (own_mover *)self;
}

static CUdeviceptr pointer(fftgen_buffer buffer) {
    return (CUdeviceptr)(uintptr_t)buffer.handle + (CUdeviceptr)buffer.offset;
}

static fftgen_status enter(mover *self) {
    return CALL(cuCtxPushCurrent, own(self)->context);
}

static void leave(mover *self) {
    (void)self;
    CUcontext popped = NULL;
    cuda.cuCtxPopCurrent(&popped);
}

static fftgen_status open_mover(mover *self, fftgen_device *device) {
    CUstream *streams = own(self)->streams;
    TRY(fftgen_cuda_handles(device, &own(self)->context, &streams[LANE_KERNELS]));
    TRY(enter(self));
    fftgen_status status = FFTGEN_OK;
    for (int i = LANE_DOWN; status == FFTGEN_OK && i < LANES; i++)
        status = CALL(cuStreamCreate, &streams[i], CU_STREAM_NON_BLOCKING);
    leave(self);
    return status;
}

static void close_mover(mover *self) {
    if (own(self)->context && cuda.cuCtxPushCurrent(own(self)->context) == CUDA_SUCCESS) {
        for (int i = LANE_DOWN; i < LANES && own(self)->streams[i]; i++)
            cuda.cuStreamDestroy(own(self)->streams[i]);
        for (int i = 0; i < MARKS; i++) {
            if (own(self)->events[i])
                cuda.cuEventDestroy(own(self)->events[i]);
        }
        if (self->pinned)
            cuda.cuMemFreeHost(self->pinned);
        leave(self);
    }
}

static fftgen_status pin(mover *self, int64_t bytes) {
    void *memory = NULL;
    TRY(CALL(cuMemHostAlloc, &memory, (size_t)bytes, 0));
    self->pinned = memory;
    return FFTGEN_OK;
}

static fftgen_status inspect(mover *self, fftgen_buffer buffer, int64_t *end) {
    (void)self;
    CUpointer_attribute asked[] = {CU_POINTER_ATTRIBUTE_RANGE_START_ADDR,
                                   CU_POINTER_ATTRIBUTE_RANGE_SIZE};
    CUdeviceptr start = 0;
    size_t size = 0;
    void *answers[] = {&start, &size};
    CUdeviceptr handle = (CUdeviceptr)(uintptr_t)buffer.handle;
    TRY(CALL(cuPointerGetAttributes, COUNT_OF(asked), asked, answers, handle));
    if (size == 0)
        return error_set(FFTGEN_INVALID, "%p is not an address that CUDA knows", buffer.handle);
    *end = (int64_t)(start + size - handle);
    return FFTGEN_OK;
}

static void *address(mover *self, fftgen_buffer buffer) {
    (void)self;
    return (void *)(uintptr_t)pointer(buffer);
}

/* Every address is a unified one, those of pinned memory too. */
static fftgen_status move(CUstream stream, pitched to, pitched from, region size) {
    if (size.rows == 1 && size.planes == 1)
        return CALL(cuMemcpyAsync, pointer(to.buffer), pointer(from.buffer), (size_t)size.bytes,
                    stream);
    CUDA_MEMCPY3D whole = {.srcMemoryType = CU_MEMORYTYPE_UNIFIED,
                           .srcDevice = pointer(from.buffer),
                           .srcPitch = (size_t)from.row_pitch,
                           .srcHeight = (size_t)(from.plane_pitch / from.row_pitch),
                           .dstMemoryType = CU_MEMORYTYPE_UNIFIED,
                           .dstDevice = pointer(to.buffer),
                           .dstPitch = (size_t)to.row_pitch,
                           .dstHeight = (size_t)(to.plane_pitch / to.row_pitch),
                           .WidthInBytes = (size_t)size.bytes,
                           .Height = (size_t)size.rows,
                           .Depth = (size_t)size.planes};
    return CALL(cuMemcpy3DAsync, &whole, stream);
}

static pitched on_host(const void *memory, region size) {
    return (pitched){{.handle = (void *)(uintptr_t)memory}, size.bytes, size.bytes * size.rows};
}

static fftgen_status download(mover *self, void *to, pitched from, region size) {
    return move(own(self)->streams[LANE_DOWN], on_host(to, size), from, size);
}

static fftgen_status upload(mover *self, pitched to, const void *from, region size) {
    return move(own(self)->streams[LANE_UP], to, on_host(from, size), size);
}

static fftgen_status copy(mover *self, pitched to, pitched from, region size) {
    return move(own(self)->streams[LANE_UP], to, from, size);
}

static fftgen_status mark(mover *self, lane which, int index) {
    CUevent *event = &own(self)->events[index];
    if (!*event)
        TRY(CALL(cuEventCreate, event, CU_EVENT_DISABLE_TIMING));
    return CALL(cuEventRecord, *event, own(self)->streams[which]);
}

static fftgen_status reached(mover *self, int index, bool *is_reached) {
    CUresult result = cuda.cuEventQuery(own(self)->events[index]);
    *is_reached = result == CUDA_SUCCESS;
    return result == CUDA_ERROR_NOT_READY ? FFTGEN_OK : check(result, "cuEventQuery");
}

static fftgen_status finish(mover *self) {
    fftgen_status status = FFTGEN_OK;
    for (int i = 0; i < LANES; i++) {
        CUresult result = cuda.cuStreamSynchronize(own(self)->streams[i]);
        status = status == FFTGEN_OK ? check(result, "cuStreamSynchronize") : status;
    }
    return status;
}

const mover_api cuda_mover = {.driver = &driver,
                              .bytes = sizeof(own_mover),
                              .open = open_mover,
                              .close = close_mover,
                              .enter = enter,
                              .leave = leave,
                              .pin = pin,
                              .inspect = inspect,
                              .address = address,
                              .download = download,
                              .upload = upload,
                              .copy = copy,
                              .mark = mark,
                              .reached = reached,
                              .finish = finish};
