/* Running an exchange. One thread polls the device and MPI, and starts whatever has become
 * possible. Each direction is a queue whose message i has the slot i % slots. */
#include "mpi/exchange.h"

#include "mpi/agree.h"

#include <sched.h>
#include <stdio.h>

#define CHUNKS_AHEAD 2 /* keeps the device busy, and lets copies into a queue that they share */
#define SEND_MARKS MOST_CHUNKS
#define RECEIVE_MARKS (MOST_CHUNKS + MOST_SLOTS)

/* A message is begun, then handed on, then done. A send begins with its download and is handed to
 * MPI; a receive begins in MPI and is handed to its upload. */
typedef struct {
    size_t begun;
    size_t handed;
    size_t done;
    MPI_Request requests[MOST_SLOTS];
} queue;

typedef struct {
    const exchange *plan;
    const channel *way;
    const pass *work;
    const pass_buffers *buffers;
    fftgen_buffer inbox;
    int launched; /* chunks */
    int computed;
    size_t copied; /* of the messages that are kept */
    queue sends;
    queue receives;
    fftgen_status status; /* once it is a failure, the device is left alone */
    char cause[LINE_BYTES];
} pipeline;

/* Keeps the first failure. */
static bool succeeds(pipeline *self, fftgen_status status) {
    if (status != FFTGEN_OK && self->status == FFTGEN_OK) {
        self->status = status;
        snprintf(self->cause, sizeof self->cause, "%s", fftgen_error());
    }
    return status == FFTGEN_OK;
}

#define ON_DEVICE(self, call, ...)                                                                 \
    (void)((self)->status == FFTGEN_OK &&                                                          \
           succeeds(self, (self)->way->mover->api->call((self)->way->mover, __VA_ARGS__)))

static bool has_reached(pipeline *self, int mark) {
    bool is_reached = false;
    ON_DEVICE(self, reached, mark, &is_reached);
    return is_reached || self->status != FFTGEN_OK;
}

static bool has_completed(pipeline *self, MPI_Request *request) {
    int is_complete = 0;
    return !succeeds(self, MPI_CALL(MPI_Test, request, &is_complete, MPI_STATUS_IGNORE)) ||
           is_complete;
}

static int slot_of(const pipeline *self, size_t index) {
    return (int)(index % (size_t)self->way->slots);
}

static bool has_room(const pipeline *self, const queue *line, const message_list *list) {
    return line->begun < list->count && line->begun - line->done < (size_t)self->way->slots;
}

/* Every step but the first reads the inbox. */
static bool inbox_is_free(const pipeline *self) {
    return self->work->step == self->work->route->steps ||
           self->computed == self->work->chunk_count;
}

static void *send_memory(const pipeline *self, size_t index) {
    mover *carrier = self->way->mover;
    if (self->way->is_direct)
        return carrier->api->address(
            carrier, buffer_at(self->buffers->to, self->plan->sends.items[index].from));
    return carrier->pinned + slot_of(self, index) * self->way->slot_bytes;
}

static void *receive_memory(const pipeline *self, size_t index) {
    mover *carrier = self->way->mover;
    if (self->way->is_direct)
        return carrier->api->address(carrier,
                                     buffer_at(self->inbox, self->plan->receives.items[index].to));
    return carrier->pinned + (self->way->slots + slot_of(self, index)) * self->way->slot_bytes;
}

static void advance_kernels(pipeline *self) {
    while (self->computed < self->launched && has_reached(self, self->computed))
        self->computed++;
    for (; self->launched < least(self->work->chunk_count, self->computed + CHUNKS_AHEAD);
         self->launched++) {
        if (self->status == FFTGEN_OK)
            succeeds(self, pass_run(self->work, self->way->mover, self->buffers, self->launched));
        ON_DEVICE(self, mark, LANE_KERNELS, self->launched);
    }
}

static void advance_kept(pipeline *self) {
    const message_list *list = &self->plan->kept;
    for (; self->copied < list->count && list->items[self->copied].chunk < self->computed &&
           inbox_is_free(self);
         self->copied++) {
        const message *item = &list->items[self->copied];
        ON_DEVICE(self, copy, buffer_at(self->inbox, item->to),
                  buffer_at(self->buffers->to, item->from), item->bytes);
    }
}

