/* Stand-ins for the drivers and for the allocator, which fail on demand and count what is alive.
 * A program that links them gets one device of each back end, whose kernels do nothing. */
#ifndef FFTGEN_TESTS_SUPPORT_MOCK_MOCK_H
#define FFTGEN_TESTS_SUPPORT_MOCK_MOCK_H

#include "runtime/library.h"

#include <stdatomic.h>

typedef enum { FAULT_ALLOCATION, FAULT_DRIVER } fault_kind;

/* How much it matters that a call's failure comes back to the caller. */
typedef enum {
    CALL_OPTIONAL, /* there may be a way round */
    CALL_NEEDED,
    CALL_CONTEXT /* with no context nothing can be freed, but then the driver has freed it */
} call_role;

typedef struct {
    const char *call; /* NULL until it has happened */
    call_role role;
} fault;

/* Makes the call of this kind fail that comes after `passes` others; none if that is negative. */
void mock_arm(fault_kind kind, long passes);
fault mock_fault(void);
long mock_calls(fault_kind kind);
/* Allocations on the host, objects of the drivers, and breaches of a driver's rules. */
long mock_live_allocations(void);
long mock_live_objects(void);
extern atomic_long mock_breaches;

/* How the drivers differ from the usual ones. All zero is usual. */
extern struct mock_traits {
    const char *opencl_version;
    const char *opencl_profile;
    const char *opencl_extensions;
    unsigned opencl_vendor;
    size_t opencl_local_bytes; /* that each kernel takes */
    size_t opencl_items;       /* the most that it allows a kernel */
    int nvrtc_release;         /* major * 100 + minor */
    int cuda_major;            /* of the architecture: 8 unless set */
    int cuda_compiled_for;     /* the architecture that every kernel reports */
    int cuda_driver;           /* its version: 13000 unless set */
    bool cuda_refuses_cubins;
    bool nvrtc_is_broken;
    bool cuda_memory_is_pinned;
    bool cuda_has_second_addresses; /* for kernels */
    int cuda_cluster;               /* the most blocks in one, from sm_90 on: 16 unless set */
    bool cuda_reaches_host_memory;
    bool cuda_lacks_pools;
    bool hip_memory_is_elsewhere; /* on another device */
    /* If it is set, the driver lists its allocations, for a test with one thread. It then knows no
     * other address, and sees one freed while in use. */
    size_t cuda_memory_bytes;
} mock_traits;

/* The rest is for the drivers. */

bool mock_fails(const char *call, call_role role);
#define FAILS(role) mock_fails(__func__, role)

typedef struct {
    atomic_int references;
    void *owner;
    uint64_t flags;
    size_t bytes;
    _Alignas(16) char data[];
} mock_object;

void *mock_create(size_t bytes);
void mock_retain(void *object);
void mock_release(void *object);
/* Counts a breach unless the bytes lie in the object. */
char *mock_bytes(void *object, size_t offset, size_t bytes);

/* Fills in the driver's or NVRTC's functions. */
void mock_cuda(library *wanted);
void mock_hip(library *wanted);
void mock_opencl(void);
void mock_webgpu(void);

#endif
