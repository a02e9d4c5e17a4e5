/* Choosing the options that a schedule leaves open: lines, threads and the rest. */
#ifndef FFTGEN_GEN_PLANNER_FIT_H
#define FFTGEN_GEN_PLANNER_FIT_H

#include "gen/model/cost.h"

#define MOST_THREAD_CHOICES 48

/* Fills in the open options of the kernel, and returns its estimated trips. `plan` is the schedule
 * of its workload. If nothing fits the device, they stay open and the answer is INFINITY. */
double fit_kernel(const kernel_view *kernel, schedule *plan);
/* Checks a schedule, fills in all its open options, and estimates its trips. */
fftgen_status fit_schedule(const setting *where, schedule *self, double *trips);
/* The numbers of threads that divide some stage's work evenly, with the lines as they are. */
int fit_thread_choices(const kernel_view *kernel, int *choices);
/* The `ahead` that suits a kernel with so many resident blocks: half of all that run at once, if L2
 * has room for their tiles. It is 0 for a kernel that cannot prefetch. */
int fit_prefetch_distance(const kernel_view *kernel, int resident);

#endif
