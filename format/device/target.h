/* What sets the targets apart. Code that all targets share reads these facts, and never tests which
 * target it has. How a target's language is spelled is in gen/print/. */
#ifndef FFTGEN_FORMAT_DEVICE_TARGET_H
#define FFTGEN_FORMAT_DEVICE_TARGET_H

#include "fftgen.h"

#include <stdbool.h>

#define TARGET_COUNT 4

/* How a kernel is told where an array lies. */
typedef enum {
    BIND_POINTER, /* the address of its index 0 */
    BIND_OFFSET,  /* a whole buffer, and the offset of index 0 as a scalar argument */
    /* An aligned range of a buffer, and the offset within it. A range that is written may not
     * overlap another, so arrays that may share memory share one binding. */
    BIND_WINDOW
} binding_model;

typedef struct {
    const char *name;               /* in manifests, wisdom and profiles */
    const char *title;              /* in messages */
    const char *extension;          /* of a kernel's source file */
    const char *function_extension; /* of a device function's */
    binding_model binding;
    bool has_f64;
    bool has_i64;
    bool has_shared_barrier; /* a cheaper barrier, which orders shared memory alone */
    bool has_fast_literals;  /* a table written in the source is as fast as one in a buffer */
    bool can_prefetch;       /* a kernel can ask for data to be brought into the L2 cache */
    bool overlaps_kernels;   /* one may start while the one before is still running */
    bool clears_shared;      /* every block starts by zeroing its shared memory */
    bool has_script_hosts;   /* they cannot parse a problem, so the manifest spells its shape out */
    bool rounds_grid_up;     /* more blocks may start than were asked for */
    /* A kernel can declare this many bytes of shared memory, and the launch must ask for a larger
     * tile. It is 0 where every tile is declared. */
    int64_t static_shared;
} target_spec;

const target_spec *target_of(fftgen_target target);
/* The inverse of fftgen_target_name, in either case; "webgpu" is "wgsl" too. */
fftgen_status target_parse(const char *name, fftgen_target *target);

#endif
