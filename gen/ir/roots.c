/* The numbers that go into kernels and tables. */
#include "gen/ir/roots.h"

#include "gen/support/elementary.h"

exact root_of_unity(int64_t k, int64_t n) {
    /* The angle is `quarters` quarter turns and rest/n of another. */
    int64_t fourfold = 4 * ((k % n + n) % n);
    int64_t quarters = fourfold / n;
    int64_t rest = fourfold % n;
    int64_t nearer = 2 * rest <= n ? rest : n - rest;
    precise share = precise_divide(precise_of_integer(nearer), precise_of_integer(n));
    precise large;
    precise small;
    precise_cos_sin(precise_multiply(quarter_turn, share), &large, &small);
    if (2 * nearer == n)
        small = large;
    exact root = nearer == rest ? (exact){large, precise_negated(small)}
                                : (exact){small, precise_negated(large)};
    for (int64_t i = 0; i < quarters; i++)
        root = (exact){root.im, precise_negated(root.re)};
    return root;
}

/* a * x + b * y */
static inline precise dot_product(precise a, precise x, precise b, precise y) {
    double one = a.high * x.high;
    double other = b.high * y.high;
    double sum = one + other;
    double lost = lost_by_product(a.high, x.high, one) + lost_by_product(b.high, y.high, other);
    double cross_terms = (a.high * x.low + a.low * x.high) + (b.high * y.low + b.low * y.high);
    return precise_corrected(sum, (lost + cross_terms) + lost_by_sum(one, other, sum));
}

exact exact_product(exact a, exact b) {
    return (exact){dot_product(a.re, b.re, precise_negated(a.im), b.im),
                   dot_product(a.re, b.im, a.im, b.re)};
}

static inline exact sum_of(exact a, exact b) {
    return (exact){precise_add(a.re, b.re), precise_add(a.im, b.im)};
}

static inline exact difference_of(exact a, exact b) {
    return (exact){precise_subtract(a.re, b.re), precise_subtract(a.im, b.im)};
}

static inline exact times_real(exact a, precise factor) {
    return (exact){precise_multiply(a.re, factor), precise_multiply(a.im, factor)};
}

typedef struct {
    const exact *roots; /* of the whole length */
    int64_t length;
    exact *column;
} spectrum_work;

/* Transforms the column, of prime length p, into every `pitch`th place of `out`. Inputs j and p - j
 * meet conjugate roots, so their sum takes the cosine and their difference the sine. */
static void butterfly(const spectrum_work *work, int64_t p, exact *out, int64_t pitch) {
    exact *x = work->column;
    if (p == 2) {
        out[0] = sum_of(x[0], x[1]);
        out[pitch] = difference_of(x[0], x[1]);
        return;
    }
    out[0] = x[0];
    for (int64_t j = 1; 2 * j < p; j++) {
        exact sum = sum_of(x[j], x[p - j]);
        x[p - j] = difference_of(x[j], x[p - j]);
        x[j] = sum;
        out[0] = sum_of(out[0], sum);
    }
    int64_t stride = work->length / p;
    for (int64_t k = 1; 2 * k < p; k++) {
        exact even = x[0];
        exact odd = {{0, 0}, {0, 0}};
        for (int64_t j = 1; 2 * j < p; j++) {
            exact w = work->roots[j * k % p * stride];
            even = sum_of(even, times_real(x[j], w.re));
            odd = sum_of(odd, times_real(x[p - j], w.im));
        }
        exact turned = {precise_negated(odd.im), odd.re};
        out[k * pitch] = sum_of(even, turned);
        out[(p - k) * pitch] = difference_of(even, turned);
    }
}

/* The input has its n points `stride` apart. */
static void transform(const spectrum_work *work, const exact *in, int64_t stride, exact *out,
                      int64_t n) {
    if (n == 1) {
        out[0] = in[0];
        return;
    }
    int64_t p = 2;
    while (n % p)
        p++;
    int64_t m = n / p;
    for (int64_t j = 0; j < p; j++)
        transform(work, in + j * stride, p * stride, out + j * m, m);
    for (int64_t k = 0; k < m; k++) {
        for (int64_t j = 0; j < p; j++) {
            exact x = out[j * m + k];
            work->column[j] = j * k > 0 ? exact_product(x, work->roots[j * k * stride]) : x;
        }
        butterfly(work, p, out + k, m);
    }
}

void exact_spectrum(const exact *in, exact *out, int64_t n, exact *work) {
    for (int64_t k = 0; k < n; k++) {
        if (n % 4 == 0 && 4 * k >= n)
            work[k] = (exact){work[k - n / 4].im, precise_negated(work[k - n / 4].re)};
        else if (2 * k > n)
            work[k] = (exact){work[n - k].re, precise_negated(work[n - k].im)};
        else
            work[k] = root_of_unity(k, n);
    }
    transform(&(spectrum_work){work, n, work + n}, in, 1, out, n);
}

void exact_append(text *table, exact value, size_t point_bytes) {
    float singles[] = {(float)value.re.high, (float)value.im.high};
    double doubles[] = {value.re.high, value.im.high};
    text_append(table,
                point_bytes == sizeof singles ? (const char *)singles : (const char *)doubles,
                point_bytes);
}
