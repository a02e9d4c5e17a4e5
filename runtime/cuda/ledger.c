/* Allocating memory and loading modules, and freeing them once no queued work uses them. */
#include "runtime/cuda/ledger.h"

#include <inttypes.h>
#include <stdlib.h>
#include <time.h>

#define MOST_MARKS 64
#define NEW_EVENT_QUERIES 64
#define STILL_OPEN UINT64_MAX

/* An event that follows the library's work on one stream. It is recorded again after each launch
 * until something is retired. That closes it, so that a stream which is always busy cannot keep
 * the retired resource for ever, and the stream's next launch opens another. */
typedef struct cuda_mark {
    struct cuda_mark *next;
    CUevent event;
    unsigned long long stream_id;
    /* Recording costs a launch about a microsecond. So if a stream is sure to be there later, the
     * event is recorded on it only once the mark is closed. NULL if it has been recorded. */
    CUstream to_record_on;
    bool is_for_default; /* whether that stream is a device's `default_follower` */
    uint64_t closed_at;  /* the ledger's count of retirements then, or STILL_OPEN */
} cuda_mark;

static pthread_mutex_t ledgers_lock = PTHREAD_MUTEX_INITIALIZER;
static cuda_ledger *ledgers;

/* Marks */

static void close_marks(cuda_ledger *self) {
    self->retirements++;
    for (cuda_mark *mark = self->marks; mark; mark = mark->next) {
        if (mark->closed_at == STILL_OPEN)
            mark->closed_at = self->retirements;
    }
}

/* Records a closed mark's event if that was put off, and answers as cuEventQuery does. */
static CUresult query_mark(cuda_mark *mark) {
    CUstream stream = mark->to_record_on;
    if (!stream)
        return cuda_api.cuEventQuery(mark->event);
    CUstreamCaptureStatus capture = CU_STREAM_CAPTURE_STATUS_NONE;
    CUresult result = cuda_api.cuStreamGetCaptureInfo_v2(stream, &capture, NULL, NULL, NULL, NULL);
    if (result != CUDA_SUCCESS)
        return result;
    if (capture != CU_STREAM_CAPTURE_STATUS_NONE)
        return CUDA_ERROR_NOT_READY;
    /* A new event may take the GPU a moment even on an idle stream, so first ask whether the stream
     * is idle. That says nothing for a `default_follower`, which is always idle: only an event on
     * it waits for the default stream. */
    if (!mark->is_for_default && cuda_api.cuStreamQuery(stream) == CUDA_SUCCESS)
        return CUDA_SUCCESS;
    result = cuda_api.cuEventRecord(mark->event, stream);
    if (result != CUDA_SUCCESS)
        return result;
    mark->to_record_on = NULL;
    result = CUDA_ERROR_NOT_READY;
    for (int i = 0; i < NEW_EVENT_QUERIES && result == CUDA_ERROR_NOT_READY; i++)
        result = cuda_api.cuEventQuery(mark->event);
    return result;
}

/* Drops the closed marks whose work is complete. Returns false if the device has failed. */
static bool drop_passed_marks(cuda_ledger *self) {
    for (cuda_mark **link = &self->marks; *link;) {
        cuda_mark *mark = *link;
        CUresult result = mark->closed_at == STILL_OPEN ? CUDA_ERROR_NOT_READY : query_mark(mark);
        if (result == CUDA_ERROR_NOT_READY) {
            link = &mark->next;
        } else if (result == CUDA_SUCCESS) {
            *link = mark->next;
            cuda_api.cuEventDestroy(mark->event);
            free(mark);
        } else {
            return false;
        }
    }
    return true;
}

static fftgen_status add_mark(cuda_ledger *self, unsigned long long stream_id, cuda_mark **added) {
    cuda_mark *mark = malloc(sizeof *mark);
    if (!mark)
        return error_no_memory();
    *mark = (cuda_mark){.next = self->marks, .stream_id = stream_id, .closed_at = STILL_OPEN};
    fftgen_status status = CUDA_CALL(cuEventCreate, &mark->event, CU_EVENT_DISABLE_TIMING);
    if (status == FFTGEN_OK)
        self->marks = *added = mark;
    else
        free(mark);
    return status;
}

