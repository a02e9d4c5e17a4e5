/* A problem's names and measures. */
#include "format/problem/private.h"

#include <math.h>

const char *const problem_kind_names[] = {"c2c",  "r2c",  "c2r",  "dct1", "dct2",
                                          "dct3", "dct4", "dst1", "dst2", "dst3",
                                          "dst4", "dht",  "conv", "corr", NULL};
const char *const problem_norm_names[] = {"none", "backward", "ortho", "forward", NULL};
const char *const problem_type_names[] = {"i8",   "u8",  "i16", "u16", "i32", "f16",
                                          "bf16", "f32", "f64", "i4",  "u4",  NULL};
const char *const problem_precision_names[] = {"f32", "f64", "f16", "bf16", NULL};
const char *const problem_mode_names[] = {"full", "same", "valid", "causal", "circular", NULL};
const char *const problem_sum_names[] = {"none", "batch", "root", "overlap", "window", NULL};
const char *const problem_padding_names[] = {"none", "zeros", "reflect", NULL};

const char *problem_sum_name(problem_sum sum) {
    return problem_sum_names[sum];
}

const char *problem_padding_name(problem_padding padding) {
    return problem_padding_names[padding];
}

const char *scalar_name(scalar_type type) {
    return problem_type_names[type];
}

int scalar_bytes(scalar_type type) {
    static const int bytes[] = {[TYPE_I8] = 1,  [TYPE_U8] = 1,  [TYPE_I16] = 2,  [TYPE_U16] = 2,
                                [TYPE_I32] = 4, [TYPE_F16] = 2, [TYPE_BF16] = 2, [TYPE_F32] = 4,
                                [TYPE_F64] = 8, [TYPE_I4] = 1,  [TYPE_U4] = 1};
    return bytes[type];
}

scalar_type problem_arithmetic(const problem *self) {
    return self->precision == TYPE_F64 ? TYPE_F64 : TYPE_F32;
}

bool problem_needs_f64(const problem *self) {
    return self->precision == TYPE_F64 || self->in.type == TYPE_F64 || self->out.type == TYPE_F64;
}

int64_t problem_length(const problem *self, const problem_side *side, int axis) {
    if (problem_is_convolution(self) && side == &self->out)
        return problem_mode_length(self, axis);
    bool halved = side->is_half && axis == self->rank - 1;
    return halved ? self->shape[axis] / 2 + 1 : self->shape[axis];
}

int64_t problem_spectrum_points(const problem *self) {
    int64_t points = 1;
    for (int axis = 0; axis < self->rank; axis++)
        points *= problem_length(self, self->inverse ? &self->in : &self->out, axis);
    return points;
}

int64_t problem_stored(const problem_side *side, int axis) {
    return side->window[axis].head + side->window[axis].tail;
}

int problem_planes(const problem *self, const problem_side *side) {
    return self->planar && side->is_complex ? 2 : 1;
}

int problem_element_bytes(const problem *self, const problem_side *side) {
    bool has_two = side->is_complex && !self->planar && !scalar_is_packed(side->type);
    return scalar_bytes(side->type) * (has_two ? 2 : 1);
}

/* The length that an axis adds to the norm: that of the Fourier transform which it equals. */
static int64_t logical_length(const problem *self, int axis) {
    if (problem_is_convolution(self))
        return self->filter.period[axis];
    problem_kind kind = problem_axis_kind(self, axis);
    if (!kind_is_trigonometric(kind) || kind == KIND_DHT)
        return self->shape[axis];
    if (kind == KIND_DCT1)
        return 2 * (self->shape[axis] - 1);
    if (kind == KIND_DST1)
        return 2 * (self->shape[axis] + 1);
    return 2 * self->shape[axis];
}

precise problem_precise_scale(const problem *self) {
    precise one = precise_of(1);
    precise points = one;
    for (int axis = 0; axis < self->rank; axis++)
        points = precise_multiply(points, precise_of_integer(logical_length(self, axis)));
    if (problem_is_convolution(self))
        return precise_divide(one, points);
    if (self->norm == NORM_ORTHO)
        return precise_divide(one, precise_sqrt(points));
    problem_norm scales_this_direction = self->inverse ? NORM_BACKWARD : NORM_FORWARD;
    return self->norm == scales_this_direction ? precise_divide(one, points) : one;
}

long double problem_scale(const problem *self) {
    precise scale = problem_precise_scale(self);
    return (long double)scale.high + scale.low;
}

