/* Putting tasks and messages in order. Time goes in beats: in beat b, early step s transforms chunk
 * b - s and then sends it. So each exchange has one chunk under way while the device has another.
 *
 * A task waits only for messages of earlier beats, and a message only for tasks of its own beat or
 * earlier. Every rank lists a chunk's messages by the distance from sender to receiver. So the
 * earliest unfinished message of all is first in line at both its ends, and however few may be in
 * flight the ranks cannot deadlock. */
#include "mpi/parcel.h"

#include <stdlib.h>

/* How long the queues are, just after one chunk of one step. */
typedef struct {
    int tasks;
    size_t sends;
    size_t receives;
} milestone;

typedef struct {
    const route *route;
    int64_t limit;
    timeline *made;
    milestone *milestones[MOST_STEPS]; /* for each chunk */
} builder;

static milestone milestone_at(const builder *self, int index, int chunk) {
    return index < 0 || chunk < 0 ? (milestone){0} : self->milestones[index][chunk];
}

/* A task needs its input to have come, and its slot's last chunk to have left. */
static void add_task(builder *self, int index, int chunk) {
    const step *work = &self->route->steps[index];
    if (!work->axes)
        return;
    bool is_gathered = index == self->route->gathered;
    milestone come =
        milestone_at(self, index - 1, is_gathered && index ? work[-1].chunk_count - 1 : chunk);
    milestone left = milestone_at(self, index, work->out.slots ? chunk - work->out.slots : -1);
    timeline *made = self->made;
    made->tasks[made->task_count++] =
        (task){index, chunk, come.sends > left.sends ? come.sends : left.sends,
               come.receives > left.receives ? come.receives : left.receives};
    self->milestones[index][chunk].tasks = made->task_count;
}

/* A slot must have been read. Any other array that a message lands in is free once the step before
 * it has begun, or in one chunk has ended, and a first launch also follows the caller's work. */
static int tasks_before_landing(const builder *self, int index, int chunk) {
    const storage *to = &self->route->steps[index + 1].in;
    if (to->slots && chunk >= to->slots)
        return milestone_at(self, index + 1, chunk - to->slots).tasks;
    return milestone_at(self, index, 0).tasks;
}

static fftgen_status add_parcels(builder *self, message model, bool is_held) {
    const route *mine = self->route;
    int rank = mine->rank;
    int64_t ranks = mine->request->ranks;
    for (int distance = 1; distance < ranks; distance++) {
        model.peer = (int)((ranks + rank + distance) % ranks);
        TRY(parcel_list(mine, (parcel){rank, model.peer, is_held, self->limit}, model,
                        &self->made->sends));
        model.peer = (int)((ranks + rank - distance) % ranks);
        TRY(parcel_list(mine, (parcel){model.peer, rank, is_held, self->limit}, model,
                        &self->made->receives));
    }
    model.peer = rank;
    return parcel_list(mine, (parcel){rank, rank, is_held, INT64_MAX}, model,
                       &self->made->receives);
}

static fftgen_status add_messages(builder *self, int index, int chunk) {
    const timeline *made = self->made;
    milestone *reached = &self->milestones[index][chunk];
    message model = {.step = index,
                     .chunk = chunk,
                     .leaves_after = reached->tasks,
                     .lands_after = tasks_before_landing(self, index, chunk)};
    TRY(add_parcels(self, model, false));
    model.lands_after = model.leaves_after;
    if (index == self->route->gathered && chunk + 1 == self->route->steps[index].chunk_count)
        TRY(add_parcels(self, model, true));
    reached->sends = made->sends.count;
    reached->receives = made->receives.count;
    return FFTGEN_OK;
}

/* The steps from `first` to before `end` have the same chunks. */
static fftgen_status add_beats(builder *self, int first, int end) {
    int chunks = self->route->steps[first].chunk_count;
    for (int beat = first; beat < chunks + end - 1; beat++) {
        int earliest = (int)greatest(first, beat - chunks + 1);
        int latest = (int)least(end - 1, beat);
        for (int index = earliest; index <= latest; index++)
            add_task(self, index, beat - index);
        for (int index = earliest; index <= latest && index + 1 < self->route->step_count; index++)
            TRY(add_messages(self, index, beat - index));
    }
    return FFTGEN_OK;
}

static int64_t longest_of(const message_list *list, int rank) {
    int64_t bytes = 0;
    for (const message *item = list->items; item && item < list->items + list->count; item++)
        bytes = greatest(bytes, item->peer == rank ? 0 : region_bytes(item->size));
    return bytes;
}

static fftgen_status add_all(builder *self) {
    const route *mine = self->route;
    for (int i = 1; i < mine->step_count; i++)
        self->milestones[i] = self->milestones[i - 1] + mine->steps[i - 1].chunk_count;
    TRY(add_beats(self, 0, mine->gathered));
    TRY(add_beats(self, mine->gathered, mine->gathered + 1));
    self->made->longest = greatest(longest_of(&self->made->sends, mine->rank),
                                   longest_of(&self->made->receives, mine->rank));
    return FFTGEN_OK;
}

fftgen_status timeline_make(const route *mine, int64_t limit, timeline *self) {
    size_t chunks = (size_t)mine->steps[0].chunk_count;
    for (int i = 1; i < mine->step_count; i++)
        chunks += (size_t)mine->steps[i].chunk_count;
    *self = (timeline){.tasks = calloc(chunks, sizeof *self->tasks)};
    milestone *milestones = calloc(chunks, sizeof *milestones);
    builder state = {mine, limit, self, {milestones}};
    fftgen_status status = self->tasks && milestones ? add_all(&state) : error_no_memory();
    free(milestones);
    return status;
}

void timeline_destroy(timeline *self) {
    free(self->tasks);
    free(self->sends.items);
    free(self->receives.items);
}
