/* The generator's own elementary functions, roots and spectra, against the C library's long double.
 * That has 64 bits or more wherever these tests run, and so can judge a double's last bit. */
#include "gen/ir/calls.h"
#include "gen/ir/roots.h"
#include "gen/support/elementary.h"
#include "tests/support/tap.h"

#include <float.h>
#include <stdlib.h>

#define DRAWS 20000
#define HALF_TURN 3.14159265358979323846264338327950288L

static uint64_t next_bits(void) {
    static uint64_t state = 1;
    state = state * UINT64_C(6364136223846793005) + 1;
    return state >> 11;
}

/* Of either sign, and with an exponent of at most `reach` in size. */
static double draw(int reach) {
    double fraction = 0x1p-52 * (double)next_bits() - 1;
    return ldexp(fraction, (int)((next_bits() >> 20) % (uint64_t)(2 * reach + 1)) - reach);
}

/* In units of the last place of a double. Zeros, infinities and NaN must match. */
static double distance(double got, long double want) {
    double rounded = (double)want;
    if (isnan(rounded) || isnan(got))
        return isnan(rounded) && isnan(got) ? 0 : INFINITY;
    if (isinf(rounded) || rounded == 0)
        return got == rounded && !signbit(got) == !signbit(rounded) ? 0 : INFINITY;
    /* A subnormal result is rounded twice. */
    if (fabs(rounded) < DBL_MIN)
        return fabs(got - rounded) <= DBL_TRUE_MIN ? 0 : INFINITY;
    return (double)ldexpl(fabsl(got - want), DBL_MANT_DIG - 1 - ilogb(rounded));
}

static double distance_at(ir_call call, double a, double b) {
    return distance(call_folded(call, a, b), call_value(call, a, b));
}

static void test_call(ir_call call) {
    static const double edges[] = {0,   -0.0,    1,        -1,       2,         -3,      0.5,
                                   709, 710,     -745,     M_PI,     M_PI_2,    1e22,    1e-300,
                                   NAN, DBL_MAX, -DBL_MAX, INFINITY, -INFINITY, DBL_MIN, 5e-324};
    static const int reaches[] = {1, 4, 10, 60, 1023};
    double worst = 0;
    for (size_t i = 0; i < COUNT_OF(edges) * COUNT_OF(edges); i++)
        worst =
            fmax(worst, distance_at(call, edges[i / COUNT_OF(edges)], edges[i % COUNT_OF(edges)]));
    for (size_t i = 0; i < DRAWS; i++) {
        double a = draw(reaches[i % COUNT_OF(reaches)]);
        worst = fmax(worst, distance_at(call, a, draw(reaches[i % 3])));
    }
    tap_check(worst < 0.503, "%s is within %.4f of a last place", calls[call].name, worst);
}

static long double widened(precise value) {
    return (long double)value.high + value.low;
}

static void test_roots(void) {
    long double worst = 0;
    for (int i = 0; i < DRAWS; i++) {
        int64_t n = 1 + (int64_t)(next_bits() >> (i % 50));
        /* Up to an eighth of a turn, the reference's own angle loses least. */
        int64_t k = (int64_t)(next_bits() % (uint64_t)(n / 8 + 1));
        long double angle = 2 * HALF_TURN * (long double)k / (long double)n;
        exact root = root_of_unity(k + n, n);
        worst = fmaxl(worst, fabsl(widened(root.re) - cosl(angle)));
        worst = fmaxl(worst, fabsl(widened(root.im) + sinl(angle)));
    }
    tap_check(worst < 0x1p-62L, "roots are within %.2Lg of the C library's", worst);
    /* This needs no reference, and so sees bits that long double may lack. */
    double apart = 0;
    for (int64_t k = 0; k < DRAWS; k++) {
        exact product = exact_product(root_of_unity(k, 9973), root_of_unity(7 * k + 1, 9973));
        exact root = root_of_unity(8 * k + 1, 9973);
        apart = fmax(apart, fabs(precise_subtract(product.re, root.re).high));
        apart = fmax(apart, fabs(precise_subtract(product.im, root.im).high));
    }
    tap_check(apart < 0x1p-68, "a product of two roots is within %.2g of the third", apart);
}

/* The spectrum of a root's powers, scaled by n, is n at one frequency and 0 at the others. */
static void test_spectrum(int64_t n) {
    exact *in = calloc(4 * (size_t)n, sizeof *in);
    if (!in)
        tap_bail("out of memory");
    exact *out = in + n;
    int64_t frequency = (n / 3 + 1) % n;
    for (int64_t j = 0; j < n; j++)
        in[j] = root_of_unity(-j * frequency, n);
    exact_spectrum(in, out, n, out + n);
    out[frequency].re = precise_subtract(out[frequency].re, precise_of_integer(n));
    double worst = 0;
    for (int64_t k = 0; k < n; k++)
        worst = fmax(worst, hypot(out[k].re.high, out[k].im.high) / (double)n);
    tap_check(worst < 0x1p-67, "a spectrum of %d points is within %.2g", (int)n, worst);
    free(in);
}

int main(int argc, char **argv) {
    static const ir_call rounded[] = {CALL_SIN, CALL_COS, CALL_ATAN2, CALL_EXP,
                                      CALL_LOG, CALL_POW, CALL_TANH,  CALL_HYPOT};
    static const int64_t lengths[] = {1, 2, 3, 30, 61, 1008, 4096, 15015};
    tap_start(argc, argv);
    for (size_t i = 0; i < COUNT_OF(rounded); i++)
        test_call(rounded[i]);
    tap_check(elementary_log_in_base(1000, 10) == 3 && elementary_log_in_base(0x1p29, 2) == 29,
              "the logarithm of a power of its base is whole");
    test_roots();
    for (size_t i = 0; i < COUNT_OF(lengths); i++)
        test_spectrum(lengths[i]);
    return tap_finish();
}