int64_t problem_extent(const problem *self, const problem_side *side, int dim) {
    if (problem_is_unlisted(self, side, dim))
        return 1;
    if (problem_is_signal(self, side) && dim >= self->batch_rank)
        return self->frames.signal;
    return dim < self->batch_rank ? self->batch[dim] : problem_stored(side, dim - self->batch_rank);
}

int64_t problem_stride(const problem *self, const problem_side *side, int dim) {
    return dim < self->batch_rank ? side->batch_stride[dim] : side->stride[dim - self->batch_rank];
}

void problem_set_stride(const problem *self, problem_side *side, int dim, int64_t stride) {
    if (dim < self->batch_rank)
        side->batch_stride[dim] = stride;
    else
        side->stride[dim - self->batch_rank] = stride;
}

bool problem_has_late_stride(const problem *self, const problem_side *side) {
    for (int dim = problem_first_listed(self); side->has_strides && dim < problem_dims(self);
         dim++) {
        if (problem_stride(self, side, dim) == PROBLEM_LATE)
            return true;
    }
    return false;
}

static problem_blocks blocks_of(const problem *self, const problem_side *side, int dim) {
    return dim < self->batch_rank ? (problem_blocks){0, 0} : side->blocks[dim - self->batch_rank];
}

int problem_steps(const problem *self, const problem_side *side, int dim, problem_step steps[2]) {
    problem_blocks blocks = blocks_of(self, side, dim);
    int64_t extent = problem_extent(self, side, dim);
    steps[0] = (problem_step){problem_stride(self, side, dim), blocks.size ? blocks.size : extent};
    if (!blocks.size)
        return 1;
    steps[1] = (problem_step){blocks.stride, (extent - 1) / blocks.size + 1};
    return 2;
}

/* The elements from index 0 to `index` along one dimension. */
static int64_t distance(const problem *self, const problem_side *side, int dim, int64_t index) {
    problem_blocks blocks = blocks_of(self, side, dim);
    int64_t stride = problem_stride(self, side, dim);
    return blocks.size ? index / blocks.size * blocks.stride + index % blocks.size * stride
                       : index * stride;
}

int64_t problem_offset(const problem *bound, const problem_side *side, const int64_t *index) {
    int64_t elements = 0;
    for (int dim = 0; dim < problem_dims(bound); dim++)
        elements += distance(bound, side, dim, index[dim]);
    return elements * problem_element_bytes(bound, side);
}

void problem_reach(const problem *self, const problem_side *side, int dim, int64_t *least,
                   int64_t *most) {
    int64_t last = greatest(problem_extent(self, side, dim), 1) - 1;
    int64_t size = blocks_of(self, side, dim).size;
    /* The stride between blocks is positive, so the least and greatest offsets are at an end of the
     * first block or of one of the last two. */
    int64_t start = size ? last / size * size : 0;
    int64_t ends[] = {last, start, size - 1, start - 1};
    *least = *most = 0;
    for (int i = 0; i < (size ? 4 : 1); i++) {
        int64_t reach = distance(self, side, dim, ends[i]);
        *least = reach < *least ? reach : *least;
        *most = greatest(reach, *most);
    }
}

int64_t problem_laps(const problem *self) {
    int64_t laps = 1;
    for (int axis = 0; self->wraps && axis < self->rank; axis++)
        laps = capped_product(laps, divide_up(problem_stored(&self->in, axis), self->shape[axis]));
    return laps;
}

int64_t problem_frame_length(const problem *self) {
    return problem_stored(problem_overlaps(self) ? &self->out : &self->in, 0);
}

int64_t problem_sample(const problem *bound, int64_t frame, int64_t point) {
    const problem_frames *frames = &bound->frames;
    int64_t sample = frame * frames->hop + point - frames->lead;
    if (sample >= 0 && sample < frames->signal)
        return sample;
    if (frames->padding != PAD_REFLECT)
        return -1;
    return sample < 0 ? -sample : 2 * (frames->signal - 1) - sample;
}

void problem_span(const problem *self, const problem_side *side, int64_t *first, int64_t *end) {
    *first = 0;
    *end = 0;
    if (self->batch[0] == 0)
        return;
    int64_t bytes = problem_element_bytes(self, side);
    *end = bytes;
    for (int dim = 0; dim < problem_dims(self); dim++) {
        int64_t least = 0;
        int64_t most = 0;
        problem_reach(self, side, dim, &least, &most);
        *first += least * bytes;
        *end += most * bytes;
    }
}
