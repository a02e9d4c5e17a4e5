/* Copying between strided arrays. Numbers that change type go through a double. */
#include "cli/array.h"

#include "tune/half.h"

#include <math.h>
#include <string.h>

number_type number_type_of(scalar_type type, bool is_complex) {
    static const number_family families[] = {FAMILY_SIGNED, FAMILY_UNSIGNED, FAMILY_SIGNED,
                                             FAMILY_FLOAT,  FAMILY_BFLOAT,   FAMILY_FLOAT,
                                             FAMILY_FLOAT};
    return (number_type){families[type], scalar_bytes(type), is_complex, false};
}

bool number_as_scalar(number_type type, scalar_type *scalar) {
    for (int each = TYPE_I8; each <= TYPE_F64; each++) {
        *scalar = (scalar_type)each;
        number_type stored = number_type_of(*scalar, false);
        if (stored.family == type.family && stored.bytes == type.bytes)
            return true;
    }
    return false;
}

int number_bytes(number_type type) {
    return type.bytes * (type.is_complex ? 2 : 1);
}

typedef union {
    unsigned char bytes[8];
    uint8_t u8;
    uint16_t u16;
    uint32_t u32;
    uint64_t u64;
    float f32;
    double f64;
} number;

static scalar_type half_type(number_type type) {
    return type.family == FAMILY_FLOAT ? TYPE_F16 : TYPE_BF16;
}

static double read_number(number_type type, const unsigned char *from) {
    number value = {{0}};
    for (int i = 0; i < type.bytes; i++)
        value.bytes[i] = from[type.swapped ? type.bytes - 1 - i : i];
    if (type.family == FAMILY_FLOAT && type.bytes > 2)
        return type.bytes == 4 ? value.f32 : value.f64;
    if (type.family == FAMILY_FLOAT || type.family == FAMILY_BFLOAT)
        return half_value(half_type(type), value.u16);
    bool is_signed = type.family == FAMILY_SIGNED;
    switch (type.bytes) {
    case 1:
        return is_signed ? (double)(int8_t)value.u8 : (double)value.u8;
    case 2:
        return is_signed ? (double)(int16_t)value.u16 : (double)value.u16;
    case 4:
        return is_signed ? (double)(int32_t)value.u32 : (double)value.u32;
    default:
        return is_signed ? (double)(int64_t)value.u64 : (double)value.u64;
    }
}

/* Integers here are those that a problem can store, of 1 or 2 bytes. */
static void write_number(number_type type, unsigned char *to, double value) {
    number stored = {{0}};
    if (type.bytes == 8) {
        stored.f64 = value;
    } else if (type.bytes == 4) {
        stored.f32 = (float)value;
    } else if (type.family == FAMILY_FLOAT || type.family == FAMILY_BFLOAT) {
        stored.u16 = half_bits(half_type(type), value);
    } else {
        int count = 1 << 8 * type.bytes;
        int least = type.family == FAMILY_SIGNED ? -count / 2 : 0;
        int whole = isnan(value) ? 0 : (int)rint(fmin(fmax(value, least), least + count - 1));
        if (type.bytes == 1)
            stored.u8 = (uint8_t)whole;
        else
            stored.u16 = (uint16_t)whole;
    }
    memcpy(to, stored.bytes, (size_t)type.bytes);
}

static bool has_dense_rows(const array *self) {
    return self->stride[self->rank - 1] == number_bytes(self->type) &&
           (!self->type.is_complex || self->imaginary == self->type.bytes);
}

static void copy_row(const array *to, unsigned char *write, const array *from,
                     const unsigned char *read, int64_t length) {
    bool same = to->type.family == from->type.family && to->type.bytes == from->type.bytes &&
                to->type.is_complex == from->type.is_complex && !from->type.swapped;
    if (same && has_dense_rows(to) && has_dense_rows(from)) {
        memcpy(write, read, (size_t)(length * number_bytes(to->type)));
        return;
    }
    for (int64_t i = 0; i < length; i++) {
        unsigned char *place = write + i * to->stride[to->rank - 1];
        const unsigned char *value = read + i * from->stride[from->rank - 1];
        write_number(to->type, place, read_number(from->type, value));
        if (to->type.is_complex)
            write_number(to->type, place + to->imaginary,
                         from->type.is_complex ? read_number(from->type, value + from->imaginary)
                                               : 0);
    }
}

static void copy_axes(const array *to, unsigned char *write, const array *from,
                      const unsigned char *read, int axes) {
    int to_dim = to->rank - axes;
    int from_dim = from->rank - axes;
    int64_t length = to->shape[to_dim];
    if (from->shape[from_dim] < length)
        length = from->shape[from_dim];
    if (axes == 1) {
        copy_row(to, write, from, read, length);
        return;
    }
    for (int64_t i = 0; i < length; i++)
        copy_axes(to, write + i * to->stride[to_dim], from, read + i * from->stride[from_dim],
                  axes - 1);
}

static unsigned char *find_item(const array *self, int64_t item, int axes) {
    int64_t offset = 0;
    for (int dim = self->rank - axes - 1; dim >= 0; dim--) {
        offset += item % self->shape[dim] * self->stride[dim];
        item /= self->shape[dim];
    }
    return self->data + offset;
}

int64_t array_count(const array *self, int dims) {
    int64_t count = 1;
    for (int dim = 0; dim < dims; dim++)
        count *= self->shape[dim];
    return count;
}

void array_copy(const array *to, int64_t to_item, const array *from, int64_t from_item,
                int64_t count, int axes) {
    for (int64_t i = 0; i < count; i++)
        copy_axes(to, find_item(to, to_item + i, axes), from, find_item(from, from_item + i, axes),
                  axes);
}