/* A rank that has failed sends empty messages. If MPI refuses a message, it gets one more try. */
static void post_send(pipeline *self, size_t index) {
    const message *item = &self->plan->sends.items[index];
    MPI_Request *request = &self->sends.requests[slot_of(self, index)];
    for (int tries = 0; tries < 2; tries++) {
        bool is_empty = self->status != FFTGEN_OK;
        if (succeeds(self, MPI_CALL(MPI_Isend, is_empty ? NULL : send_memory(self, index),
                                    is_empty ? 0 : (int)item->bytes, MPI_BYTE, item->peer, 0,
                                    self->way->communicator, request)))
            return;
    }
    *request = MPI_REQUEST_NULL;
}

static void post_receive(pipeline *self, size_t index) {
    const message *item = &self->plan->receives.items[index];
    MPI_Request *request = &self->receives.requests[slot_of(self, index)];
    for (int tries = 0; tries < 2; tries++) {
        if (succeeds(self, MPI_CALL(MPI_Irecv, receive_memory(self, index), (int)item->bytes,
                                    MPI_BYTE, item->peer, 0, self->way->communicator, request)))
            return;
    }
    *request = MPI_REQUEST_NULL;
}

static void advance_sends(pipeline *self) {
    const message_list *list = &self->plan->sends;
    queue *line = &self->sends;
    bool is_direct = self->way->is_direct;
    for (; has_room(self, line, list) && list->items[line->begun].chunk < self->computed;
         line->begun++) {
        const message *item = &list->items[line->begun];
        if (is_direct)
            continue;
        ON_DEVICE(self, download, send_memory(self, line->begun),
                  buffer_at(self->buffers->to, item->from), item->bytes);
        ON_DEVICE(self, mark, LANE_DOWN, SEND_MARKS + slot_of(self, line->begun));
    }
    while (line->handed < line->begun &&
           (is_direct || has_reached(self, SEND_MARKS + slot_of(self, line->handed))))
        post_send(self, line->handed++);
    while (line->done < line->handed &&
           has_completed(self, &line->requests[slot_of(self, line->done)]))
        line->done++;
}

static void advance_receives(pipeline *self) {
    const message_list *list = &self->plan->receives;
    queue *line = &self->receives;
    bool is_direct = self->way->is_direct;
    while (has_room(self, line, list) && (!is_direct || inbox_is_free(self)))
        post_receive(self, line->begun++);
    for (; line->handed < line->begun &&
           has_completed(self, &line->requests[slot_of(self, line->handed)]) && inbox_is_free(self);
         line->handed++) {
        const message *item = &list->items[line->handed];
        if (is_direct)
            continue;
        ON_DEVICE(self, upload, buffer_at(self->inbox, item->to),
                  receive_memory(self, line->handed), item->bytes);
        ON_DEVICE(self, mark, LANE_UP, RECEIVE_MARKS + slot_of(self, line->handed));
    }
    while (line->done < line->handed &&
           (is_direct || has_reached(self, RECEIVE_MARKS + slot_of(self, line->done))))
        line->done++;
}

static size_t work_left(const pipeline *self) {
    const exchange *plan = self->plan;
    return (size_t)(self->work->chunk_count - self->computed) + (plan->kept.count - self->copied) +
           (plan->sends.count - self->sends.done) + (plan->receives.count - self->receives.done);
}

fftgen_status exchange_run(const exchange *self, const channel *way, const pass *work,
                           const pass_buffers *buffers, fftgen_buffer inbox, fftgen_status so_far) {
    pipeline state = {.plan = self, .way = way, .work = work, .buffers = buffers, .inbox = inbox};
    succeeds(&state, so_far);
    for (size_t left = 0; (left = work_left(&state)) > 0;) {
        advance_kernels(&state);
        advance_receives(&state);
        advance_sends(&state);
        advance_kept(&state);
        /* Ranks, and a CPU device's threads, may share cores. */
        if (work_left(&state) == left)
            sched_yield();
    }
    succeeds(&state, way->mover->api->finish(way->mover));
    return state.status == FFTGEN_OK ? FFTGEN_OK : error_set(state.status, "%s", state.cause);
}
