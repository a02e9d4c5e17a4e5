/* Listing an exchange's messages.
 *
 * Every rank lists them by chunk, then by the distance from sender to receiver. So the earliest
 * unfinished message of all is first in line at both its ends, and however few may be in flight the
 * exchange cannot deadlock. */
#include "mpi/exchange.h"

#include <stdlib.h>

static fftgen_status add(message_list *list, message item) {
    if (list->count == list->capacity) {
        size_t capacity = 2 * list->capacity + 16;
        message *items = realloc(list->items, capacity * sizeof *items);
        if (!items)
            return error_no_memory();
        list->items = items;
        list->capacity = capacity;
    }
    list->items[list->count++] = item;
    return FFTGEN_OK;
}

/* Adds what one chunk holds of a parcel. */
static fftgen_status add_chunk(message_list *list, parcel whole, const step *work, int chunk,
                               int peer, int64_t limit) {
    int64_t first = work->chunk ? greatest(chunk * work->chunk - whole.first, 0) : 0;
    int64_t end = work->chunk ? (chunk + 1) * work->chunk - whole.first : whole.rows;
    int64_t last_byte = least(end, whole.rows) * whole.row_bytes;
    for (int64_t at = first * whole.row_bytes, bytes = 0; at < last_byte; at += bytes) {
        bytes = least(limit, last_byte - at);
        TRY(add(list, (message){peer, chunk, whole.from + at, whole.to + at, bytes}));
    }
    return FFTGEN_OK;
}

static int64_t longest_of(const message_list *list) {
    int64_t bytes = 0;
    for (size_t i = 0; i < list->count; i++)
        bytes = greatest(bytes, list->items[i].bytes);
    return bytes;
}

fftgen_status exchange_make(const route *mine, int index, int64_t limit, exchange *self) {
    *self = (exchange){0};
    const step *work = &mine->steps[index];
    int rank = mine->rank;
    int ranks = mine->request->ranks;
    for (int chunk = 0; chunk < work->most_chunks; chunk++) {
        TRY(add_chunk(&self->kept, route_parcel(mine, index, rank, rank), work, chunk, rank,
                      INT64_MAX));
        for (int distance = 1; distance < ranks; distance++) {
            int to = (rank + distance) % ranks;
            int from = (rank + ranks - distance) % ranks;
            TRY(add_chunk(&self->sends, route_parcel(mine, index, rank, to), work, chunk, to,
                          limit));
            TRY(add_chunk(&self->receives, route_parcel(mine, index, from, rank), work, chunk, from,
                          limit));
        }
    }
    self->longest = greatest(longest_of(&self->sends), longest_of(&self->receives));
    return FFTGEN_OK;
}

void exchange_destroy(exchange *self) {
    free(self->sends.items);
    free(self->receives.items);
    free(self->kept.items);
}
