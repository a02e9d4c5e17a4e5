/* An allocator for a Lua state, which refuses to pass a limit. */
#ifndef FFTGEN_QUOTA_H
#define FFTGEN_QUOTA_H

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    size_t left;
    bool host_is_out; /* of memory, which is no fault of the Lua code's */
} quota;

/* A lua_Alloc, whose context is a quota. */
void *quota_allocate(void *context, void *block, size_t old_bytes, size_t bytes);

#endif
