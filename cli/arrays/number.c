/* Numbers that change type go through a double. */
#include "cli/arrays/number.h"

#include "fftgen-tools.h"

#include <math.h>
#include <string.h>

static const struct {
    const char *name;
    number_family family;
    int bytes;
} stored_types[] = {
    {"i8", FAMILY_SIGNED, 1},    {"u8", FAMILY_UNSIGNED, 1}, {"i16", FAMILY_SIGNED, 2},
    {"u16", FAMILY_UNSIGNED, 2}, {"i32", FAMILY_SIGNED, 4},  {"f16", FAMILY_FLOAT, 2},
    {"bf16", FAMILY_BFLOAT, 2},  {"f32", FAMILY_FLOAT, 4},   {"f64", FAMILY_FLOAT, 8}};
enum { STORED_TYPES = sizeof stored_types / sizeof *stored_types };

bool number_name_is_packed(const char *name) {
    return name && (strcmp(name, "i4") == 0 || strcmp(name, "u4") == 0);
}

number_type number_type_of(const char *name, bool is_complex) {
    if (number_name_is_packed(name))
        return (number_type){FAMILY_UNSIGNED, 1, false, false};
    int i = 0;
    while (i + 1 < STORED_TYPES && strcmp(name, stored_types[i].name) != 0)
        i++;
    return (number_type){stored_types[i].family, stored_types[i].bytes, is_complex, false};
}

const char *number_type_name(number_type type) {
    for (int i = 0; i < STORED_TYPES; i++) {
        if (stored_types[i].family == type.family && stored_types[i].bytes == type.bytes)
            return stored_types[i].name;
    }
    return NULL;
}

int number_bytes(number_type type) {
    return type.bytes * (type.is_complex ? 2 : 1);
}

bool number_is_integer(number_type type) {
    return type.family == FAMILY_SIGNED || type.family == FAMILY_UNSIGNED;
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

double number_read(number_type type, const unsigned char *from) {
    number value = {{0}};
    for (int i = 0; i < type.bytes; i++)
        value.bytes[i] = from[type.swapped ? type.bytes - 1 - i : i];
    if (type.family == FAMILY_FLOAT && type.bytes > 2)
        return type.bytes == 4 ? value.f32 : value.f64;
    if (!number_is_integer(type))
        return fftgen_half_to_double(value.u16, type.family == FAMILY_BFLOAT);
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

/* For integers of up to 4 bytes. */
static int64_t saturate(number_type type, double value) {
    double count = ldexp(1, 8 * type.bytes);
    double least = type.family == FAMILY_SIGNED ? -count / 2 : 0;
    return isnan(value) ? 0 : (int64_t)rint(fmin(fmax(value, least), least + count - 1));
}

void number_write(number_type type, unsigned char *to, double value) {
    number stored = {{0}};
    if (type.bytes == 8)
        stored.f64 = value;
    else if (type.bytes == 4 && number_is_integer(type))
        stored.u32 = (uint32_t)saturate(type, value);
    else if (type.bytes == 4)
        stored.f32 = (float)value;
    else if (!number_is_integer(type))
        stored.u16 = fftgen_half_from_double(value, type.family == FAMILY_BFLOAT);
    else if (type.bytes == 2)
        stored.u16 = (uint16_t)saturate(type, value);
    else
        stored.u8 = (uint8_t)saturate(type, value);
    memcpy(to, stored.bytes, (size_t)type.bytes);
}
