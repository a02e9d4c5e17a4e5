/* Numbers of about 104 bits, each the sum of two doubles. The generator uses them where a double
 * is too coarse. Unlike long double, they give the same bits on every platform, since they take
 * only operations that IEEE 754 rounds in one way. The methods are Knuth's and Dekker's, and need a
 * compiler that does not contract a product and a sum. */
#ifndef FFTGEN_FORMAT_SUPPORT_PRECISE_H
#define FFTGEN_FORMAT_SUPPORT_PRECISE_H

#include <math.h>
#include <stdint.h>

typedef struct {
    double high; /* the double nearest to the number */
    double low;  /* the rest */
} precise;

static inline precise precise_of(double value) {
    return (precise){value, 0};
}

/* What rounding took from `sum`, which is a + b. */
static inline double lost_by_sum(double a, double b, double sum) {
    double part_of_b = sum - a;
    return (a - (sum - part_of_b)) + (b - part_of_b);
}

/* The leading 26 bits. The product of two such halves is exact. */
static inline double upper_half(double value) {
    double spread = (0x1p27 + 1) * value;
    return spread - (spread - value);
}

/* What rounding took from `product`, which is a * b. */
static inline double lost_by_product(double a, double b, double product) {
    double a1 = upper_half(a);
    double b1 = upper_half(b);
    double a2 = a - a1;
    double b2 = b - b1;
    return (((a1 * b1 - product) + a1 * b2) + a2 * b1) + a2 * b2;
}

/* A rounded result with its correction. Near overflow there is no correction to be had. */
static inline precise precise_corrected(double rough, double correction) {
    double high = rough + correction;
    if (!isfinite(high))
        return precise_of(rough);
    return (precise){high, correction - (high - rough)};
}

static inline precise precise_of_integer(int64_t value) {
    int64_t lower_bits = value % (INT64_C(1) << 32);
    return precise_corrected((double)(value - lower_bits), (double)lower_bits);
}

static inline precise precise_negated(precise a) {
    return (precise){-a.high, -a.low};
}

static inline precise precise_abs(precise a) {
    return a.high < 0 ? precise_negated(a) : a;
}

static inline precise precise_add(precise a, precise b) {
    double sum = a.high + b.high;
    return precise_corrected(sum, lost_by_sum(a.high, b.high, sum) + (a.low + b.low));
}

static inline precise precise_subtract(precise a, precise b) {
    return precise_add(a, precise_negated(b));
}

static inline precise precise_multiply(precise a, precise b) {
    double product = a.high * b.high;
    double cross_terms = a.high * b.low + a.low * b.high;
    return precise_corrected(product, lost_by_product(a.high, b.high, product) + cross_terms);
}

static inline precise precise_divide(precise a, precise b) {
    double quotient = a.high / b.high;
    double back = quotient * b.high;
    double rest = (a.high - back) - lost_by_product(quotient, b.high, back);
    return precise_corrected(quotient, (rest + (a.low - quotient * b.low)) / b.high);
}

static inline precise precise_sqrt(precise a) {
    double root = sqrt(a.high);
    double back = root * root;
    double rest = (a.high - back) - lost_by_product(root, root, back);
    return precise_corrected(root, (rest + a.low) / (2 * root));
}

#endif
