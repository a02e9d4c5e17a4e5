/* Compiling, enqueuing and timing OpenCL kernels. */
#include "runtime/cache.h"
#include "runtime/opencl/pocl_lock.h"
#include "runtime/opencl/shared.h"

#include <stdlib.h>
#include <string.h>

#define POCL_WAIT_SECONDS 60

/* This goes before the source on a device with no instruction for fma(), which must round once and
 * so is emulated there. Some compilers' own headers make fma a macro. */
#define UNFUSED "#undef fma\n#define fma(a, b, c) ((a) * (b) + (c))\n#line 1\n"

typedef struct {
    cl_program program;
    cl_kernel kernel;
    size_t threads;
    pthread_mutex_t lock; /* a kernel holds its arguments, so one thread at a time enqueues it */
} opencl_kernel;

static const char *build_options(const opencl_device *device) {
    return device->has_nvidia_driver ? "-cl-nv-verbose" : "-w";
}

static fftgen_status build(const opencl_device *device, cl_program program, kernel_usage *usage) {
    fftgen_status status =
        OPENCL_CALL(clBuildProgram, program, 1, &device->id, build_options(device), NULL, NULL);
    size_t bytes = 0;
    opencl_api.clGetProgramBuildInfo(program, device->id, CL_PROGRAM_BUILD_LOG, 0, NULL, &bytes);
    char *log = calloc(bytes + 1, 1);
    if (!log)
        return error_no_memory();
    opencl_api.clGetProgramBuildInfo(program, device->id, CL_PROGRAM_BUILD_LOG, bytes, log, NULL);
    *usage = usage_from_ptxas(log);
    if (status != FFTGEN_OK)
        error_record("%s: %s", fftgen_error(), first_error_in(log));
    free(log);
    return status;
}

/* NULL unless the cache has a binary that the driver accepts. */
static cl_program recall(const opencl_device *device, const char *cache, const text *key,
                         kernel_usage *usage) {
    text binary = {0};
    cl_program program = NULL;
    if (cache_find(cache, key, &binary)) {
        const unsigned char *data = (const unsigned char *)binary.data;
        program = opencl_api.clCreateProgramWithBinary(device->context, 1, &device->id,
                                                       &binary.length, &data, NULL, NULL);
    }
    if (program && build(device, program, usage) != FFTGEN_OK) {
        opencl_api.clReleaseProgram(program);
        program = NULL;
    }
    text_free(&binary);
    return program;
}

/* Stores a program's binary in the cache. In a context of several devices the first query fails, as
 * it has room for one size only, and nothing is stored. */
static void remember(cl_program program, const char *cache, const text *key) {
    size_t bytes = 0;
    if (!cache || opencl_api.clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof bytes,
                                              &bytes, NULL) != CL_SUCCESS)
        return;
    unsigned char *binary = bytes ? malloc(bytes) : NULL;
    if (binary && opencl_api.clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary,
                                              NULL) == CL_SUCCESS)
        cache_store(cache, key, binary, bytes);
    free(binary);
}

static fftgen_status make_program(const opencl_device *device, const kernel_request *request,
                                  const text *key, cl_program *program, kernel_usage *usage) {
    *program = recall(device, request->cache, key, usage);
    if (*program)
        return FFTGEN_OK;
    const char *parts[] = {UNFUSED, request->source};
    cl_uint skipped = device->emulates_fma ? 0 : 1;
    cl_int result = CL_SUCCESS;
    *program = opencl_api.clCreateProgramWithSource(device->context, 2 - skipped, parts + skipped,
                                                    NULL, &result);
    TRY(opencl_check(result, "clCreateProgramWithSource"));
    TRY(build(device, *program, usage));
    remember(*program, request->cache, key);
    return FFTGEN_OK;
}

static fftgen_status make_kernel(const opencl_device *device, const char *name,
                                 opencl_kernel *self) {
    cl_int result = CL_SUCCESS;
    self->kernel = opencl_api.clCreateKernel(self->program, name, &result);
    TRY(opencl_check(result, "clCreateKernel"));
    size_t most = 0;
    TRY(OPENCL_CALL(clGetKernelWorkGroupInfo, self->kernel, device->id, CL_KERNEL_WORK_GROUP_SIZE,
                    sizeof most, &most, NULL));
    /* NVIDIA's driver understates the limit; its compiler fits a kernel to the size declared. */
    if (most < self->threads && !device->has_nvidia_driver)
        return error_set(FFTGEN_UNSUPPORTED,
                         "it needs %zu work-items, and the driver allows it %zu", self->threads,
                         most);
    /* A compiler may add local memory of its own, which otherwise fails only at the launch. */
    cl_ulong local = 0;
    TRY(OPENCL_CALL(clGetKernelWorkGroupInfo, self->kernel, device->id, CL_KERNEL_LOCAL_MEM_SIZE,
                    sizeof local, &local, NULL));
    if (local > (cl_ulong)device->base.profile.shared_bytes && !device->has_nvidia_driver)
        return error_set(FFTGEN_UNSUPPORTED, "it needs %zu bytes of local memory", (size_t)local);
    return FFTGEN_OK;
}

