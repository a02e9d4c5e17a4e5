/* Enumerates factorings, and keeps those of least effort. */
#include "gen/planner/factorings.h"

#include "format/support/numbers.h"
#include "gen/support/primes.h"

#include <math.h>
#include <string.h>

/* An exchange and a twiddle, in instructions for each point. */
#define STAGE_EFFORT 11.0
#define INNER_FACTORINGS 8
#define INNER_LENGTHS 4

/* The least points that any method takes for a prime that is too large for a butterfly. */
static int64_t least_for_prime(int64_t p) {
    int64_t fewest = INT64_MAX;
    for (int i = 0; methods[i] && fewest > p; i++) {
        int64_t inner = 0;
        if (methods[i]->inner_lengths && methods[i]->inner_lengths(p, false, 0, 1, &inner))
            fewest = least(fewest, inner);
    }
    return greatest(fewest, p);
}

int64_t least_points(int64_t length, bool is_real) {
    if (is_real && length % 2 == 0)
        return least_points(length / 2, false) + 1;
    int64_t most = length;
    for (int64_t rest = length, p; (p = largest_prime_factor(rest)) > LARGEST_RADIX; rest /= p)
        most = greatest(most, length / p * least_for_prime(p));
    return most;
}

static void keep(factoring_list *list, const factoring *new) {
    int place = list->count;
    while (place > 0 && list->items[place - 1].effort > new->effort)
        place--;
    if (place == MOST_FACTORINGS)
        return;
    list->count += list->count < MOST_FACTORINGS;
    memmove(&list->items[place + 1], &list->items[place],
            (size_t)(list->count - 1 - place) * sizeof(factoring));
    list->items[place] = *new;
}

/* Threads are idle in stages of unequal radix, and a wide one leaves room for fewer threads. */
static double plain_effort(const factoring *self, int widest) {
    double effort = 0;
    int largest = 1;
    for (int i = 0; i < self->count; i++)
        largest = self->factors[i].length > largest ? self->factors[i].length : largest;
    for (int i = 0; i < self->count; i++) {
        int radix = self->factors[i].length;
        double ratio = (double)largest / radix;
        double idle = fmin(ceil(ratio) / ratio, ratio / floor(ratio));
        effort += (butterfly_operations(radix) / radix + STAGE_EFFORT) * (1 + (idle - 1) / 2);
        effort += i > 0 && radix > self->factors[i - 1].length ? 0.7 : 0;
    }
    return effort + 16.0 * largest / widest + (2 * largest > widest ? 6 : 0);
}

static void extend(factoring *self, int64_t rest, int stages, int widest, factoring_list *list) {
    if (rest == 1 || stages == 0) {
        self->effort = plain_effort(self, widest);
        if (rest == 1)
            keep(list, self);
        return;
    }
    /* Long lists are tried in falling order only. */
    int top = self->count > 0 && self->count + stages > 4 ? self->factors[self->count - 1].length
                                                          : LARGEST_RADIX;
    double later_stages = 1; /* the most points that they can take */
    for (int i = 1; i < stages; i++)
        later_stages *= LARGEST_RADIX;
    for (int radix = top; radix >= 2 && later_stages * radix >= (double)rest; radix--) {
        if (rest % radix || (radix > widest && !is_prime(radix)))
            continue;
        self->factors[self->count++] = (factor){.length = radix};
        extend(self, rest / radix, stages - 1, widest, list);
        self->count--;
    }
}

/* Factorings of butterflies alone, in the fewest stages and in up to two more. */
static void plain_factorings(int64_t length, int widest, factoring_list *list) {
    factoring empty = {0};
    list->count = 0;
    int stages = 0;
    while (list->count == 0 && stages < FACTORING_FACTORS / 2)
        extend(&empty, length, stages++, widest, list);
    list->count = 0;
    extend(&empty, length, stages + (stages < 4), widest, list);
}

