/* Each function reduces its argument, and sums a Taylor series. The C library is called only where
 * C and IEEE 754 leave it no choice of result. */
#include "gen/support/elementary.h"

#include <stdbool.h>

#define LARGEST_EXPONENT 800 /* past this, exp overflows or vanishes */

const precise quarter_turn = {0x1.921fb54442d18p0, 0x1.1a62633145c07p-54};
static const precise log_of_two = {0x1.62e42fefa39efp-1, 0x1.abc9e3b39803fp-56};

/* The coefficients of a power series. For the later and smaller terms, doubles are enough. */
#define HEAD_TERMS 5

typedef struct {
    precise head[HEAD_TERMS];
    int tail_count;
    double tail[12];
} series;

/* 1 / k! */
static const series exponential_series = {{{1, 0},
                                           {1, 0},
                                           {0x1p-1, 0},
                                           {0x1.5555555555555p-3, 0x1.5555555555555p-57},
                                           {0x1.5555555555555p-5, 0x1.5555555555555p-59}},
                                          12,
                                          {1 / 120.0, 1 / 720.0, 1 / 5040.0, 1 / 40320.0,
                                           1 / 362880.0, 1 / 3628800.0, 1 / 39916800.0,
                                           1 / 479001600.0, 1 / 6227020800.0, 1 / 87178291200.0,
                                           1 / 1307674368000.0, 1 / 20922789888000.0}};

/* 1 / (2k)! */
static const series cosine_series = {{{1, 0},
                                      {0x1p-1, 0},
                                      {0x1.5555555555555p-5, 0x1.5555555555555p-59},
                                      {0x1.6c16c16c16c17p-10, -0x1.f49f49f49f49fp-65},
                                      {0x1.a01a01a01a01ap-16, 0x1.a01a01a01a01ap-76}},
                                     6,
                                     {1 / 3628800.0, 1 / 479001600.0, 1 / 87178291200.0,
                                      1 / 20922789888000.0, 1 / 6402373705728000.0,
                                      1 / 2432902008176640000.0}};

/* 1 / (2k + 1)! */
static const series sine_series = {{{1, 0},
                                    {0x1.5555555555555p-3, 0x1.5555555555555p-57},
                                    {0x1.1111111111111p-7, 0x1.1111111111111p-63},
                                    {0x1.a01a01a01a01ap-13, 0x1.a01a01a01a01ap-73},
                                    {0x1.71de3a556c734p-19, -0x1.c154f8ddc6cp-73}},
                                   5,
                                   {1 / 39916800.0, 1 / 6227020800.0, 1 / 1307674368000.0,
                                    1 / 355687428096000.0, 1 / 121645100408832000.0}};

/* 1 / (2k + 1), for atanh and atan */
static const series odd_series = {{{1, 0},
                                   {0x1.5555555555555p-2, 0x1.5555555555555p-56},
                                   {0x1.999999999999ap-3, -0x1.999999999999ap-57},
                                   {0x1.2492492492492p-3, 0x1.2492492492492p-57},
                                   {0x1.c71c71c71c71cp-4, 0x1.c71c71c71c71cp-58}},
                                  10,
                                  {1 / 11.0, 1 / 13.0, 1 / 15.0, 1 / 17.0, 1 / 19.0, 1 / 21.0,
                                   1 / 23.0, 1 / 25.0, 1 / 27.0, 1 / 29.0}};

/* The digits of 2 / pi in base 2^24, as far as the largest double needs them. */
static const int32_t two_over_pi[] = {
    0xa2f983, 0x6e4e44, 0x1529fc, 0x2757d1, 0xf534dd, 0xc0db62, 0x95993c, 0x439041, 0xfe5163,
    0xabdebb, 0xc561b7, 0x246e3a, 0x424dd2, 0xe00649, 0x2eea09, 0xd1921c, 0xfe1deb, 0x1cb129,
    0xa73ee8, 0x8235f5, 0x2ebb44, 0x84e99c, 0x7026b4, 0x5f7e41, 0x3991d6, 0x398353, 0x39f49c,
    0x845f8b, 0xbdf928, 0x3b1ff8, 0x97ffde, 0x05980f, 0xef2f11, 0x8b5a0a, 0x6d1f6d, 0x367ecf,
    0x27cb09, 0xb74f46, 0x3f669e, 0x5fea2d, 0x7527ba, 0xc7ebe5, 0xf17b3d, 0x0739f7, 0x8a5292,
    0xea6bfb, 0x5fb11f, 0x8d5d08, 0x560330, 0x46fc7b};

/* Horner's rule in doubles, and beside it the same rule on what each step loses. */
static inline precise sum_series(const series *terms, precise x) {
    double sum = 0;
    for (int k = terms->tail_count - 1; k >= 0; k--)
        sum = sum * x.high + terms->tail[k];
    double lost = 0;
    for (int k = HEAD_TERMS - 1; k >= 0; k--) {
        precise coefficient = terms->head[k];
        double product = sum * x.high;
        double next = product + coefficient.high;
        double rounding =
            lost_by_product(sum, x.high, product) + lost_by_sum(product, coefficient.high, next);
        lost = lost * x.high + (rounding + (sum * x.low + coefficient.low));
        sum = next;
    }
    return precise_corrected(sum, lost);
}

void precise_cos_sin(precise angle, precise *cosine, precise *sine) {
    precise square = precise_negated(precise_multiply(angle, angle));
    *cosine = sum_series(&cosine_series, square);
    *sine = precise_multiply(angle, sum_series(&sine_series, square));
}

/* Returns x less its nearest whole number of quarter turns, and adds that number, modulo 4, to
 * `quarters`. As in Payne and Hanek's method, the digits of 2 / pi that would give only whole turns
 * are skipped, and every other product is exact. */
