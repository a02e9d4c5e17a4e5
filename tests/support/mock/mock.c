/* The linker's --wrap sends the project's own calls here, and leaves other libraries' alone. */
#include "tests/support/mock/mock.h"

#include <stdlib.h>
#include <string.h>

#include "format/support/system.h"

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl*): the linker chooses these names. */
void *__real_malloc(size_t bytes);
void *__real_calloc(size_t count, size_t bytes);
void *__real_realloc(void *memory, size_t bytes);
void __real_free(void *memory);

static atomic_long calls[2];
static atomic_long doomed[2] = {-1, -1};
static atomic_long allocations;
static atomic_long objects;
static fault latest;
atomic_long mock_breaches;
struct mock_traits mock_traits;

void mock_arm(fault_kind kind, long passes) {
    if (passes >= 0)
        latest = (fault){0};
    doomed[kind] = passes < 0 ? -1 : calls[kind] + passes;
}

fault mock_fault(void) {
    return latest;
}

long mock_calls(fault_kind kind) {
    return calls[kind];
}

long mock_live_allocations(void) {
    return allocations;
}

long mock_live_objects(void) {
    return objects;
}

/* The counts are relaxed, or they would order the threads and hide races from a sanitizer. */
static long add(atomic_long *count, long change) {
    return atomic_fetch_add_explicit(count, change, memory_order_relaxed);
}

static bool fails(fault_kind kind, const char *call, call_role role) {
    if (add(&calls[kind], 1) != atomic_load_explicit(&doomed[kind], memory_order_relaxed))
        return false;
    latest = (fault){call, role};
    errno = kind == FAULT_ALLOCATION ? ENOMEM : errno;
    return true;
}

bool mock_fails(const char *call, call_role role) {
    return fails(FAULT_DRIVER, call, role);
}

static void *counted(void *memory) {
    add(&allocations, memory != NULL);
    return memory;
}

void *__wrap_malloc(size_t bytes) {
    return fails(FAULT_ALLOCATION, "malloc", CALL_OPTIONAL) ? NULL : counted(__real_malloc(bytes));
}

void *__wrap_calloc(size_t count, size_t bytes) {
    return fails(FAULT_ALLOCATION, "calloc", CALL_OPTIONAL) ? NULL
                                                            : counted(__real_calloc(count, bytes));
}

void *__wrap_realloc(void *memory, size_t bytes) {
    if (!memory)
        return __wrap_malloc(bytes);
    return fails(FAULT_ALLOCATION, "realloc", CALL_OPTIONAL) ? NULL : __real_realloc(memory, bytes);
}

void __wrap_free(void *memory) {
    add(&allocations, -(memory != NULL));
    __real_free(memory);
}

char *__wrap_strndup(const char *string, size_t most) {
    size_t length = strnlen(string, most);
    char *copy = __wrap_calloc(length + 1, 1);
    return copy ? memcpy(copy, string, length) : NULL;
}

char *__wrap_strdup(const char *string) {
    return __wrap_strndup(string, strlen(string));
}

fftgen_status __wrap_library_load(library *self) {
    pthread_mutex_lock(&self->lock);
#ifdef HAVE_CUDA
    if (!self->handle &&
        (strncmp(self->functions, "cu", 2) == 0 || strncmp(self->functions, "nvrtc", 5) == 0))
        mock_cuda(self);
    if (!self->handle && strncmp(self->functions, "hip", 3) == 0)
        mock_hip(self);
#else
    /* The mock of HIP is built on that of CUDA. */
    if (strncmp(self->functions, "hip", 3) == 0) {
        pthread_mutex_unlock(&self->lock);
        return error_set(FFTGEN_NO_DEVICE, "this build has no mock of HIP");
    }
#endif
#ifdef HAVE_OPENCL
    if (!self->handle && strncmp(self->functions, "cl", 2) == 0)
        mock_opencl();
#endif
#ifdef HAVE_WEBGPU
    if (!self->handle && strncmp(self->functions, "wgpu", 4) == 0)
        mock_webgpu();
#endif
    if (!self->handle)
        self->handle = dlopen(NULL, RTLD_NOW);
    pthread_mutex_unlock(&self->lock);
    return FFTGEN_OK;
}

void *mock_create(size_t bytes) {
    mock_object *self = __real_calloc(1, sizeof *self + bytes);
    if (!self)
        abort();
    self->references = 1;
    self->bytes = bytes;
    add(&objects, 1);
    return self;
}

void mock_retain(void *object) {
    ((mock_object *)object)->references++;
}

void mock_release(void *object) {
    if (--((mock_object *)object)->references == 0) {
        add(&objects, -1);
        __real_free(object);
    }
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl*) */

char *mock_bytes(void *object, size_t offset, size_t bytes) {
    mock_object *self = object;
    add(&mock_breaches, offset + bytes > self->bytes);
    return self->data + offset;
}
