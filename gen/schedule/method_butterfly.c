/* A butterfly: a whole factor in one thread's registers. */
#include "gen/schedule/method.h"

#include "gen/support/primes.h"

static fftgen_status check(const schedule *plan, int index, bool has_half_spectrum) {
    (void)has_half_spectrum;
    int radix = plan->factors[index].length;
    if (radix <= LARGEST_RADIX)
        return FFTGEN_OK;
    return error_set(FFTGEN_INVALID, "radix %d is over the largest, %d: %s", radix, LARGEST_RADIX,
                     is_prime(radix) ? "use rader() or bluestein()" : "factor it");
}

static int count(int inner) {
    (void)inner;
    return 1;
}

static void write_stages(stage_writer *writer, int index, int64_t others) {
    int radix = writer->plan->factors[index].length;
    *writer->next++ = (stage_spec){.leaf = index,
                                   .radix = radix,
                                   .butterflies = 1,
                                   .points_during = others * radix,
                                   .points_after = others * radix};
}

/* The count follows the algorithms that templates/algorithms/butterfly.lua chooses: split radix,
 * the symmetric form for a prime, prime factor, and Cooley-Tukey for a prime's power. */
double butterfly_operations(int radix) {
    static const int powers_of_two[] = {0, 4, 16, 52, 144, 372, 912};
    if ((radix & (radix - 1)) == 0)
        return powers_of_two[__builtin_ctz((unsigned)radix)];
    int prime = 2;
    while (radix % prime)
        prime++;
    int power = prime;
    while (radix / power % prime == 0)
        power *= prime;
    if (prime == radix)
        return (radix - 1) * (radix + 3);
    int a = power < radix ? power : prime;
    int b = radix / a;
    return b * butterfly_operations(a) + a * butterfly_operations(b) +
           (power < radix ? 0 : 2 * (a - 1) * (b - 1));
}

const method butterfly_method = {.name = "butterfly",
                                 .check = check,
                                 .count_stages = count,
                                 .write_stages = write_stages,
                                 .ends_as_it_starts = true};
