/* The lifetime of device memory and modules on CUDA.
 *
 * Either may be destroyed while kernels that use it are still queued, or are part of a graph. The
 * driver offers no safe way to free it then: cuMemFree and cuModuleUnload wait for all of the
 * context's work, cuCtxSynchronize ends every capture, and a caller's stream may be gone by now.
 *
 * So each context has a ledger of these resources. A resource is held by its owner and by the
 * graphs that captured it. When the last holder lets go it is retired, and once the launches that
 * came before are complete it is freed. Events on their streams tell when that is.
 *
 * The ledger has no thread, which would race with the program's cuCtxDestroy. What cannot be freed
 * at once is freed by a later call on any device of the context. */
#ifndef FFTGEN_RUNTIME_CUDA_LEDGER_H
#define FFTGEN_RUNTIME_CUDA_LEDGER_H

#include "runtime/cuda/shared.h"

#include <stdatomic.h>

/* A module, or else memory. */
struct cuda_resource {
    cuda_resource *next;
    CUmodule module;
    CUdeviceptr address;
    size_t bytes;
    bool has_owner;
    int holders;
    uint64_t latest_capture; /* the id of the last capture that took hold of it */
    uint64_t retired_at;     /* the ledger's count of retirements then */
};

struct cuda_ledger {
    /* The lock of the list of ledgers guards these. */
    cuda_ledger *next;
    CUcontext context;
    unsigned long long context_id; /* unlike the address, it is never used again */
    int devices;
    /* And `lock` guards these. */
    pthread_mutex_t lock;
    cuda_resource *held;
    cuda_resource *retired;
    uint64_t retirements;
    struct cuda_mark *marks;
    cuda_graph *graphs;
    /* Retired memory and ended graphs, counted so that a launch can pass them by without a lock. */
    atomic_int chores;
};

/* ledger.c. Each call enters the context that it needs. */

/* Gives the device the ledger of its home context. */
fftgen_status ledger_join(cuda_device *device);
/* With `unloads`, it unloads the retired modules that no work uses, which may wait. */
void ledger_leave(cuda_device *device, bool unloads);
/* Drops the records of what a context took with it when it was destroyed. */
void ledger_forget(CUcontext context);
/* For a context that never ends: drops its ledger if that has no device and nothing left to free.
 */
void ledger_forget_if_idle(CUcontext context);

/* Loading waits for the context, so it also unloads the retired modules. */
fftgen_status ledger_load_module(cuda_device *device, const void *image, cuda_resource **module);
void ledger_drop_module(cuda_device *device, cuda_resource *module);
/* Records that the work which is now on a queue may use any resource. The queue's context is
 * current. It passes on a bad `status`. */
fftgen_status ledger_note_work(cuda_device *device, const cuda_queue *queue, fftgen_status status);
/* Frees the retired memory that no work uses. It waits for none. */
void ledger_collect(cuda_device *device);

/* For these two, the caller holds the lock. The first gives NULL for the caller's own memory. */
cuda_resource *ledger_find_memory(const cuda_ledger *ledger, CUdeviceptr address);
void ledger_let_go(cuda_ledger *ledger, cuda_resource *resource);

/* graph.c */

/* Sets the queue's `graph`. Its context is current. */
fftgen_status graph_find(cuda_device *device, cuda_queue *queue);
/* Holds a kernel's module, and those of its buffers that the library allocated. */
fftgen_status graph_hold(cuda_graph *graph, cuda_resource *module, const kernel_call *call);
/* Lets go of all that ended graphs held. The caller holds the lock. */
void graphs_collect(cuda_ledger *ledger);

#endif
