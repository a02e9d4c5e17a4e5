/* Walks the stored elements of a problem's side, and converts the stored types. */
#include "tune/stored.h"

#include <float.h>
#include <math.h>
#include <string.h>

static const struct {
    double lowest;
    double highest;
    int digits;         /* binary; 0 for integers */
    int least_exponent; /* of a normal number, as frexp counts */
} formats[] = {
    [TYPE_I8] = {INT8_MIN, INT8_MAX, 0, 0},
    [TYPE_U8] = {0, UINT8_MAX, 0, 0},
    [TYPE_I16] = {INT16_MIN, INT16_MAX, 0, 0},
    [TYPE_F16] = {-65504, 65504, 11, -13},
    [TYPE_BF16] = {-0x1.fep127, 0x1.fep127, 8, FLT_MIN_EXP},
    [TYPE_F32] = {-FLT_MAX, FLT_MAX, FLT_MANT_DIG, FLT_MIN_EXP},
    [TYPE_F64] = {-DBL_MAX, DBL_MAX, DBL_MANT_DIG, DBL_MIN_EXP},
};

uint64_t random_bits(uint64_t counter) {
    uint64_t bits = (counter + 1) * UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ (bits >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ (bits >> 27)) * UINT64_C(0x94d049bb133111eb);
    return bits ^ (bits >> 31);
}

double scalar_roundoff(scalar_type type) {
    return formats[type].digits ? 1 / (double)(INT64_C(1) << formats[type].digits) : 0;
}

long double scalar_clamp(scalar_type type, long double value) {
    if (value < formats[type].lowest)
        return formats[type].lowest;
    return value > formats[type].highest ? formats[type].highest : value;
}

long double scalar_round(scalar_type type, long double value) {
    value = scalar_clamp(type, value);
    if (type == TYPE_F32)
        return (float)value;
    if (type == TYPE_F64)
        return (double)value;
    if (formats[type].digits == 0)
        return rintl(value);
    int exponent;
    (void)frexpl(value, &exponent);
    if (exponent < formats[type].least_exponent)
        exponent = formats[type].least_exponent;
    exponent -= formats[type].digits;
    return ldexpl(rintl(ldexpl(value, -exponent)), exponent);
}

long double random_scalar(scalar_type type, uint64_t counter) {
    double unit = (double)(random_bits(counter) >> 11) * 0x1p-53;
    if (scalar_roundoff(type) > 0)
        return 2 * unit - 1;
    long double lowest = scalar_clamp(type, -INFINITY);
    return lowest + floorl(unit * (scalar_clamp(type, INFINITY) + 1 - lowest));
}

static float half_value(uint16_t bits) {
    int exponent = (bits >> 10) & 31;
    int fraction = bits & 1023;
    float size;
    if (exponent == 31)
        size = fraction ? NAN : INFINITY;
    else if (exponent == 0)
        size = ldexpf((float)fraction, -24);
    else
        size = ldexpf((float)(fraction + 1024), exponent - 25);
    return bits >> 15 ? -size : size;
}

/* `value` is one that the format holds exactly. */
static uint16_t half_bits(float value) {
    int sign = signbit(value) ? 0x8000 : 0;
    float size = fabsf(value);
    if (isnan(size))
        return 0x7e00;
    if (size < 0x1p-14F)
        return (uint16_t)(sign | (int)ldexpf(size, 24));
    int exponent;
    int fraction = (int)ldexpf(frexpf(size, &exponent), 11) - 1024;
    return (uint16_t)(sign | (exponent + 14) << 10 | fraction);
}

typedef union {
    float value;
    uint32_t bits;
} single;

long double scalar_read(scalar_type type, const void *plane, int64_t index) {
    switch (type) {
    case TYPE_I8:
        return ((const int8_t *)plane)[index];
    case TYPE_U8:
        return ((const uint8_t *)plane)[index];
    case TYPE_I16:
        return ((const int16_t *)plane)[index];
    case TYPE_F16:
        return half_value(((const uint16_t *)plane)[index]);
    case TYPE_BF16:
        return (single){.bits = (uint32_t)((const uint16_t *)plane)[index] << 16}.value;
    case TYPE_F32:
        return ((const float *)plane)[index];
    default:
        return ((const double *)plane)[index];
    }
}

void scalar_write(scalar_type type, void *plane, int64_t index, long double value) {
    value = scalar_round(type, value);
    switch (type) {
    case TYPE_I8:
        ((int8_t *)plane)[index] = (int8_t)value;
        break;
    case TYPE_U8:
        ((uint8_t *)plane)[index] = (uint8_t)value;
        break;
    case TYPE_I16:
        ((int16_t *)plane)[index] = (int16_t)value;
        break;
    case TYPE_F16:
        ((uint16_t *)plane)[index] = half_bits((float)value);
        break;
    case TYPE_BF16:
        ((uint16_t *)plane)[index] = (uint16_t)((single){.value = (float)value}.bits >> 16);
        break;
    case TYPE_F32:
        ((float *)plane)[index] = (float)value;
        break;
    default:
        ((double *)plane)[index] = (double)value;
    }
}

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

int64_t stored_count(const problem *bound, const problem_side *side) {
    int64_t count = 1;
    for (int d = 0; d < bound->batch_rank; d++)
        count *= bound->batch[d];
    for (int d = 0; d < bound->rank; d++)
        count *= side->window[d].head + side->window[d].tail;
    return count;
}

static bool is_signal(const problem *bound, const problem_side *side) {
    return side == &bound->in && bound->frames.hop > 0;
}

int64_t stored_bytes(const problem *bound, const problem_side *side) {
    int64_t count = stored_count(bound, side);
    if (is_signal(bound, side))
        count = count / bound->batch[bound->batch_rank - 1] / problem_stored(side, 0) *
                bound->frames.signal;
    return count * problem_planes(bound, side) * problem_element_bytes(bound, side);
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
    self->logical += weight * index * dim->logical_stride;
    self->beyond += index >= dim->length ? weight : 0;
}

/* The same for the last two dimensions of a signal, which pick a sample together. */
static void account_sample(cursor *self, int weight) {
    const problem_frames *frames = self->frames;
    if (!frames)
        return;
    int64_t sample =
        self->dim[self->dims - 2].at * frames->hop + self->dim[self->dims - 1].at - frames->lead;
    bool is_outside = sample < 0 || sample >= frames->signal;
    if (is_outside && frames->padding != PAD_REFLECT) {
        self->beyond += weight;
        return;
    }
    if (is_outside)
        sample = sample < 0 ? -sample : 2 * (frames->signal - 1) - sample;
    self->offset += weight * sample * self->sample_stride;
}

void cursor_start(cursor *self, const problem *bound, const problem_side *side, int64_t element) {
    memset(self, 0, sizeof *self);
    self->dims = bound->batch_rank + bound->rank;
    self->frames = is_signal(bound, side) ? &bound->frames : NULL;
    self->sample_stride = side->stride[0];
    int64_t logical_stride = 1;
    for (int d = self->dims - 1; d >= 0; d--) {
        struct cursor_dim *dim = &self->dim[d];
        int axis = d - bound->batch_rank;
        if (axis < 0)
            *dim = (struct cursor_dim){.stride = side->batch_stride[d],
                                       .length = bound->batch[d],
                                       .window = {0, bound->batch[d], 0}};
        else
            *dim = (struct cursor_dim){.stride = self->frames ? 0 : side->stride[axis],
                                       .length = problem_length(bound, side, axis),
                                       .window = side->window[axis],
                                       .blocks = side->blocks[axis]};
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
        !last->blocks.size && !self->frames) {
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
