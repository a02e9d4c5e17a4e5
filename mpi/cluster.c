/* What a rank's messages cost on a cluster, and how far they overlap with its kernels.
 *
 * A chunk takes the longer of the two links' times, plus its messages' cost. The total plays the
 * plan's own order of chunks on one device and one link. Peers keep pace, links run at their full
 * rate, and a rank's copy to itself is free, so a real machine will be slower. */
#include "mpi/cluster.h"

#include "mpi/channel.h"
#include "mpi/timeline.h"

#include <math.h>
#include <stdlib.h>

/* The sends from `*next` on that carry one chunk of one exchange. The two links carry their bytes
 * at the same time. */
static double price_chunk(const fftgen_mpi_cluster *machine, const message_list *sends,
                          size_t *next) {
    const message *first = &sends->items[*next];
    double near = 0; /* bytes within the node */
    double far = 0;
    double count = 0;
    for (; *next < sends->count; ++*next) {
        const message *item = &sends->items[*next];
        if (item->step != first->step || item->chunk != first->chunk)
            break;
        if (item->peer < machine->node_ranks)
            near += (double)item->bytes;
        else
            far += (double)item->bytes;
        count++;
    }
    return 1e-9 * fmax(near / machine->node_link, far / machine->network) +
           1e-6 * machine->latency * count;
}

/* Plays the timeline on a device and a link, with every peer keeping pace. `done` has the time at
 * which each number of tasks is done, and `sent` each number of messages. */
static void play(const fftgen_mpi_cluster *machine, const timeline *order,
                 const double *task_seconds, double *done, double *sent,
                 fftgen_mpi_prediction *sum) {
    int tasks = 0;
    for (size_t next = 0; tasks < order->task_count || next < order->sends.count;) {
        const task *work = &order->tasks[tasks];
        if (tasks < order->task_count && work->sent <= next) {
            done[tasks + 1] = fmax(done[tasks], sent[work->sent]) + task_seconds[work->step];
            tasks++;
            continue;
        }
        size_t first = next;
        const message *item = &order->sends.items[first];
        double start = fmax(sent[first], done[greatest(item->leaves_after, item->lands_after)]);
        double seconds = price_chunk(machine, &order->sends, &next);
        sent[next] = start + seconds;
        sum->link_seconds += seconds;
    }
    sum->seconds = fmax(done[tasks], sent[order->sends.count]);
}

fftgen_status cluster_price(const fftgen_mpi_cluster *machine, const route *first,
                            const double *task_seconds, fftgen_mpi_prediction *sum) {
    timeline order;
    double *times = NULL;
    fftgen_status status =
        timeline_make(first, channel_message_limit(first->request, true), &order);
    if (status == FFTGEN_OK) {
        times = calloc((size_t)order.task_count + order.sends.count + 2, sizeof *times);
        status = times ? FFTGEN_OK : error_no_memory();
    }
    if (status == FFTGEN_OK)
        play(machine, &order, task_seconds, times, times + order.task_count + 1, sum);
    free(times);
    timeline_destroy(&order);
    return status;
}
