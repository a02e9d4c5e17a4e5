/* Cutting a parcel into messages. Between two transforms they are contiguous at both ends. Where a
 * caller's array is one end, they are planes of rows, which the transfer itself puts in place. */
#include "mpi/parcel.h"

#include "mpi/layout.h"

#include <limits.h>
#include <stdlib.h>

#define LONG_ROW_BYTES (256 << 10) /* worth a message of its own */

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

static place part_place(place whole, region start, region size) {
    whole.offset += start.planes * whole.plane_pitch + start.rows * whole.row_pitch + start.bytes;
    if (size.rows == 1 && size.planes == 1)
        whole.row_pitch = size.bytes;
    if (size.planes == 1)
        whole.plane_pitch = size.rows * whole.row_pitch;
    return whole;
}

static fftgen_status add_parts(message_list *list, const message *whole, region most) {
    region all = whole->size;
    message part = *whole;
    for (region at = {0}; at.planes < all.planes; at.planes += most.planes) {
        for (at.rows = 0; at.rows < all.rows; at.rows += most.rows) {
            for (at.bytes = 0; at.bytes < all.bytes; at.bytes += most.bytes) {
                part.size = (region){least(most.bytes, all.bytes - at.bytes),
                                     least(most.rows, all.rows - at.rows),
                                     least(most.planes, all.planes - at.planes)};
                part.from = part_place(whole->from, at, part.size);
                part.to = part_place(whole->to, at, part.size);
                TRY(add(list, part));
            }
        }
    }
    return FFTGEN_OK;
}

/* A driver's pitch between rows has 31 bits. */
static region largest_part(const message *whole, int64_t limit, bool may_stride) {
    region size = whole->size;
    if (!may_stride || size.bytes >= least(limit, LONG_ROW_BYTES) ||
        greatest(whole->from.row_pitch, whole->to.row_pitch) > INT_MAX)
        return (region){limit, 1, 1};
    int64_t rows = limit / size.bytes;
    return (region){size.bytes, rows, greatest(1, rows / size.rows)};
}

/* Has no points if nothing goes. */
static box shared_box(const step *work, int chunk, bool is_held, const box *from, const box *to) {
    box shared;
    for (int axis = 0; axis < AXES; axis++) {
        int64_t start = greatest(from->start[axis], to->start[axis]);
        int64_t end =
            least(from->start[axis] + from->count[axis], to->start[axis] + to->count[axis]);
        if (axis == 0 && is_held)
            start = greatest(start, to->start[0] + work->held);
        else if (axis == 0)
            end = least(end, to->start[0] + work->held);
        if (axis == work->chunked && !is_held) {
            int64_t first = start - start % work->block + chunk * work->chunk;
            start = greatest(start, first);
            end = least(end, first + work->chunk);
        }
        shared.start[axis] = start;
        shared.count[axis] = greatest(end - start, 0);
    }
    return shared;
}

/* Both ends have the same strides, so the padding goes along. */
static void set_span(message *whole, const box *shared, const layout *array) {
    int64_t last = 0;
    for (int axis = 0; axis < AXES; axis++)
        last += (shared->count[axis] - 1) * array->stride[axis];
    whole->size = (region){(last + 1) * array->element_bytes, 1, 1};
}

/* Adds an axis outside those that `whole` has. The innermost is dense at both ends, so two pitches
 * serve the three. */
static void add_dimension(message *whole, int64_t count, int64_t from_pitch, int64_t to_pitch) {
    region *size = &whole->size;
    if (count == 1)
        return;
    if (size->rows == 1 && from_pitch == size->bytes && to_pitch == size->bytes) {
        size->bytes *= count;
    } else if (size->rows == 1) {
        size->rows = count;
        whole->from.row_pitch = from_pitch;
        whole->to.row_pitch = to_pitch;
    } else {
        size->planes = count;
        whole->from.plane_pitch = from_pitch;
        whole->to.plane_pitch = to_pitch;
    }
}

static void set_rows(message *whole, const box *shared, const layout *from, const layout *to,
                     int outermost) {
    int64_t point = from->element_bytes;
    whole->size = (region){point, 1, 1};
    for (int turn = AXES - 1; turn >= -1; turn--) {
        int axis = turn < 0 ? outermost : turn;
        if (turn != outermost)
            add_dimension(whole, shared->count[axis], from->stride[axis] * point,
                          to->stride[axis] * point);
    }
}

fftgen_status parcel_list(const route *mine, parcel which, message model, message_list *list) {
    const step *work = &mine->steps[model.step];
    box from = route_box(mine, model.step, which.sender);
    box to = route_box(mine, model.step + 1, which.receiver);
    box shared = shared_box(work, model.chunk, which.is_held, &from, &to);
    if (box_points(&shared) == 0)
        return FFTGEN_OK;
    layout stored = layout_of(mine, model.step, FFTGEN_OUTPUT, &from, model.chunk);
    layout loaded = layout_of(mine, model.step + 1, FFTGEN_INPUT, &to, model.chunk);
    model.from = (place){.array = work->out.array,
                         .offset = slot_offset(&work->out, model.chunk) +
                                   layout_offset(&stored, &from, shared.start)};
    model.to = (place){.array = work[1].in.array,
                       .offset = slot_offset(&work[1].in, model.chunk) +
                                 layout_offset(&loaded, &to, shared.start)};
    bool joins_transforms = work->axes && work[1].axes;
    if (joins_transforms && mine->is_padded)
        set_span(&model, &shared, &stored);
    else
        set_rows(&model, &shared, &stored, &loaded,
                 joins_transforms ? layout_outermost(mine, model.step) : 0);
    return add_parts(list, &model, largest_part(&model, which.limit, !joins_transforms));
}