static fftgen_status open_mark(cuda_ledger *self, unsigned long long stream_id, cuda_mark **mark) {
    int count = 0;
    for (*mark = self->marks; *mark; *mark = (*mark)->next, count++) {
        if ((*mark)->closed_at == STILL_OPEN && (*mark)->stream_id == stream_id)
            return FFTGEN_OK;
    }
    cuda_scope scope;
    TRY(cuda_enter(self->context, &scope));
    /* The driver does not report that a stream was destroyed, so this limit is what drops the marks
     * of such streams. */
    if (count >= MOST_MARKS) {
        close_marks(self);
        drop_passed_marks(self);
    }
    return cuda_leave(scope, add_mark(self, stream_id, mark));
}

/* A stream of the device's own whose events follow the queue's work, or NULL if there is none. */
static CUstream lasting_stream(const cuda_device *device, const cuda_queue *queue) {
    if (device->owns_stream && queue->stream == device->own.stream)
        return queue->stream;
    bool is_default = !queue->stream || queue->stream == CU_STREAM_LEGACY;
    return is_default && queue->context == device->home ? device->default_follower : NULL;
}

static fftgen_status move_mark(const cuda_device *device, const cuda_queue *queue) {
    cuda_ledger *self = device->ledger;
    unsigned long long stream_id = 0;
    TRY(CUDA_CALL(cuStreamGetId, queue->stream, &stream_id));
    CUstream lasting = lasting_stream(device, queue);
    cuda_mark *mark = NULL;
    pthread_mutex_lock(&self->lock);
    fftgen_status status = open_mark(self, stream_id, &mark);
    if (status == FFTGEN_OK && lasting) {
        mark->to_record_on = lasting;
        mark->is_for_default = lasting == device->default_follower;
    } else if (status == FFTGEN_OK) {
        status = CUDA_CALL(cuEventRecord, mark->event, queue->stream);
    }
    pthread_mutex_unlock(&self->lock);
    return status;
}

fftgen_status ledger_note_work(cuda_device *device, const cuda_queue *queue, fftgen_status status) {
    if (queue->graph)
        return status;
    fftgen_status recorded = move_mark(device, queue);
    /* If the work could not be marked, nothing would show when it ends, so wait for it now. */
    if (recorded != FFTGEN_OK)
        cuda_api.cuStreamSynchronize(queue->stream);
    return status != FFTGEN_OK ? status : recorded;
}

/* Retiring and freeing */

cuda_resource *ledger_find_memory(const cuda_ledger *ledger, CUdeviceptr address) {
    for (cuda_resource *each = ledger->held; each; each = each->next) {
        if (address >= each->address && address - each->address < each->bytes)
            return each;
    }
    return NULL;
}

void ledger_let_go(cuda_ledger *ledger, cuda_resource *resource) {
    if (--resource->holders > 0)
        return;
    cuda_resource **link = &ledger->held;
    while (*link != resource)
        link = &(*link)->next;
    *link = resource->next;
    close_marks(ledger);
    resource->retired_at = ledger->retirements;
    resource->next = ledger->retired;
    ledger->retired = resource;
    if (!resource->module)
        ledger->chores++;
}

/* cuMemFree would wait for every stream. cuMemFreeAsync takes plain allocations too, and those go
 * back when its stream is next waited for. Only a device with no memory pools lacks it. */
static void free_resource(const cuda_device *device, cuda_resource *resource) {
    if (resource->module)
        cuda_api.cuModuleUnload(resource->module);
    else if (cuda_api.cuMemFreeAsync(resource->address, device->free_stream) == CUDA_SUCCESS)
        cuda_api.cuStreamSynchronize(device->free_stream);
    else
        cuda_api.cuMemFree(resource->address);
    free(resource);
}

/* Frees the retired memory that no work uses, and such modules too if it may wait. Returns whether
 * more memory will come free as the queued work completes. The home context is current. */
