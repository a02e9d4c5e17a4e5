/* Walks the stored elements of a problem's side. */
#include "check/stored.h"

#include <string.h>

exact stored_read(const problem *bound, const problem_side *side, void *const planes[2],
                  int64_t offset) {
    scalar_type type = side->type;
    if (!side->is_complex)
        return (exact){scalar_read(type, planes[0], offset), 0};
    if (bound->planar)
        return (exact){scalar_read(type, planes[0], offset), scalar_read(type, planes[1], offset)};
    return (exact){scalar_read(type, planes[0], 2 * offset),
                   scalar_read(type, planes[0], 2 * offset + 1)};
}

void stored_write(const problem *bound, const problem_side *side, void *const planes[2],
                  int64_t offset, exact value) {
    if (side->is_complex && !bound->planar) {
        scalar_write(side->type, planes[0], 2 * offset, value.re);
        scalar_write(side->type, planes[0], 2 * offset + 1, value.im);
        return;
    }
    scalar_write(side->type, planes[0], offset, value.re);
    if (side->is_complex)
        scalar_write(side->type, planes[1], offset, value.im);
}

/* A sum's output is walked as the array that it is, and a signal on the input frame by frame. */
static bool is_total(const problem *bound, const problem_side *side) {
    return side == &bound->out && bound->sum != SUM_NONE;
}

static bool is_framed(const problem *bound, const problem_side *side) {
    return side == &bound->in && problem_is_signal(bound, side);
}

static int64_t array_count(const problem *bound, const problem_side *side) {
    int64_t count = 1;
    for (int d = 0; d < bound->batch_rank + bound->rank; d++)
        count *= problem_extent(bound, side, d);
    return count;
}

int64_t stored_count(const problem *bound, const problem_side *side) {
    int64_t count = array_count(bound, side);
    if (is_framed(bound, side))
        return count / bound->frames.signal * bound->batch[bound->batch_rank - 1] *
               problem_frame_length(bound);
    return count;
}

int64_t stored_bytes(const problem *bound, const problem_side *side) {
    return array_count(bound, side) * problem_planes(bound, side) *
           problem_element_bytes(bound, side);
}

int64_t dense_length(const problem *bound, const problem_side *side, int axis) {
    return side->is_half ? bound->shape[axis] : problem_length(bound, side, axis);
}

int64_t cursor_index(const struct cursor_dim *dim) {
    if (dim->at < dim->window.head)
        return dim->window.start + dim->at;
    return dim->length - dim->window.tail + (dim->at - dim->window.head);
}

/* Adds one dimension's part of the position, or with a `weight` of -1 takes it away. */
static void account(cursor *self, const struct cursor_dim *dim, int weight) {
    int64_t index = cursor_index(dim);
    int64_t size = dim->blocks.size;
    self->offset +=
        weight * (size ? dim->at / size * dim->blocks.stride + dim->at % size * dim->stride
                       : dim->at * dim->stride);
    index = self->wraps ? index % dim->length : index;
    self->logical += weight * index * dim->logical_stride;
    self->beyond += index >= dim->length ? weight : 0;
}

/* The same for the last two dimensions of a signal, which pick a sample together. */
static void account_sample(cursor *self, int weight) {
    if (!self->framed)
        return;
    int64_t sample =
        problem_sample(self->framed, self->dim[self->dims - 2].at, self->dim[self->dims - 1].at);
    if (sample < 0)
        self->beyond += weight;
    else
        self->offset += weight * sample * self->sample_stride;
}

void cursor_start(cursor *self, const problem *bound, const problem_side *side, int64_t element) {
    memset(self, 0, sizeof *self);
    self->dims = bound->batch_rank + bound->rank;
    self->wraps = bound->wraps && side == &bound->in;
    self->framed = is_framed(bound, side) ? bound : NULL;
    self->sample_stride = side->stride[0];
    int64_t logical_stride = 1;
    for (int d = self->dims - 1; d >= 0; d--) {
        struct cursor_dim *dim = &self->dim[d];
        int axis = d - bound->batch_rank;
        if (axis < 0 || is_total(bound, side)) {
            int64_t length =
                is_total(bound, side) ? problem_extent(bound, side, d) : bound->batch[d];
            *dim = (struct cursor_dim){.stride = problem_stride(bound, side, d),
                                       .length = length,
                                       .window = {0, length, 0}};
        } else {
            *dim = (struct cursor_dim){.stride = self->framed ? 0 : side->stride[axis],
                                       .length = problem_length(bound, side, axis),
                                       .window = side->window[axis],
                                       .blocks = side->blocks[axis]};
        }
        dim->logical_stride = logical_stride;
        logical_stride *= axis < 0 ? dim->length : dense_length(bound, side, axis);
        int64_t extent = dim->window.head + dim->window.tail;
        dim->at = element % extent;
        element /= extent;
        account(self, dim, 1);
    }
    account_sample(self, 1);
}

void cursor_next(cursor *self) {
    struct cursor_dim *last = &self->dim[self->dims - 1];
    if (last->at + 1 < last->window.head && last->window.start + last->at + 1 < last->length &&
        !last->blocks.size && !self->framed) {
        last->at++;
        self->offset += last->stride;
        self->logical++;
        return;
    }
    account_sample(self, -1);
    bool wraps = true;
    for (int d = self->dims - 1; d >= 0 && wraps; d--) {
        struct cursor_dim *dim = &self->dim[d];
        account(self, dim, -1);
        wraps = ++dim->at == dim->window.head + dim->window.tail;
        if (wraps)
            dim->at = 0;
        account(self, dim, 1);
    }
    account_sample(self, 1);
}
