/* The stored types' bits and ranges. */
#include "check/scalars.h"

#include "check/half.h"

#include <float.h>
#include <math.h>

static const struct {
    double lowest;
    double highest;
    int digits;         /* binary; 0 for integers */
    int least_exponent; /* of a normal number, as frexp counts */
} formats[] = {
    [TYPE_I8] = {INT8_MIN, INT8_MAX, 0, 0},
    [TYPE_U8] = {0, UINT8_MAX, 0, 0},
    [TYPE_I16] = {INT16_MIN, INT16_MAX, 0, 0},
    [TYPE_U16] = {0, UINT16_MAX, 0, 0},
    [TYPE_I32] = {INT32_MIN, INT32_MAX, 0, 0},
    [TYPE_I4] = {-8, 7, 0, 0},
    [TYPE_U4] = {0, 15, 0, 0},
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

/* Of two packed parts, the one with the even index is the high half of their byte. */
static int nibble_shift(int64_t index) {
    return index % 2 == 0 ? 4 : 0;
}

static int64_t nibble_byte(int64_t index) {
    return (index % 2 == 0 ? index : index - 1) / 2;
}

static int nibble_read(scalar_type type, const uint8_t *plane, int64_t index) {
    int bits = plane[nibble_byte(index)] >> nibble_shift(index) & 15;
    return type == TYPE_I4 && bits >= 8 ? bits - 16 : bits;
}

static void nibble_write(uint8_t *plane, int64_t index, int value) {
    uint8_t *byte = &plane[nibble_byte(index)];
    int shift = nibble_shift(index);
    *byte = (uint8_t)((*byte & ~(15 << shift)) | (value & 15) << shift);
}

long double scalar_read(scalar_type type, const void *plane, int64_t index) {
    switch (type) {
    case TYPE_I4:
    case TYPE_U4:
        return nibble_read(type, plane, index);
    case TYPE_I8:
        return ((const int8_t *)plane)[index];
    case TYPE_U8:
        return ((const uint8_t *)plane)[index];
    case TYPE_I16:
        return ((const int16_t *)plane)[index];
    case TYPE_U16:
        return ((const uint16_t *)plane)[index];
    case TYPE_I32:
        return ((const int32_t *)plane)[index];
    case TYPE_F16:
    case TYPE_BF16:
        return half_value(type, ((const uint16_t *)plane)[index]);
    case TYPE_F32:
        return ((const float *)plane)[index];
    default:
        return ((const double *)plane)[index];
    }
}

void scalar_write(scalar_type type, void *plane, int64_t index, long double value) {
    value = scalar_round(type, value);
    switch (type) {
    case TYPE_I4:
    case TYPE_U4:
        nibble_write(plane, index, (int)value);
        break;
    case TYPE_I8:
        ((int8_t *)plane)[index] = (int8_t)value;
        break;
    case TYPE_U8:
        ((uint8_t *)plane)[index] = (uint8_t)value;
        break;
    case TYPE_I16:
        ((int16_t *)plane)[index] = (int16_t)value;
        break;
    case TYPE_U16:
        ((uint16_t *)plane)[index] = (uint16_t)value;
        break;
    case TYPE_I32:
        ((int32_t *)plane)[index] = (int32_t)value;
        break;
    case TYPE_F16:
    case TYPE_BF16:
        ((uint16_t *)plane)[index] = half_bits(type, (double)value);
        break;
    case TYPE_F32:
        ((float *)plane)[index] = (float)value;
        break;
    default:
        ((double *)plane)[index] = (double)value;
    }
}