static bool collect(const cuda_device *device, bool may_wait) {
    cuda_ledger *self = device->ledger;
    pthread_mutex_lock(&self->lock);
    graphs_collect(self);
    bool is_working = drop_passed_marks(self);
    uint64_t oldest_mark = STILL_OPEN;
    for (const cuda_mark *mark = self->marks; mark; mark = mark->next) {
        if (mark->closed_at < oldest_mark)
            oldest_mark = mark->closed_at;
    }
    cuda_resource *unused = NULL;
    for (cuda_resource **link = &self->retired; *link;) {
        cuda_resource *each = *link;
        if (each->retired_at >= oldest_mark || (each->module && !may_wait)) {
            link = &each->next;
            continue;
        }
        *link = each->next;
        each->next = unused;
        unused = each;
        if (!each->module)
            self->chores--;
    }
    bool expects_more = is_working && self->chores > 0;
    pthread_mutex_unlock(&self->lock);
    while (unused) {
        cuda_resource *next = unused->next;
        free_resource(device, unused);
        unused = next;
    }
    return expects_more;
}

void ledger_collect(cuda_device *device) {
    cuda_scope scope;
    if (device->ledger->chores > 0 && cuda_enter(device->home, &scope) == FFTGEN_OK) {
        collect(device, false);
        cuda_leave(scope, FFTGEN_OK);
    }
}

/* Making resources */

/* Enters a copy of `made` in the ledger, or on failure frees its memory or module. */
static fftgen_status add_resource(cuda_device *device, cuda_resource made, cuda_resource **added) {
    cuda_ledger *self = device->ledger;
    *added = malloc(sizeof **added);
    if (!*added) {
        if (made.module)
            cuda_api.cuModuleUnload(made.module);
        else
            cuda_api.cuMemFree(made.address);
        return error_no_memory();
    }
    made.has_owner = true;
    made.holders = 1;
    pthread_mutex_lock(&self->lock);
    made.next = self->held;
    **added = made;
    self->held = *added;
    pthread_mutex_unlock(&self->lock);
    return FFTGEN_OK;
}

/* If memory is short, it waits for the retired memory to come free. */
static fftgen_status allocate_memory(cuda_device *device, int64_t bytes, void **handle) {
    cuda_resource made = {.bytes = (size_t)bytes};
    CUresult result = CUDA_SUCCESS;
    for (;;) {
        bool expects_more = collect(device, false);
        result = cuda_api.cuMemAlloc(&made.address, made.bytes);
        if (result != CUDA_ERROR_OUT_OF_MEMORY || !expects_more)
            break;
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    }
    fftgen_status status = cuda_check(result, CUDA_NAME(cuMemAlloc));
    if (status != FFTGEN_OK)
        return error_set(status, "cannot allocate %" PRId64 " bytes: %s", bytes, fftgen_error());
    cuda_resource *added = NULL;
    TRY(add_resource(device, made, &added));
    *handle = (void *)(uintptr_t)made.address;
    return FFTGEN_OK;
}

fftgen_status cuda_allocate(fftgen_device *device, int64_t bytes, void **handle) {
    cuda_device *self = cuda_device_of(device);
    cuda_scope scope;
    TRY(cuda_enter(self->home, &scope));
    return cuda_leave(scope, allocate_memory(self, bytes, handle));
}

void cuda_release(fftgen_device *device, void *handle) {
    cuda_ledger *ledger = cuda_device_of(device)->ledger;
    pthread_mutex_lock(&ledger->lock);
    cuda_resource *memory = ledger_find_memory(ledger, (CUdeviceptr)(uintptr_t)handle);
    if (memory && memory->has_owner) {
        memory->has_owner = false;
        ledger_let_go(ledger, memory);
    }
    pthread_mutex_unlock(&ledger->lock);
    ledger_collect(cuda_device_of(device));
}

fftgen_status ledger_load_module(cuda_device *device, const void *image, cuda_resource **module) {
    cuda_scope scope;
    TRY(cuda_enter(device->home, &scope));
    collect(device, true);
    cuda_resource made = {0};
    fftgen_status status = CUDA_CALL(cuModuleLoadData, &made.module, image);
    if (status == FFTGEN_OK)
        status = add_resource(device, made, module);
    return cuda_leave(scope, status);
}

