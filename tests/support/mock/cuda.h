/* What the files of the mock CUDA driver share: cuda.c has the device, its contexts, memory
 * and modules, and cuda_work.c the streams, events and graphs.
 *
 * Work completes at once, unless cuStreamWaitValue32 has put it behind a gate. A call that would
 * wait for such work opens the gate itself, which is how a test sees that it waited. */
#ifndef FFTGEN_TESTS_SUPPORT_MOCK_CUDA_H
#define FFTGEN_TESTS_SUPPORT_MOCK_CUDA_H

#include "runtime/cuda/shared.h"
#include "tests/support/mock/mock.h"

#define ANSWER(role) (FAILS(role) ? CUDA_ERROR_UNKNOWN : CUDA_SUCCESS)

#define MOCK_OWN_KERNELS 1 /* the flags of the back end's own module */
#define MOCK_HIP_ARCHITECTURE "gfx90a:sramecc+:xnack-"
#define MOCK_HIP_OTHER_DEVICE 1

typedef void mock_call(void);

typedef struct {
    const char *name;
    mock_call *function;
} mock_function;

/* An entry for a list of those. It compiles only if the mock has the function's type. */
#define MOCK(function, mock)                                                                       \
    { LIBRARY_NAME(function), (void (*)(void)) _Generic(&(function), __typeof__(&(mock)) : (mock)) }

/* Each ends with a NULL name. */
extern const mock_function mock_work_functions[], mock_nvrtc_functions[];

extern atomic_long mock_overlapping_launches;

/* NULL if there is no mock of that name, with or without a version after it. */
mock_call *mock_cuda_function(const char *name);
/* For HIP, whose device needs no context: makes one current, or undoes that. */
void mock_set_in_context(bool is_in);
int mock_hip_current_device(void);

/* A green context of the device, whose clusters hold 8 blocks. */
CUcontext mock_green_context(void);
/* Counts a breach if there is none. */
CUcontext mock_current_context(void);
/* Makes an object, as the driver's call `call`. */
CUresult mock_cuda_create(const char *call, void **made, size_t bytes);
/* The listed allocation that holds an address, or NULL. */
mock_object *mock_memory_at(CUdeviceptr address);
void mock_free_memory(CUdeviceptr address);

/* For a call that CUDA forbids beside a capture, except in relaxed mode. */
void mock_unsafe_call(void);
void mock_wait_for_all(void);
/* Counts a breach if queued work or a graph uses the object. */
void mock_expect_unused(const void *object);
int mock_cluster_limit(CUstream handle);

#endif
