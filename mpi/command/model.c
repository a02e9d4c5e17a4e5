/* `model`: the time of a transform on many GPUs, predicted on one. Rank 0 has the largest boxes.
 * Its real kernels are timed here, and its real messages are priced at the given link speeds. */
#include "mpi/command/command.h"
#include "tune/scalars.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define PATTERN_BYTES (16 << 20)

typedef struct {
    fftgen_device *device;
    mover *mover;
    pass work;
    pass_buffers buffers;
} bench;

typedef struct {
    double kernels; /* seconds */
    double links;
    double total;
} prediction;

static fftgen_status run_step(const void *context) {
    const bench *self = context;
    for (int chunk = 0; chunk < self->work.chunk_count; chunk++)
        TRY(pass_run(&self->work, self->mover, &self->buffers, chunk));
    return self->mover->api->finish(self->mover);
}

/* A GPU draws less power on zeros, and may then run faster. Pairs of these floats are doubles of
 * ordinary size too. */
static fftgen_status fill(fftgen_device *device, fftgen_buffer buffer, int64_t bytes) {
    float *pattern = malloc(PATTERN_BYTES);
    if (!pattern)
        return error_no_memory();
    for (size_t i = 0; i < PATTERN_BYTES / sizeof *pattern; i++)
        pattern[i] = (float)random_scalar(TYPE_F32, i);
    fftgen_status status = FFTGEN_OK;
    for (int64_t at = 0; status == FFTGEN_OK && at < bytes; at += PATTERN_BYTES)
        status = fftgen_buffer_write(device, buffer_at(buffer, at), pattern,
                                     least(PATTERN_BYTES, bytes - at));
    free(pattern);
    return status;
}

static fftgen_status plan_and_time(bench *self, double *seconds) {
    TRY(pass_plan(&self->work, self->device, self->work.route->request->options.plan));
    if (self->work.workspace_bytes)
        TRY(fftgen_buffer_create(self->device, self->work.workspace_bytes,
                                 &self->buffers.workspace));
    TRY(self->mover->api->enter(self->mover));
    fftgen_status status = median_seconds(run_step, self, seconds);
    self->mover->api->leave(self->mover);
    return status;
}

static fftgen_status time_step(bench *self, const route *first, int index, double *seconds) {
    pass_describe(first, index, &self->work);
    fftgen_status status = plan_and_time(self, seconds);
    pass_destroy(&self->work);
    fftgen_buffer_destroy(self->device, self->buffers.workspace);
    self->buffers.workspace = (fftgen_buffer){0};
    return status;
}

/* The two links carry their bytes at the same time. */
static fftgen_status price_exchange(const cluster *machine, const route *first, int index,
                                    double *seconds) {
    int64_t limit = first->request->options.message_limit;
    exchange messages;
    fftgen_status status = exchange_make(first, index, limit ? limit : INT_MAX, &messages);
    double near = 0;
    double far = 0;
    for (size_t i = 0; i < messages.sends.count; i++) {
        const message *item = &messages.sends.items[i];
        *(item->peer < machine->node_ranks ? &near : &far) += (double)item->bytes;
    }
    *seconds = 1e-9 * fmax(near / machine->node_link, far / machine->network) +
               1e-6 * machine->latency * (double)messages.sends.count;
    exchange_destroy(&messages);
    return status;
}

/* With the direct transport, only the first exchange overlaps its step. */
static fftgen_status predict(const cluster *machine, bench *self, const route *first,
                             prediction *sum) {
    int64_t bytes = 0;
    for (int i = 0; i < first->step_count; i++)
        bytes = greatest(
            bytes, greatest(layout_bytes(&first->steps[i].in), layout_bytes(&first->steps[i].out)));
    TRY(fftgen_buffer_create(self->device, bytes, &self->buffers.from));
    TRY(fill(self->device, self->buffers.from, bytes));
    TRY(fftgen_buffer_create(self->device, bytes, &self->buffers.to));
    for (int i = 0; i < first->step_count; i++) {
        double kernels = 0;
        double links = 0;
        TRY(time_step(self, first, i, &kernels));
        if (i + 1 < first->step_count)
            TRY(price_exchange(machine, first, i, &links));
        int chunks = i == 0 ? first->steps[0].most_chunks : 1;
        sum->kernels += kernels;
        sum->links += links;
        sum->total += fmax(kernels, links) + fmin(kernels, links) / chunks;
    }
    return FFTGEN_OK;
}

static void print_row(const settings *given, const request *asked, bool is_first,
                      const prediction *sum) {
    const int32_t *grid = asked->options.grid;
    const char *order = order_names[asked->options.order];
    if (given->json) {
        printf("{\"problem\": \"%s\", \"ranks\": %d, \"grid\": [%d, %d], \"order\": \"%s\", "
               "\"kernel_seconds\": %.6g, \"modelled_link_seconds\": %.6g, "
               "\"modelled_seconds\": %.6g}\n",
               asked->problem, asked->ranks, (int)grid[0], (int)grid[1], order, sum->kernels,
               sum->links, sum->total);
        return;
    }
    if (is_first)
        printf("%s, %s, in ms\n%6s %9s %18s %16s %16s\n", asked->problem, order, "ranks", "grid",
               "kernels, measured", "links, modelled", "total, modelled");
    printf("%6d %6dx%-2d %18.3f %16.3f %16.3f\n", asked->ranks, (int)grid[0], (int)grid[1],
           1e3 * sum->kernels, 1e3 * sum->links, 1e3 * sum->total);
}

static fftgen_status model_size(const settings *given, bench *self, const char *words, int index) {
    fftgen_mpi_options options = settings_options(given, words);
    request asked;
    route first;
    prediction sum = {0};
    TRY(request_read(words, &options, given->cluster.sizes[index], &asked));
    route_make(&asked, 0, &first);
    fftgen_status status = predict(&given->cluster, self, &first, &sum);
    if (status == FFTGEN_OK)
        print_row(given, &asked, index == 0, &sum);
    fflush(stdout);
    fftgen_buffer_destroy(self->device, self->buffers.from);
    fftgen_buffer_destroy(self->device, self->buffers.to);
    self->buffers = (pass_buffers){0};
    return status;
}

fftgen_status model_problem(const settings *given, fftgen_device *device, const char *words) {
    bench self = {.device = device};
    fftgen_status status = mover_open(NULL, device, &self.mover);
    for (int i = 0; status == FFTGEN_OK && i < given->cluster.size_count; i++)
        status = model_size(given, &self, words, i);
    if (self.mover)
        self.mover->api->close(self.mover);
    return status;
}