void ledger_drop_module(cuda_device *device, cuda_resource *module) {
    pthread_mutex_lock(&device->ledger->lock);
    ledger_let_go(device->ledger, module);
    pthread_mutex_unlock(&device->ledger->lock);
}

/* The list of ledgers */

/* False if a graph, which will call back, or a buffer that was never destroyed still needs it. */
static bool free_ledger(cuda_ledger *self) {
    pthread_mutex_lock(&self->lock);
    graphs_collect(self);
    bool is_needed = self->graphs || self->held;
    pthread_mutex_unlock(&self->lock);
    if (is_needed)
        return false;
    while (self->retired) {
        cuda_resource *next = self->retired->next;
        free(self->retired);
        self->retired = next;
    }
    while (self->marks) {
        cuda_mark *next = self->marks->next;
        free(self->marks);
        self->marks = next;
    }
    pthread_mutex_destroy(&self->lock);
    free(self);
    return true;
}

/* Frees the unused ledgers of a context's address, but for that of the context `living_id`. */
static void free_dead_ledgers(CUcontext context, const unsigned long long *living_id) {
    for (cuda_ledger **link = &ledgers; *link;) {
        cuda_ledger *each = *link;
        cuda_ledger *next = each->next;
        bool is_dead = each->context == context && !(living_id && *living_id == each->context_id);
        if (is_dead && each->devices == 0 && free_ledger(each))
            *link = next;
        else
            link = &each->next;
    }
}

void ledger_forget(CUcontext context) {
    pthread_mutex_lock(&ledgers_lock);
    free_dead_ledgers(context, NULL);
    pthread_mutex_unlock(&ledgers_lock);
}

void ledger_forget_if_idle(CUcontext context) {
    pthread_mutex_lock(&ledgers_lock);
    cuda_ledger *self = ledgers;
    while (self && self->context != context)
        self = self->next;
    /* An ended graph is a chore, and has yet to retire what it held. */
    if (self && self->devices == 0 && !self->retired && !self->marks && self->chores == 0)
        free_dead_ledgers(context, NULL);
    pthread_mutex_unlock(&ledgers_lock);
}

fftgen_status ledger_join(cuda_device *device) {
    unsigned long long id = 0;
    TRY(CUDA_CALL(cuCtxGetId, device->home, &id));
    pthread_mutex_lock(&ledgers_lock);
    free_dead_ledgers(device->home, &id);
    cuda_ledger *self = ledgers;
    while (self && self->context_id != id)
        self = self->next;
    if (!self && (self = calloc(1, sizeof *self))) {
        *self = (cuda_ledger){.next = ledgers, .context = device->home, .context_id = id};
        pthread_mutex_init(&self->lock, NULL);
        ledgers = self;
    }
    if (self)
        self->devices++;
    pthread_mutex_unlock(&ledgers_lock);
    device->ledger = self;
    return self ? FFTGEN_OK : error_no_memory();
}

void ledger_leave(cuda_device *device, bool unloads) {
    cuda_ledger *self = device->ledger;
    cuda_scope scope;
    bool has_entered = cuda_enter(device->home, &scope) == FFTGEN_OK;
    pthread_mutex_lock(&self->lock);
    close_marks(self);
    /* The device's streams are about to go. */
    for (cuda_mark *mark = self->marks; mark; mark = mark->next) {
        CUstream stream = mark->to_record_on;
        bool is_own = device->owns_stream && stream == device->own.stream;
        if (!stream || !(is_own || stream == device->default_follower))
            continue;
        if (has_entered && cuda_api.cuEventRecord(mark->event, stream) != CUDA_SUCCESS)
            cuda_api.cuStreamSynchronize(stream);
        mark->to_record_on = NULL;
    }
    pthread_mutex_unlock(&self->lock);
    if (has_entered) {
        collect(device, unloads);
        cuda_leave(scope, FFTGEN_OK);
    }
    pthread_mutex_lock(&ledgers_lock);
    self->devices--;
    pthread_mutex_unlock(&ledgers_lock);
}