static bool append(factoring *self, const factoring *other) {
    if (self->count + other->count > FACTORING_FACTORS)
        return false;
    memcpy(self->factors + self->count, other->factors, (size_t)other->count * sizeof(factor));
    self->count += other->count;
    return true;
}

static bool wrap(int method_index, int64_t length, const factoring *inner, factoring *self) {
    *self = (factoring){.count = 1};
    self->factors[0] = (factor){(int32_t)length, (uint8_t)method_index, 0, (uint8_t)inner->count};
    return append(self, inner);
}

static void add_convolutions(int method_index, int64_t length, int64_t padded, int widest,
                             factoring_list *list) {
    factoring_list inner;
    plain_factorings(padded, widest, &inner);
    for (int i = 0; i < inner.count && i < INNER_FACTORINGS; i++) {
        factoring each;
        if (!wrap(method_index, length, &inner.items[i], &each))
            continue;
        each.effort = (2 * inner.items[i].effort - STAGE_EFFORT) * (double)padded / (double)length;
        each.effort += methods[method_index]->extra_exchanges * STAGE_EFFORT;
        keep(list, &each);
    }
}

/* The whole length as one factor, by each method that can compute it. */
static void add_methods(int64_t length, factoring_limits limits, factoring_list *list) {
    for (int index = 0; methods[index]; index++) {
        if (!methods[index]->inner_lengths)
            continue;
        int64_t padded[INNER_LENGTHS];
        int count = methods[index]->inner_lengths(length, length == limits.half_spectrum,
                                                  limits.capacity, INNER_LENGTHS, padded);
        for (int i = 0; i < count; i++)
            add_convolutions(index, length, padded[i], limits.widest, list);
    }
}

/* The prime goes first, where it needs no twiddle, unless the first factor is to be real. */
static void add_with_prime(int64_t length, int64_t p, bool is_real, factoring_limits limits,
                           factoring_list *list) {
    factoring_list heads = {0};
    factoring_list tails;
    factoring_limits for_prime = limits;
    for_prime.capacity /= length / p;
    add_methods(p, for_prime, &heads);
    factorings_for(length / p, is_real, limits, &tails);
    for (int head = 0; head < heads.count; head++) {
        for (int tail = 0; tail < tails.count && tail < 3; tail++) {
            factoring each = is_real ? tails.items[tail] : heads.items[head];
            each.effort = heads.items[head].effort + tails.items[tail].effort;
            if (append(&each, is_real ? &heads.items[head] : &tails.items[tail]))
                keep(list, &each);
        }
    }
}

static void add_halved(int64_t length, factoring_limits limits, factoring_list *list) {
    factoring_list inner;
    factorings_for(length / 2, false, limits, &inner);
    for (int i = 0; i < inner.count; i++) {
        factoring each;
        bool fits = wrap(METHOD_REAL, length, &inner.items[i], &each);
        each.effort = (inner.items[i].effort + STAGE_EFFORT + 6) / 2;
        if (fits)
            keep(list, &each);
    }
}

void factorings_for(int64_t length, bool is_real, factoring_limits limits, factoring_list *list) {
    int64_t p = largest_prime_factor(length);
    bool halves = is_real && length % 2 == 0 && length > 2;
    factoring_list direct = {0};
    if (p <= LARGEST_RADIX)
        plain_factorings(length, limits.widest, &direct);
    if (p > LARGEST_EASY_PRIME && !halves)
        add_with_prime(length, p, is_real, limits, &direct);
    if (p > LARGEST_EASY_PRIME && p < length && !halves)
        add_methods(length, limits, &direct);
    list->count = 0;
    for (int i = 0; i < direct.count && (!halves || i < MOST_FACTORINGS / 4); i++) {
        factoring *each = &direct.items[i];
        /* A real first factor leaves a little over half of the work. */
        if (is_real && each->count > 0 && each->factors[0].length < length)
            each->effort *= (floor(each->factors[0].length / 2.0) + 1) / each->factors[0].length;
        else if (is_real && each->count == 1)
            each->effort /= 2;
        keep(list, each);
    }
    if (halves)
        add_halved(length, limits, list);
}