static precise reduce_angle(double x, int *quarters) {
    int exponent;
    double fraction = frexp(x, &exponent);
    const double halves[] = {upper_half(fraction), fraction - upper_half(fraction)};
    int first = exponent > 55 ? (exponent - 55) / 24 : 0;
    precise rest = {0, 0};
    for (int digit = first; digit < first + 10; digit++) {
        for (int half = 0; half < 2; half++) {
            double part = ldexp(halves[half] * two_over_pi[digit], exponent - 24 * (digit + 1));
            rest = precise_add(rest, precise_of(fmod(part, 4)));
            double whole = rint(rest.high);
            *quarters += (int)whole;
            rest = precise_subtract(rest, precise_of(whole));
        }
    }
    return precise_multiply(rest, quarter_turn);
}

/* sin(x + quarters * pi / 2) */
static double turned_sine(double x, int quarters) {
    if (!isfinite(x))
        return NAN;
    precise angle = fabs(x) < 0.75 ? precise_of(x) : reduce_angle(x, &quarters);
    precise cosine;
    precise sine;
    precise_cos_sin(angle, &cosine, &sine);
    int quadrant = (quarters % 4 + 4) % 4;
    double value = quadrant % 2 ? cosine.high : sine.high;
    return quadrant < 2 ? value : -value;
}

double elementary_cos(double x) {
    return turned_sine(x, 1);
}

double elementary_sin(double x) {
    return x == 0 ? x : turned_sine(x, 0);
}

static precise scaled_by_two(precise x, int exponent) {
    return (precise){ldexp(x.high, exponent), ldexp(x.low, exponent)};
}

/* For 0 <= t <= 1. The angle is halved three times. */
static precise arc_tangent(precise t) {
    for (int i = 0; i < 3; i++) {
        precise secant = precise_sqrt(precise_add(precise_of(1), precise_multiply(t, t)));
        t = precise_divide(t, precise_add(precise_of(1), secant));
    }
    precise sum = sum_series(&odd_series, precise_negated(precise_multiply(t, t)));
    return scaled_by_two(precise_multiply(t, sum), 3);
}

/* The sizes of x and y in order, over the power of two that brings the larger below 1. */
static int scale_together(double x, double y, precise *smaller, precise *larger) {
    int exponent;
    *larger = precise_of(frexp(fmax(fabs(x), fabs(y)), &exponent));
    *smaller = precise_of(ldexp(fmin(fabs(x), fabs(y)), -exponent));
    return exponent;
}

static bool is_ordinary(double x) {
    return isfinite(x) && x != 0;
}

double elementary_atan2(double y, double x) {
    if (!is_ordinary(y) || !is_ordinary(x))
        return atan2(y, x);
    if (x > 0 && fabs(y / x) < 0x1p-40)
        return y / x;
    precise smaller;
    precise larger;
    scale_together(x, y, &smaller, &larger);
    precise angle = arc_tangent(precise_divide(smaller, larger));
    if (fabs(y) > fabs(x))
        angle = precise_subtract(quarter_turn, angle);
    if (x < 0)
        angle = precise_subtract(scaled_by_two(quarter_turn, 1), angle);
    return copysign(angle.high, y);
}

double elementary_hypot(double x, double y) {
    if (!is_ordinary(x) || !is_ordinary(y))
        return hypot(x, y);
    precise smaller;
    precise larger;
    int exponent = scale_together(x, y, &smaller, &larger);
    precise squares =
        precise_add(precise_multiply(smaller, smaller), precise_multiply(larger, larger));
    return ldexp(precise_sqrt(squares).high, exponent);
}

static precise exponential(precise x) {
    if (fabs(x.high) > LARGEST_EXPONENT)
        return precise_of(x.high > 0 ? INFINITY : 0);
    double doublings = rint(x.high / log_of_two.high);
    precise rest = precise_subtract(x, precise_multiply(precise_of(doublings), log_of_two));
    return scaled_by_two(sum_series(&exponential_series, rest), (int)doublings);
}

double elementary_exp(double x) {
    return isnan(x) ? x : exponential(precise_of(x)).high;
}

double elementary_tanh(double x) {
    if (isnan(x) || fabs(x) < 0x1p-28)
        return x;
    precise decay = exponential(precise_of(-2 * fabs(x)));
    precise one = precise_of(1);
    return copysign(precise_divide(precise_subtract(one, decay), precise_add(one, decay)).high, x);
}

/* For a finite x > 0. With m near 1, log m is 2 atanh((m - 1) / (m + 1)). */
static precise logarithm(double x) {
    int exponent;
    double m = frexp(x, &exponent);
    if (m * m < 0.5) {
        m *= 2;
        exponent--;
    }
    precise t = precise_divide(precise_of(m - 1), precise_add(precise_of(m), precise_of(1)));
    precise half = precise_multiply(t, sum_series(&odd_series, precise_multiply(t, t)));
    return precise_add(precise_multiply(precise_of(exponent), log_of_two), precise_add(half, half));
}

static bool has_logarithm(double x) {
    return isfinite(x) && x > 0;
}

double elementary_log(double x) {
    return has_logarithm(x) ? logarithm(x).high : log(x);
}

double elementary_log_in_base(double x, double base) {
    if (!has_logarithm(x) || !has_logarithm(base))
        return elementary_log(x) / elementary_log(base);
    return precise_divide(logarithm(x), logarithm(base)).high;
}

double elementary_pow(double x, double y) {
    if (!is_ordinary(x) || !is_ordinary(y))
        return pow(x, y);
    if (x < 0 && y != floor(y))
        return NAN;
    double size = exponential(precise_multiply(precise_of(y), logarithm(fabs(x)))).high;
    return x < 0 && fmod(y, 2) != 0 ? -size : size;
}