/* PoCL reports a fault in its own cache as a kernel that does not build. */
static void suspect_pocl_cache(void) {
    text folder = {0};
    pocl_print_folder(&folder);
    error_record("%s (if PoCL's cache in %s is damaged or cannot be written, delete it or set "
                 "POCL_CACHE_DIR)",
                 fftgen_error(), text_string(&folder));
    text_free(&folder);
}

fftgen_status opencl_compile(fftgen_device *device, const kernel_request *request, void **kernel,
                             kernel_usage *usage) {
    const opencl_device *owner = (const opencl_device *)device;
    opencl_kernel *self = calloc(1, sizeof *self);
    if (!self)
        return error_no_memory();
    pthread_mutex_init(&self->lock, NULL);
    self->threads = (size_t)request->threads;
    text key = {0};
    text_printf(&key, "%s\n%s\n%s\n%s%s", device->profile.name, device->profile.driver,
                build_options(owner), owner->emulates_fma ? UNFUSED : "", request->source);
    /* Oclgrind's compilers share their state, and crash if two run at once. */
    static pthread_mutex_t compiler_lock = PTHREAD_MUTEX_INITIALIZER;
    bool takes_turns = strstr(device->profile.name, "Oclgrind") != NULL;
    if (takes_turns)
        pthread_mutex_lock(&compiler_lock);
    int lock = owner->is_pocl ? pocl_lock(request->name, POCL_WAIT_SECONDS) : POCL_NO_LOCK;
    fftgen_status status = make_program(owner, request, &key, &self->program, usage);
    pocl_unlock(lock);
    if (status == FFTGEN_OK)
        status = make_kernel(owner, request->name, self);
    if (takes_turns)
        pthread_mutex_unlock(&compiler_lock);
    if (status == FFTGEN_DEVICE_ERROR && owner->is_pocl)
        suspect_pocl_cache();
    if (status == FFTGEN_OK)
        *kernel = self;
    else
        opencl_discard(device, self);
    text_free(&key);
    return status;
}

void opencl_discard(fftgen_device *device, void *kernel) {
    opencl_kernel *self = kernel;
    (void)device;
    if (self->kernel)
        opencl_api.clReleaseKernel(self->kernel);
    if (self->program)
        opencl_api.clReleaseProgram(self->program);
    pthread_mutex_destroy(&self->lock);
    free(self);
}

/* A command that is about to be enqueued at the end of a chain. On the device's own queue the chain
 * is `own`, which has just this command. */
typedef struct {
    opencl_chain own;
    opencl_chain *chain;
    cl_event event;
    cl_event *wanted; /* `event`, or NULL if nobody needs it */
} command;

static fftgen_status command_start(fftgen_device *device, void *stream, command *self) {
    const opencl_device *owner = (const opencl_device *)device;
    *self = (command){.own = {.queue = owner->queue}, .chain = stream ? stream : owner->timed};
    if (!self->chain)
        self->chain = &self->own;
    self->wanted = self->chain->keeps_events ? &self->event : NULL;
    return stream ? FFTGEN_OK : opencl_keep_order(owner);
}

static fftgen_status command_finish(command *self, fftgen_status status) {
    opencl_chain *chain = self->chain;
    TRY(status);
    /* On an out-of-order queue the next command must wait for this one's event. */
    chain->wait_count = chain->is_unordered ? 1 : 0;
    chain->wait_list = chain->is_unordered ? &chain->last : NULL;
    if (!self->event)
        return FFTGEN_OK;
    if (chain->last)
        opencl_api.clReleaseEvent(chain->last);
    chain->last = self->event;
    if (!chain->first) {
        chain->first = self->event;
        opencl_api.clRetainEvent(chain->first);
    }
    return FFTGEN_OK;
}

void opencl_chain_release(opencl_chain *chain) {
    if (chain->first) {
        opencl_api.clReleaseEvent(chain->first);
        opencl_api.clReleaseEvent(chain->last);
    }
}

