/* `check` and `bench`: one problem, from planning to the printed line. */
#include "mpi/command/command.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define WARM_UPS 2
#define TIMINGS 15
#define MEBIBYTE 1048576.0

typedef struct {
    double seconds;       /* 0 if it was not timed */
    double plain_seconds; /* 0 unless there is one rank */
    int64_t most[4];      /* on any rank: the bytes below */
} figures;

enum { SHARE, DEVICE, TABLES, PINNED };

static int ascending(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

fftgen_status median_seconds(fftgen_status (*work)(const void *context), const void *context,
                             double *seconds) {
    double times[WARM_UPS + TIMINGS];
    for (size_t i = 0; i < COUNT_OF(times); i++) {
        double start = MPI_Wtime();
        TRY(work(context));
        times[i] = MPI_Wtime() - start;
    }
    qsort(times + WARM_UPS, TIMINGS, sizeof *times, ascending);
    *seconds = times[WARM_UPS + TIMINGS / 2];
    return FFTGEN_OK;
}

/* It ends with a reduction, so it takes as long on every rank. */
static fftgen_status run_distributed(const void *context) {
    const attempt *self = context;
    return fftgen_mpi_execute(self->plan, self->in, self->out);
}

typedef struct {
    const attempt *buffers;
    fftgen_plan *plan;
} plain_run;

static fftgen_status run_plain(const void *context) {
    const plain_run *self = context;
    fftgen_launch launch = FFTGEN_LAUNCH_INIT;
    launch.in = self->buffers->in;
    launch.out = self->buffers->out;
    TRY(fftgen_execute(self->plan, &launch));
    return fftgen_device_wait(self->buffers->plan->device);
}

static fftgen_status time_both(const settings *given, const attempt *self, figures *found) {
    const request *asked = &self->plan->request;
    TRY(median_seconds(run_distributed, self, &found->seconds));
    if (asked->ranks > 1)
        return FFTGEN_OK;
    plain_run plain = {self, NULL};
    TRY(fftgen_plan_create(self->plan->device, asked->problem, &given->local, &plain.plan));
    fftgen_status status = median_seconds(run_plain, &plain, &found->plain_seconds);
    fftgen_plan_destroy(plain.plan);
    return status;
}

static fftgen_status find_memory(const attempt *self, const fftgen_mpi_info *info, figures *found) {
    const route *mine = &self->plan->route;
    int64_t own[] = {[SHARE] = mine->share_bytes,
                     [DEVICE] = info->device_bytes + self->to.bytes +
                                (mine->request->in_place ? 0 : self->from.bytes),
                     [TABLES] = info->table_bytes,
                     [PINNED] = info->pinned_bytes};
    return MPI_CALL(MPI_Allreduce, own, found->most, (int)COUNT_OF(own), MPI_INT64_T, MPI_MAX,
                    MPI_COMM_WORLD);
}

/* None of the strings can hold a character that JSON escapes. */
static void print_json(const attempt *self, const fftgen_mpi_info *info, const figures *found) {
    const request *asked = &self->plan->request;
    printf("{\"problem\": \"%s\", \"ranks\": %d, \"grid\": [%d, %d], \"order\": \"%s\", "
           "\"transport\": \"%s\", \"ok\": %s, \"bound\": %.3g, \"error\": ",
           info->problem, asked->ranks, (int)info->grid[0], (int)info->grid[1],
           order_names[asked->options.order], transport_names[info->transport],
           self->error <= self->bound ? "true" : "false", self->bound);
    printf(isfinite(self->error) ? "%.3g" : "null", self->error);
    printf(", \"messages\": %" PRId64 ", \"sent_bytes\": %" PRId64 ", \"share_bytes\": %" PRId64
           ", \"device_bytes\": %" PRId64 ", \"table_bytes\": %" PRId64
           ", \"pinned_bytes\": %" PRId64,
           info->messages, info->sent_bytes, found->most[SHARE], found->most[DEVICE],
           found->most[TABLES], found->most[PINNED]);
    if (found->seconds > 0)
        printf(", \"seconds\": %.6g", found->seconds);
    if (found->plain_seconds > 0)
        printf(", \"plain_seconds\": %.6g", found->plain_seconds);
    puts("}");
}

static void print_line(const attempt *self, const fftgen_mpi_info *info, const figures *found) {
    printf("%s  %s  %dx%d %s %s  error %.2g (bound %.2g)  memory %.3f shares of %.1f MiB",
           self->error <= self->bound ? "ok" : "WRONG", info->problem, (int)info->grid[0],
           (int)info->grid[1], order_names[self->plan->request.options.order],
           transport_names[info->transport], self->error, self->bound,
           (double)found->most[DEVICE] / (double)found->most[SHARE],
           (double)found->most[SHARE] / MEBIBYTE);
    if (found->seconds > 0)
        printf("  %.3f ms", 1e3 * found->seconds);
    if (found->plain_seconds > 0)
        printf(", %.3f of the plain plan's", found->seconds / found->plain_seconds);
    puts("");
}

static fftgen_status allocate(attempt *self) {
    TRY(fftgen_mpi_plan_boxes(self->plan, &self->from, &self->to));
    if (self->to.bytes)
        TRY(fftgen_buffer_create(self->plan->device, self->to.bytes, &self->out));
    if (self->plan->request.in_place)
        self->in = self->out;
    else if (self->from.bytes)
        TRY(fftgen_buffer_create(self->plan->device, self->from.bytes, &self->in));
    return FFTGEN_OK;
}

static fftgen_status report(const settings *given, attempt *self) {
    fftgen_mpi_info info = FFTGEN_MPI_INFO_INIT;
    figures found = {0};
    TRY(agree_on_status(MPI_COMM_WORLD, allocate(self)));
    TRY(attempt_check(self));
    if (given->action == ACTION_BENCH)
        TRY(time_both(given, self, &found));
    TRY(fftgen_mpi_plan_info(self->plan, &info));
    TRY(find_memory(self, &info, &found));
    if (self->plan->route.rank == 0)
        (given->json ? print_json : print_line)(self, &info, &found);
    if (self->error <= self->bound)
        return FFTGEN_OK;
    return error_set(FFTGEN_WRONG_RESULT, "the error of '%s' is over its bound", info.problem);
}

fftgen_status run_problem(const settings *given, fftgen_device *device, const char *words) {
    attempt self = {.from = FFTGEN_MPI_BOX_INIT, .to = FFTGEN_MPI_BOX_INIT};
    fftgen_mpi_options options = settings_options(given, words);
    TRY(fftgen_mpi_plan_create(MPI_COMM_WORLD, device, words, &options, &self.plan));
    fftgen_status status = report(given, &self);
    fftgen_mpi_plan_destroy(self.plan);
    if (self.in.handle != self.out.handle)
        fftgen_buffer_destroy(device, self.in);
    fftgen_buffer_destroy(device, self.out);
    return status;
}
