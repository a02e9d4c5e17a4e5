/* Stored types, converted as a device does. The checker has conversions of its own, so that each
 * tests the other. */
#include "tests/support/interpreter/machine.h"

#include <math.h>
#include <string.h>

/* Both 16-bit floats are IEEE formats that differ only in the bits of their fraction. */
#define FRACTION_BITS(type) ((type) == TYPE_F16 ? 10 : 7)
#define SIGN 0x8000

static double widen(unsigned bits, int fraction_bits) {
    int top_exponent = (SIGN >> fraction_bits) - 1;
    int exponent = (int)(bits & ~SIGN) >> fraction_bits;
    unsigned fraction = bits & ((1u << fraction_bits) - 1);
    int unit = 1 - top_exponent / 2 - fraction_bits; /* the exponent of the least subnormal */
    double size = exponent == top_exponent ? (fraction ? NAN : INFINITY)
                  : exponent == 0          ? ldexp(fraction, unit)
                                  : ldexp(fraction + (1u << fraction_bits), unit + exponent - 1);
    return bits & SIGN ? -size : size;
}

static uint16_t narrow(double real, int fraction_bits) {
    int top_exponent = (SIGN >> fraction_bits) - 1;
    int infinity = top_exponent << fraction_bits;
    int sign = signbit(real) ? SIGN : 0;
    if (!isfinite(real))
        return (uint16_t)(sign | (isnan(real) ? SIGN - 1 : infinity));
    int least = 1 - top_exponent / 2;
    int exponent = real == 0 || ilogb(real) < least ? least : ilogb(real);
    /* The hidden bit, and any carry out of the rounding, add themselves to the exponent's field. */
    int bits = ((exponent - least) << fraction_bits) +
               (int)rint(ldexp(fabs(real), fraction_bits - exponent));
    return (uint16_t)(sign | (bits < infinity ? bits : infinity));
}

static int saturate(double real, int low, int high) {
    return isnan(real) ? 0 : (int)rint(fmin(fmax(real, low), high));
}

#define RETURN_STORED(type)                                                                        \
    do {                                                                                           \
        type stored;                                                                               \
        memcpy(&stored, from, sizeof stored);                                                      \
        return stored;                                                                             \
    } while (0)

static unsigned load_bits(const unsigned char *from) {
    RETURN_STORED(uint16_t);
}

double scalar_load(scalar_type type, const unsigned char *from) {
    switch (type) {
    case TYPE_I8:
        RETURN_STORED(int8_t);
    case TYPE_U8:
        RETURN_STORED(uint8_t);
    case TYPE_I16:
        RETURN_STORED(int16_t);
    case TYPE_U16:
        RETURN_STORED(uint16_t);
    case TYPE_I32:
        RETURN_STORED(int32_t);
    case TYPE_F32:
        RETURN_STORED(float);
    case TYPE_F64:
        RETURN_STORED(double);
    default:
        return widen(load_bits(from), FRACTION_BITS(type));
    }
}

#define STORE(type, expression) memcpy(to, &(type){(type)(expression)}, sizeof(type))

void scalar_store(scalar_type type, unsigned char *to, double real) {
    switch (type) {
    case TYPE_I8:
        STORE(int8_t, saturate(real, INT8_MIN, INT8_MAX));
        break;
    case TYPE_U8:
        STORE(uint8_t, saturate(real, 0, UINT8_MAX));
        break;
    case TYPE_I16:
        STORE(int16_t, saturate(real, INT16_MIN, INT16_MAX));
        break;
    case TYPE_U16:
        STORE(uint16_t, saturate(real, 0, UINT16_MAX));
        break;
    case TYPE_I32:
        STORE(int32_t, saturate(real, INT32_MIN, INT32_MAX));
        break;
    case TYPE_F32:
        STORE(float, real);
        break;
    case TYPE_F64:
        STORE(double, real);
        break;
    default:
        STORE(uint16_t, narrow(real, FRACTION_BITS(type)));
    }
}
