/* The cost model: what a kernel needs of the device (limits.c), and how long it should take
 * (block.c and cost.c). They read the options that the workload's schedule has at the time. */
#ifndef FFTGEN_GEN_MODEL_COST_H
#define FFTGEN_GEN_MODEL_COST_H

#include "gen/model/workload.h"

/* Kernels are unrolled, so this bounds their length. */
#define MOST_POINTS_A_THREAD 256

/* One kernel of a workload. The two arrays start at its first pass. */
typedef struct {
    const setting *where;
    const workload *whole;
    const kernel_spec *spec;
    const pass_spec *passes;
    const pass_work *work;
    int count;
} kernel_view;

typedef struct {
    int64_t shared_bytes; /* before any padding against bank conflicts */
    int64_t points;       /* the most in a thread */
    double registers;     /* an estimate */
    kernel_grid grid;
} kernel_needs;

kernel_view kernel_at(const workload *whole, int index);

/* An option of one of its passes, or from OPTION_THREADS on, of the kernel. */
static inline int option_of(const kernel_view *kernel, int index, option_id id) {
    return kernel_option(&kernel->whole->expanded, kernel->spec, index, id);
}

/* In an item of one of the steps of its pass `index`. */
static inline double step_table_loads(const kernel_view *kernel, int index, const step_work *step) {
    bool multiplies = option_of(kernel, index, OPTION_TWIDDLES) == TWIDDLES_PRODUCTS;
    return step->table_loads - (multiplies ? step->spared_loads : 0);
}

void kernel_needs_of(const kernel_view *kernel, kernel_needs *needs);
/* Whether the device can run it. With `explain`, a refusal is also recorded as the error. */
bool kernel_fits(const kernel_view *kernel, const kernel_needs *needs, bool explain);
/* The blocks that a multiprocessor can hold at once, if a thread takes so many registers. */
int kernel_occupancy(const kernel_view *kernel, const kernel_needs *needs, double registers);
/* Those that its `resident` asks for, or else those that it can hold. */
int kernel_resident(const kernel_view *kernel, const kernel_needs *needs);
/* Whether most of what it loads comes from device memory, and not from L2. */
bool kernel_loads_from_memory(const kernel_view *kernel);
/* A trip, which is the unit of the estimates. */
double copy_cycles(const setting *where);
/* A kernel's time over that of a copy of the problem's data; INFINITY if it does not fit. */
double launch_trips(const kernel_view *kernel);
/* The same, together with its mirror on a convolution's way back. */
double kernel_trips(const kernel_view *kernel);
/* The same for all the kernels. */
double workload_trips(const workload *whole);
/* traits.c */
void traits_of(const workload *work, traits *self);

#endif