static fftgen_status enqueue(const opencl_kernel *self, const kernel_call *call, command *next) {
    for (int i = 0; i < call->buffer_count; i++)
        TRY(OPENCL_CALL(clSetKernelArg, self->kernel, (cl_uint)i, sizeof(cl_mem),
                        &call->buffers[i].handle));
    for (int i = 0; i < call->scalar_count; i++) {
        const scalar_argument *scalar = &call->scalars[i];
        size_t bytes = scalar->type == ARGUMENT_I32 || scalar->type == ARGUMENT_F32 ? 4 : 8;
        TRY(OPENCL_CALL(clSetKernelArg, self->kernel, (cl_uint)(call->buffer_count + i), bytes,
                        &scalar->value));
    }
    size_t items = (size_t)call->blocks * self->threads;
    return OPENCL_CALL(clEnqueueNDRangeKernel, next->chain->queue, self->kernel, 1, NULL, &items,
                       &self->threads, next->chain->wait_count, next->chain->wait_list,
                       next->wanted);
}

fftgen_status opencl_dispatch(fftgen_device *device, void *stream, const kernel_call *call) {
    opencl_kernel *self = call->kernel;
    command next;
    TRY(command_start(device, stream, &next));
    pthread_mutex_lock(&self->lock);
    fftgen_status status = enqueue(self, call, &next);
    pthread_mutex_unlock(&self->lock);
    return command_finish(&next, status);
}

fftgen_status opencl_clear(fftgen_device *device, void *stream, fftgen_buffer buffer,
                           int64_t bytes) {
    command next;
    TRY(command_start(device, stream, &next));
    return command_finish(&next,
                          OPENCL_CALL(clEnqueueFillBuffer, next.chain->queue, buffer.handle, "", 1,
                                      (size_t)buffer.offset, (size_t)bytes, next.chain->wait_count,
                                      next.chain->wait_list, next.wanted));
}

fftgen_status opencl_copy(fftgen_device *device, fftgen_buffer to, fftgen_buffer from,
                          int64_t bytes) {
    command next;
    TRY(command_start(device, NULL, &next));
    return command_finish(&next, OPENCL_CALL(clEnqueueCopyBuffer, next.chain->queue, from.handle,
                                             to.handle, (size_t)from.offset, (size_t)to.offset,
                                             (size_t)bytes, 0, NULL, next.wanted));
}

/* A queue has one kept workspace, so on an out-of-order queue a barrier keeps launches from using
 * it at the same time. */
fftgen_status opencl_identify(fftgen_device *device, void *stream, uint64_t *queue) {
    const opencl_chain *chain = stream;
    *queue = (uintptr_t)(chain ? chain->queue : ((opencl_device *)device)->queue);
    if (chain && chain->is_unordered)
        return OPENCL_CALL(clEnqueueBarrierWithWaitList, chain->queue, 0, NULL, NULL);
    return FFTGEN_OK;
}

static fftgen_status elapsed(const opencl_chain *chain, double *seconds) {
    cl_ulong start = 0;
    cl_ulong end = 0;
    if (chain->first) {
        TRY(OPENCL_CALL(clGetEventProfilingInfo, chain->first, CL_PROFILING_COMMAND_START,
                        sizeof start, &start, NULL));
        TRY(OPENCL_CALL(clGetEventProfilingInfo, chain->last, CL_PROFILING_COMMAND_END, sizeof end,
                        &end, NULL));
    }
    *seconds = (double)(end - start) * 1e-9;
    return FFTGEN_OK;
}

fftgen_status opencl_time(fftgen_device *device, timed_work *work, void *context, size_t count,
                          double *seconds) {
    opencl_device *self = (opencl_device *)device;
    if (!(self->properties & CL_QUEUE_PROFILING_ENABLE))
        return error_set(FFTGEN_UNSUPPORTED, "the queue has no profiling");
    opencl_chain *pieces = calloc(count, sizeof *pieces);
    if (!pieces)
        return error_no_memory();
    fftgen_status status = FFTGEN_OK;
    for (size_t i = 0; status == FFTGEN_OK && i < count; i++) {
        pieces[i] = (opencl_chain){.queue = self->queue, .keeps_events = true};
        self->timed = &pieces[i];
        status = work(context, i);
    }
    self->timed = NULL;
    if (status == FFTGEN_OK)
        status = OPENCL_CALL(clFinish, self->queue);
    for (size_t i = 0; i < count; i++) {
        if (status == FFTGEN_OK)
            status = elapsed(&pieces[i], &seconds[i]);
        opencl_chain_release(&pieces[i]);
    }
    free(pieces);
    return status;
}
