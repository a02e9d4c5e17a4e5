/* Bluestein's method: any length n, by a convolution between two chirps. */
#include "gen/schedule/method.h"

#include "format/support/numbers.h"

#include <inttypes.h>

/* A point for each difference between an index and a frequency. The chirp is even, so the two
 * extreme ones can share a point if they are opposites. */
static int64_t shortest(int64_t n, bool has_half_spectrum) {
    return has_half_spectrum ? least(n + n / 2, 2 * n - 2) : 2 * n - 2;
}

static fftgen_status check(const schedule *plan, int index, bool has_half_spectrum) {
    TRY(check_convolution(plan, index));
    int64_t n = plan->factors[index].length;
    int64_t inner = factor_product(plan, index + 1, factor_end(plan, index));
    if (inner < shortest(n, has_half_spectrum) || inner > 8 * n)
        return error_set(FFTGEN_INVALID,
                         "the radices in bluestein() multiply to %" PRId64
                         ", which is not from %" PRId64 " to %" PRId64,
                         inner, shortest(n, has_half_spectrum), 8 * n);
    return FFTGEN_OK;
}

/* Half of the points at either end are padding, so the two chirps cost one whole product. */
static void write_stages(stage_writer *writer, int index, int64_t others) {
    write_convolution(writer, index, others);
    writer->next[-1].multiplies++;
}

/* Roughly the instructions of a transform whose length has only these primes. */
static double length_effort(int64_t length) {
    static const int primes[] = {2, 3, 5, 7, 11, 13};
    static const double efforts[] = {4.4, 8.2, 12.2, 15.5, 21, 23.5};
    double effort = 8;
    int64_t rest = length;
    for (size_t i = 0; i < COUNT_OF(primes); i++) {
        for (; rest % primes[i] == 0; rest /= primes[i])
            effort += efforts[i];
    }
    return effort * (double)length;
}

typedef struct {
    int64_t least;
    int64_t limit;
    int most;
    int count;
    int64_t *lengths;
} length_search;

/* With no limit, the shortest length is the best. */
static bool is_preferred(const length_search *search, int64_t a, int64_t b) {
    return search->limit ? length_effort(a) < length_effort(b) : a < b;
}

/* Tries `odd` times a power of two, and then its multiples by odd numbers up to `largest`. */
static void search_lengths(length_search *search, int64_t odd, int largest) {
    int64_t length = odd;
    while (length < search->least)
        length *= 2;
    int place = search->count;
    while (place > 0 && is_preferred(search, length, search->lengths[place - 1]))
        place--;
    if (place < search->most && (!search->limit || length <= search->limit)) {
        if (search->count < search->most)
            search->count++;
        for (int i = search->count - 1; i > place; i--)
            search->lengths[i] = search->lengths[i - 1];
        search->lengths[place] = length;
    }
    for (int p = 3; p <= largest && odd * p < 2 * search->least; p += 2)
        search_lengths(search, odd * p, p);
}

static int inner_lengths(int64_t n, bool has_half_spectrum, int64_t limit, int most,
                         int64_t *lengths) {
    length_search search = {shortest(n, has_half_spectrum), limit, most, 0, lengths};
    search_lengths(&search, 1, 7);
    return search.count;
}

const method bluestein_method = {.name = "bluestein",
                                 .check = check,
                                 .count_stages = count_convolution,
                                 .write_stages = write_stages,
                                 .may_span_passes = true,
                                 .ends_as_it_starts = true,
                                 .inner_lengths = inner_lengths};
