/* The two tables that the host computes for a general plan: complex constants, and places in tiles.
 * Each call adds a piece, unless the table has it already, and returns where that starts. */
#ifndef FFTGEN_GEN_GENERAL_TABLES_H
#define FFTGEN_GEN_GENERAL_TABLES_H

#include "gen/general/tiling.h"

#define REMEMBERED_PIECES 128

typedef struct {
    int kind;
    int64_t numbers[2];
    int64_t start;
} table_piece;

/* Start from {precision}. If memory runs out, the texts have `failed`. */
typedef struct {
    scalar_type precision;
    text roots;
    text places;
    table_piece pieces[REMEMBERED_PIECES];
    int piece_count;
} general_tables;

void tables_free(general_tables *self);

int64_t tables_add_real(general_tables *self, double value);
/* The twiddles of a stage whose earlier digits make `span` frequencies: a row for each power. */
int64_t tables_add_twiddles(general_tables *self, int radix, int span);
/* Those between a real line of `points` pairs and its spectrum. */
int64_t tables_add_fold_roots(general_tables *self, int points);
/* Every root of n, as the product of one from each of two pieces. `low_count` is a power of two. */
void tables_add_all_roots(general_tables *self, int64_t n, int64_t *low_count, int64_t *low,
                          int64_t *high);
/* The place of each frequency that the pass looks up. */
int64_t tables_add_places(general_tables *self, const tiling *tiles, const pass_step *pass);

#endif
