/* real(): an even real length, by a complex transform of half as many points and a stage that pairs
 * each frequency with its mirror. */
#include "gen/schedule/method.h"

/* Which factor may be real() depends on the problem, so rules.c checks that. */
static fftgen_status check(const schedule *plan, int index, bool has_half_spectrum) {
    (void)has_half_spectrum;
    (void)plan;
    (void)index;
    return FFTGEN_OK;
}

static int count(int inner) {
    return inner + 1;
}

static void write_stages(stage_writer *writer, int index, int64_t others) {
    (void)others; /* it is always a top factor */
    int64_t half = writer->plan->factors[index].length / 2;
    stage_spec pairing = {.leaf = index, .radix = 2, .points_during = (half + 1) / 2 * 2};
    pairing.points_after = writer->from_spectrum ? half : half + 1;
    if (writer->from_spectrum)
        *writer->next++ = pairing;
    write_siblings(writer, index + 1, factor_end(writer->plan, index), 1);
    if (writer->from_spectrum)
        writer->next[-1].points_after = 2 * half;
    else
        *writer->next++ = pairing;
}

const method real_method = {.name = "real",
                            .check = check,
                            .count_stages = count,
                            .write_stages = write_stages,
                            .ends_as_it_starts = true};
