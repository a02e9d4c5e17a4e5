/* Small searches over divisors. */
#include "gen/general/lengths.h"

#include "format/support/numbers.h"
#include "gen/support/elementary.h"

#include <math.h>

/* Tries every way to end `list` with radices from `radix` down. Among lists of one count, the one
 * with the least sum is the most even. */
static void extend(radix_list list, int sum, int points, const int *radix, radix_list *best,
                   int *best_sum) {
    if (points == 1 &&
        (list.count < best->count || (list.count == best->count && sum < *best_sum))) {
        *best = list;
        *best_sum = sum;
    }
    if (points == 1 || list.count == GENERAL_STAGES || list.count == best->count)
        return;
    for (list.count++; *radix; radix++) {
        list.radices[list.count - 1] = *radix;
        if (points % *radix == 0)
            extend(list, sum + *radix, points / *radix, radix, best, best_sum);
    }
}

bool choose_radices(const int *radices, int points, radix_list *chosen) {
    int sum = 0;
    chosen->count = GENERAL_STAGES + 1;
    extend((radix_list){0}, 0, points, radices, chosen, &sum);
    return chosen->count <= GENERAL_STAGES;
}

static bool fits_one_pass(const int *radices, int64_t length, int most) {
    radix_list chosen;
    return length <= most && choose_radices(radices, (int)length, &chosen);
}

/* The first pass is the longest, and as short as the others then allow. */
static bool split_into(const int *radices, int64_t length, int count, int most, int *points) {
    if (count == 1) {
        points[0] = (int)least(length, most);
        return length > 1 && fits_one_pass(radices, length, most);
    }
    for (int first = (int)ceil(elementary_pow((double)length, 1.0 / count) - 1e-6); first <= most;
         first++) {
        points[0] = first;
        if (length % first == 0 && fits_one_pass(radices, first, most) &&
            split_into(radices, length / first, count - 1, first, points + 1))
            return true;
    }
    return false;
}

int split_length(const int *radices, int64_t length, int most, int points[MOST_PASSES]) {
    for (int count = 2; count <= MOST_PASSES; count++) {
        if (split_into(radices, length, count, most, points))
            return count;
    }
    return 0;
}

int64_t padded_length(int64_t least_length) {
    static const int odd_parts[] = {1, 3, 5, 7, 9, 15};
    int64_t best = INT64_MAX;
    for (size_t i = 0; i < COUNT_OF(odd_parts); i++) {
        int64_t length = odd_parts[i];
        while (length < least_length)
            length *= 2;
        best = least(best, length);
    }
    /* The last of those below 2^31 leaves a sixteenth of the range, which any odd part may fill. */
    for (int64_t length = round_up(least_length, 256); best > INT32_MAX && length <= INT32_MAX;
         length += 256) {
        if (!has_large_prime(length))
            best = length;
    }
    return best > INT32_MAX ? 0 : best;
}
