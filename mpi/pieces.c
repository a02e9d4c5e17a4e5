/* Turning a step into problems for libfftgen. */
#include "mpi/layout.h"
#include "mpi/pass.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

typedef struct {
    int64_t extent;
    int64_t in_stride;
    int64_t out_stride;
} dimension;

/* A piece's problem before it is text: the batch's dimensions, and then the axes. */
typedef struct {
    unsigned axes;
    layout in;
    layout out;
    int batch_dims;
    int count;
    dimension dims[AXES + 1];
} draft;

PRINTF_LIKE(2) static void append(piece *self, const char *format, ...) {
    size_t length = strlen(self->problem);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(self->problem + length, sizeof self->problem - length, format, arguments);
    va_end(arguments);
}

static void append_blocks(piece *self, unsigned axes, const layout *array) {
    const char *word = " out-blocks=";
    if (array->blocked == NO_AXIS || !(axes >> array->blocked & 1))
        return;
    for (int axis = 0; axis < AXES; axis++) {
        if (!(axes >> axis & 1))
            continue;
        if (axis == array->blocked)
            append(self, "%s%" PRId64 ":%" PRId64, word, array->block, array->block_stride);
        else
            append(self, "%s0", word);
        word = ",";
    }
}

static void write_problem(const request *asked, const draft *form, piece *self) {
    bool is_real_in = form->in.element_bytes < asked->point_bytes;
    bool is_real_out = form->out.element_bytes < asked->point_bytes;
    append(self, "%s %s", is_real_in ? "r2c" : is_real_out ? "c2r" : "c2c", asked->precision);
    for (int i = form->batch_dims; i < form->count; i++)
        append(self, "%s%" PRId64, i == form->batch_dims ? " " : "x", form->dims[i].extent);
    append(self, " batch=%" PRId64, self->most_items);
    for (int i = 1; i < form->batch_dims; i++)
        append(self, "x%" PRId64, form->dims[i].extent);
    append(self, "%s%s", asked->inverse && !is_real_out ? " inverse" : "",
           self->in_place ? " in-place" : "");
    for (int i = 0; i < form->count; i++)
        append(self, "%s%" PRId64, i ? "," : " in-strides=", form->dims[i].in_stride);
    for (int i = 0; i < form->count; i++)
        append(self, "%s%" PRId64, i ? "," : " out-strides=", form->dims[i].out_stride);
    append_blocks(self, form->axes, &form->out);
}

static void add_dimension(draft *self, int axis, int64_t extent) {
    self->dims[self->count++] = (dimension){extent, self->in.stride[axis], self->out.stride[axis]};
}

/* Completes a piece and its draft, which has the chunks' axis if the step has one. */
static void add_piece(pass *self, draft form, piece made) {
    const request *asked = self->route->request;
    const step *work = self->step;
    for (int axis = 0; axis < asked->dims; axis++) {
        if (axis != work->chunked && !(form.axes >> axis & 1))
            add_dimension(&form, axis, work->box.count[axis]);
    }
    form.batch_dims = form.count;
    for (int axis = 0; axis < asked->dims; axis++) {
        if (form.axes >> axis & 1)
            add_dimension(&form, axis, asked->lengths[axis]);
    }
    made.end = made.first + form.dims[0].extent;
    made.most_items = least(work->chunk_count > 1 ? work->chunk : INT64_MAX, form.dims[0].extent);
    made.in_step = form.dims[0].in_stride * form.in.element_bytes;
    made.out_step = form.dims[0].out_stride * form.out.element_bytes;
    write_problem(asked, &form, &made);
    if (made.most_items > 0)
        self->pieces[self->piece_count++] = made;
}

/* Where the chunks' axis is still whole, a chunk has a part of each peer's block. One piece takes
 * the full blocks, and another the short last one. */
static void add_blocks(pass *self, draft form, piece made) {
    int axis = self->step->chunked;
    int64_t block = form.out.block;
    int64_t extent = self->step->box.count[axis];
    dimension blocks = {extent / block, block * form.in.stride[axis], form.out.block_stride};
    draft rest = form;
    add_dimension(&form, axis, block);
    form.dims[form.count++] = blocks;
    add_piece(self, form, made);
    made.in_offset = blocks.extent * blocks.in_stride * form.in.element_bytes;
    made.out_offset = blocks.extent * blocks.out_stride * form.out.element_bytes;
    add_dimension(&rest, axis, extent % block);
    add_piece(self, rest, made);
}

/* Chunks from a caller's array have no padding, so a short last one has strides of its own. */
static void add_chunks(pass *self, int index, draft form, piece made) {
    const step *work = self->step;
    int64_t extent = work->box.count[work->chunked];
    draft last = form;
    last.in = layout_own(self->route, index, FFTGEN_INPUT, (int)((extent - 1) / work->chunk));
    bool differs = memcmp(last.in.stride, form.in.stride, sizeof form.in.stride) != 0;
    int64_t rest = differs ? extent - last.in.first : 0;
    add_dimension(&form, work->chunked, extent - rest);
    add_piece(self, form, made);
    made.first = extent - rest;
    add_dimension(&last, work->chunked, rest);
    add_piece(self, last, made);
}

/* A c2r of two axes would need a workspace to spare its input, which here is ours. */
static void add_whole(pass *self, draft form, piece made) {
    unsigned last = 1U << (self->route->request->dims - 1);
    if (self->route->request->is_real_out && form.axes != last) {
        add_piece(self, (draft){.axes = form.axes & ~last, .in = form.in, .out = form.in},
                  (piece){.in_place = true, .scale = 1});
        form.axes = last;
    }
    add_piece(self, form, made);
}

void pass_describe(const route *mine, int index, pass *self) {
    const step *work = &mine->steps[index];
    *self = (pass){.route = mine, .step = work};
    if (box_points(&work->box) == 0 || !work->axes)
        return;
    draft form = {.axes = work->axes,
                  .in = layout_own(mine, index, FFTGEN_INPUT, 0),
                  .out = layout_own(mine, index, FFTGEN_OUTPUT, 0)};
    /* The second step is the only one that transforms on every route. */
    piece made = {.in_place = work->out.array == ARRAY_INBOX,
                  .scale = index == 1 ? mine->request->scale : 1};
    if (mine->step_count == 1) {
        self->pieces[self->piece_count++] = (piece){.end = 1, .most_items = 1, .scale = 1};
        append(&self->pieces[0], "%s", mine->request->problem);
    } else if (work->chunked == NO_AXIS) {
        add_whole(self, form, made);
    } else if (work->chunked == form.out.blocked) {
        add_blocks(self, form, made);
    } else {
        add_chunks(self, index, form, made);
    }
}
