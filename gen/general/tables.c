/* Roots are products of two others, since a sine and a cosine for each would take most of a
 * general plan's time. */
#include "gen/general/tables.h"

#include "format/support/numbers.h"
#include "gen/ir/roots.h"

#define FINE_ROOTS 32
#define WHOLE_ROOTS 1024
#define LINE_BYTES 128 /* every piece of roots starts a cache line */

enum { PIECE_TWIDDLES, PIECE_FOLD_ROOTS, PIECE_ALL_ROOTS };

void tables_free(general_tables *self) {
    text_free(&self->roots);
    text_free(&self->places);
}

static size_t point_bytes(const general_tables *self) {
    return 2 * (size_t)scalar_bytes(self->precision);
}

/* Returns false, and remembers `*start` for it, if the piece is new. */
static bool recall(general_tables *self, int kind, int64_t one, int64_t other, int64_t *start) {
    for (const table_piece *each = self->pieces; each < self->pieces + self->piece_count; each++) {
        if (each->kind == kind && each->numbers[0] == one && each->numbers[1] == other) {
            *start = each->start;
            return true;
        }
    }
    if (self->piece_count < REMEMBERED_PIECES)
        self->pieces[self->piece_count++] = (table_piece){kind, {one, other}, *start};
    return false;
}

static int64_t next_root(const general_tables *self) {
    return (int64_t)(self->roots.length / point_bytes(self));
}

static int64_t start_line(general_tables *self) {
    static const char zeros[LINE_BYTES] = {0};
    text_append(&self->roots, zeros, (LINE_BYTES - self->roots.length % LINE_BYTES) % LINE_BYTES);
    return next_root(self);
}

int64_t tables_add_real(general_tables *self, double value) {
    int64_t start = next_root(self);
    exact_append(&self->roots, (exact){.re = precise_of(value)}, point_bytes(self));
    return start;
}

static void append_roots(general_tables *self, int64_t n, int64_t step, int64_t count) {
    exact fine[FINE_ROOTS];
    for (int64_t j = 0; j < least(count, FINE_ROOTS); j++)
        fine[j] = root_of_unity(j * step, n);
    for (int64_t first = 0; first < count; first += FINE_ROOTS) {
        exact coarse = root_of_unity(first * step, n);
        for (int64_t j = 0; j < least(count - first, FINE_ROOTS); j++)
            exact_append(&self->roots, exact_product(coarse, fine[j]), point_bytes(self));
    }
}

int64_t tables_add_twiddles(general_tables *self, int radix, int span) {
    int64_t start = start_line(self);
    if (recall(self, PIECE_TWIDDLES, radix, span, &start))
        return start;
    for (int power = 1; power < radix; power++) {
        if (general_holds_power(radix, power))
            append_roots(self, (int64_t)radix * span, power, span);
    }
    return start;
}

int64_t tables_add_fold_roots(general_tables *self, int points) {
    int64_t start = start_line(self);
    if (!recall(self, PIECE_FOLD_ROOTS, points, 0, &start))
        append_roots(self, 2 * (int64_t)points, 1, points / 2 + 1);
    return start;
}

void tables_add_all_roots(general_tables *self, int64_t n, int64_t *low_count, int64_t *low,
                          int64_t *high) {
    /* A short table has every root by itself, which spares each a rounding. */
    for (*low_count = 1; *low_count * (n <= WHOLE_ROOTS ? 1 : *low_count) < n;)
        *low_count *= 2;
    *low = start_line(self);
    if (!recall(self, PIECE_ALL_ROOTS, n, 0, low)) {
        append_roots(self, n, 1, *low_count);
        append_roots(self, n, *low_count, divide_up(n, *low_count));
    }
    *high = *low + *low_count;
}

int64_t tables_add_places(general_tables *self, const tiling *tiles, const pass_step *pass) {
    bool needs_all = tiles->ends[1] != END_DIRECT;
    int64_t start = (int64_t)(self->places.length / sizeof(int32_t));
    int count = needs_all ? pass->points + 1 : tiling_end_items(tiles, pass, 1);
    for (int frequency = 0; frequency < count; frequency++) {
        tile_place place = tiling_place_of(tiles, pass, frequency);
        int32_t whole = place.digit * tiles->first_pitch + place.rest;
        text_append(&self->places, (const char *)&whole, sizeof whole);
    }
    return start;
}
