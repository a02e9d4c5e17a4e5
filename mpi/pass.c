/* Turning a step into problems for libfftgen, and launching them. */
#include "mpi/pass.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* A workspace is held to this fraction of the data, by launching fewer items at a time. */
#define WORKSPACE_FRACTION 32
#define FREE_WORKSPACE_BYTES (1 << 20)

typedef struct {
    int64_t extent;
    int64_t in_stride;
    int64_t out_stride;
} dimension;

/* A piece's problem before it is text: the batch's dimensions, and then the axes. */
typedef struct {
    unsigned axes;
    const layout *in;
    const layout *out;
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

static void append_blocks(piece *self, const char *word, unsigned axes, const layout *array) {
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

static void write_problem(const request *asked, const draft *form, int64_t planned, piece *self) {
    bool is_real_in = form->in->element_bytes < asked->point_bytes;
    bool is_real_out = form->out->element_bytes < asked->point_bytes;
    append(self, "%s %s", is_real_in ? "r2c" : is_real_out ? "c2r" : "c2c", asked->precision);
    for (int i = form->batch_dims; i < form->count; i++)
        append(self, "%s%" PRId64, i == form->batch_dims ? " " : "x", form->dims[i].extent);
    append(self, " batch=%" PRId64, planned);
    for (int i = 1; i < form->batch_dims; i++)
        append(self, "x%" PRId64, form->dims[i].extent);
    append(self, "%s%s", asked->inverse && !is_real_out ? " inverse" : "",
           self->stays ? " in-place" : "");
    for (int i = 0; i < form->count; i++)
        append(self, "%s%" PRId64, i ? "," : " in-strides=", form->dims[i].in_stride);
    for (int i = 0; i < form->count; i++)
        append(self, "%s%" PRId64, i ? "," : " out-strides=", form->dims[i].out_stride);
    append_blocks(self, " in-blocks=", form->axes, form->in);
    append_blocks(self, " out-blocks=", form->axes, form->out);
}

static void add_dimension(draft *self, int axis, int64_t extent) {
    self->dims[self->count++] =
        (dimension){extent, self->in->stride[axis], self->out->stride[axis]};
}

/* Where the output is blocked along a batch dimension, one piece takes the full blocks, as two
 * dimensions, and another `is_rest`. */
static void add_batch(draft *self, int axis, int64_t extent, bool is_rest, piece *made) {
    const layout *out = self->out;
    if (axis != out->blocked) {
        add_dimension(self, axis, extent);
        return;
    }
    dimension blocks = {extent / out->block, out->block * self->in->stride[axis],
                        out->block_stride};
    if (is_rest) {
        made->in_offset = blocks.extent * blocks.in_stride * self->in->element_bytes;
        made->out_offset = blocks.extent * blocks.out_stride * out->element_bytes;
    } else {
        self->dims[self->count++] = blocks;
    }
    add_dimension(self, axis, is_rest ? extent % out->block : out->block);
}

static void add_piece(pass *self, draft form, bool is_rest, double scale) {
    const request *asked = self->route->request;
    const step *work = self->step;
    piece *made = &self->pieces[self->piece_count++];
    *made = (piece){.stays = form.in == form.out, .scale = scale};
    int outer = work->chunk ? work->leading : NO_AXIS;
    if (outer != NO_AXIS)
        add_dimension(&form, outer, work->box.count[outer]);
    for (int axis = 0; axis < asked->dims; axis++) {
        if (axis != outer && !(form.axes >> axis & 1))
            add_batch(&form, axis, work->box.count[axis], is_rest, made);
    }
    form.batch_dims = form.count;
    for (int axis = 0; axis < asked->dims; axis++) {
        if (form.axes >> axis & 1)
            add_dimension(&form, axis, asked->lengths[axis]);
    }
    made->items = form.dims[0].extent;
    made->round = work->chunk ? least(work->chunk, made->items) : made->items;
    made->in_step = form.dims[0].in_stride * form.in->element_bytes;
    made->out_step = form.dims[0].out_stride * form.out->element_bytes;
    write_problem(asked, &form, made->round, made);
}

static void add_pieces(pass *self, double scale) {
    const request *asked = self->route->request;
    const step *work = self->step;
    const layout *out = &work->out;
    draft form = {.axes = work->axes, .in = &work->in, .out = out};
    unsigned last = 1U << (asked->dims - 1);
    /* A c2r of two axes would need a workspace to spare its input, which here is ours. */
    if (out->element_bytes < asked->point_bytes && work->axes != last) {
        add_piece(self, (draft){.axes = work->axes & ~last, .in = form.in, .out = form.in}, false,
                  1);
        form.axes = last;
    }
    add_piece(self, form, false, scale);
    if (out->blocked != NO_AXIS && !(work->axes >> out->blocked & 1) &&
        work->box.count[out->blocked] % out->block != 0)
        add_piece(self, form, true, scale);
}

void pass_describe(const route *mine, int index, pass *self) {
    const step *work = &mine->steps[index];
    *self = (pass){.route = mine, .step = work};
    if (box_points(&work->box) == 0)
        return;
    self->chunk_count =
        work->chunk ? (int)divide_up(work->box.count[work->leading], work->chunk) : 1;
    if (mine->step_count == 1) {
        self->pieces[self->piece_count++] = (piece){.items = 1, .round = 1, .scale = 1};
        append(&self->pieces[0], "%s", mine->request->problem);
    } else if (work->axes) {
        /* The second step is the only one that transforms on every route. */
        add_pieces(self, index == 1 ? mine->request->scale : 1);
    }
}

static fftgen_status fit_workspace(piece *self, int64_t limit, int64_t *bytes) {
    fftgen_launch launch = FFTGEN_LAUNCH_INIT;
    for (;; self->round = divide_up(self->round, 2)) {
        launch.batch = self->round;
        TRY(fftgen_plan_workspace_bytes(self->plan, &launch, bytes));
        if (*bytes <= limit || self->round == 1)
            return FFTGEN_OK;
    }
}

fftgen_status pass_plan(pass *self, fftgen_device *device, const fftgen_plan_options *options) {
    int64_t limit =
        greatest(FREE_WORKSPACE_BYTES, layout_bytes(&self->step->in) / WORKSPACE_FRACTION);
    for (int i = 0; i < self->piece_count; i++) {
        piece *each = &self->pieces[i];
        int64_t bytes = 0;
        fftgen_status status = fftgen_plan_create(device, each->problem, options, &each->plan);
        if (status == FFTGEN_OK)
            status = fit_workspace(each, limit, &bytes);
        if (status != FFTGEN_OK)
            return error_set(status, "%s (planning '%s')", fftgen_error(), each->problem);
        self->workspace_bytes = greatest(self->workspace_bytes, bytes);
    }
    return FFTGEN_OK;
}

/* The block of the last axis that starts at `first`. */
static pitched block_at(const pass *self, const layout *array, fftgen_buffer buffer,
                        int64_t first) {
    int last = self->route->request->dims - 1;
    int64_t offset = array->block ? first / array->block * array->block_stride : first;
    int64_t row = array->stride[last - 1];
    int64_t plane = last == 2 ? array->stride[0] : row * self->step->box.count[0];
    return (pitched){buffer_at(buffer, offset * array->element_bytes), row * array->element_bytes,
                     plane * array->element_bytes};
}

/* Both layouts of a step that only copies are row-major, and one has its last axis in blocks. */
static fftgen_status copy_blocks(const pass *self, mover *carrier, const pass_buffers *buffers) {
    const step *work = self->step;
    const int64_t *count = work->box.count;
    int last = self->route->request->dims - 1;
    int64_t block = greatest(work->in.block, work->out.block);
    block = block ? block : count[last];
    for (int64_t first = 0; first < count[last]; first += block) {
        region size = {least(block, count[last] - first) * work->in.element_bytes, count[last - 1],
                       last == 2 ? count[0] : 1};
        TRY(carrier->api->copy_region(carrier, block_at(self, &work->out, buffers->to, first),
                                      block_at(self, &work->in, buffers->from, first), size));
    }
    return FFTGEN_OK;
}

fftgen_status pass_run(const pass *self, mover *carrier, const pass_buffers *buffers, int chunk) {
    const step *work = self->step;
    if (!work->axes)
        return copy_blocks(self, carrier, buffers);
    for (const piece *each = self->pieces; each < self->pieces + self->piece_count; each++) {
        int64_t first = chunk * work->chunk;
        int64_t end = work->chunk ? least(first + work->chunk, each->items) : each->items;
        fftgen_launch launch = FFTGEN_LAUNCH_INIT;
        launch.workspace = buffers->workspace;
        launch.scale = each->scale;
        for (; first < end; first += each->round) {
            launch.batch = least(each->round, end - first);
            launch.in = buffer_at(buffers->from, each->in_offset + first * each->in_step);
            launch.out = each->stays
                             ? launch.in
                             : buffer_at(buffers->to, each->out_offset + first * each->out_step);
            TRY(fftgen_execute(each->plan, &launch));
        }
    }
    return FFTGEN_OK;
}

void pass_destroy(pass *self) {
    for (int i = 0; i < self->piece_count; i++)
        fftgen_plan_destroy(self->pieces[i].plan);
}
