/* Rader's method: an odd prime p, by a convolution of p - 1 points in a permuted order. */
#include "gen/schedule/method.h"

#include "gen/support/primes.h"

#include <inttypes.h>

static fftgen_status check(const schedule *plan, int index, bool has_half_spectrum) {
    (void)has_half_spectrum;
    TRY(check_convolution(plan, index));
    int64_t p = plan->factors[index].length;
    int64_t inner = factor_product(plan, index + 1, factor_end(plan, index));
    if (p == 2 || !is_prime(p))
        return error_set(FFTGEN_INVALID, "rader() needs an odd prime, not %" PRId64, p);
    if (inner != p - 1)
        return error_set(FFTGEN_INVALID,
                         "the radices in rader() multiply to %" PRId64 ", not %" PRId64, inner,
                         p - 1);
    return FFTGEN_OK;
}

static void write_stages(stage_writer *writer, int index, int64_t others) {
    stage_spec *first = writer->next;
    write_convolution(writer, index, others);
    first->permutes = true;
    writer->next[-1].permutes = true;
}

static int inner_lengths(int64_t n, bool has_half_spectrum, int64_t limit, int most,
                         int64_t *lengths) {
    (void)has_half_spectrum;
    (void)limit;
    if (most < 1 || !is_prime(n) || largest_prime_factor(n - 1) > LARGEST_EASY_PRIME)
        return 0;
    lengths[0] = n - 1;
    return 1;
}

const method rader_method = {.name = "rader",
                             .check = check,
                             .count_stages = count_convolution,
                             .write_stages = write_stages,
                             .inner_lengths = inner_lengths,
                             .extra_exchanges = 2};
