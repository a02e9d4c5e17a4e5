/* A problem's sides as arrays, for callers that have no plan. */
#include "format/problem/problem.h"
#include "format/support/sized.h"

_Static_assert(FFTGEN_MOST_DIMS == PROBLEM_DIMS + 1, "8 axes still have a batch of 1");

/* Fills in the extents, strides and span only if the problem `is_bound`. */
static void describe(const problem *self, fftgen_side which, bool is_bound, fftgen_layout *layout) {
    const problem_side *side = which == FFTGEN_INPUT ? &self->in : &self->out;
    bool has_own_dim = self->frames.hop > 0 || self->sum != SUM_NONE;
    *layout = (fftgen_layout){.size = sizeof *layout,
                              .type = scalar_name(side->type),
                              .is_complex = side->is_complex,
                              .planes = problem_planes(self, side),
                              .element_bytes = problem_element_bytes(self, side),
                              .batch_dims = self->batch_rank - has_own_dim};
    for (int dim = 0; dim < self->batch_rank + self->rank; dim++) {
        if (dim == layout->batch_dims && problem_lacks_last_batch(self, side))
            continue;
        int at = layout->dims++;
        if (is_bound) {
            layout->shape[at] = problem_extent(self, side, dim);
            layout->strides[at] = problem_stride(self, side, dim);
        }
        if (dim >= self->batch_rank) {
            layout->block_size[at] = side->blocks[dim - self->batch_rank].size;
            layout->block_stride[at] = side->blocks[dim - self->batch_rank].stride;
        }
    }
    if (is_bound)
        problem_span(self, side, &layout->first, &layout->end);
}

fftgen_status fftgen_problem_storage(const char *problem_text, fftgen_side side,
                                     fftgen_layout *layout) {
    problem parsed;
    TRY(problem_parse(problem_text, &parsed));
    fftgen_layout own;
    describe(&parsed, side, false, &own);
    return sized_copy(layout, &own, SIZED_LAYOUT);
}

fftgen_status fftgen_problem_layout(const char *problem_text, const fftgen_launch *launch,
                                    fftgen_side side, fftgen_layout *layout) {
    fftgen_launch asked = FFTGEN_LAUNCH_INIT;
    if (launch)
        TRY(sized_copy(&asked, launch, SIZED_LAUNCH));
    problem parsed;
    problem bound;
    TRY(problem_parse(problem_text, &parsed));
    TRY(problem_bind(&parsed, asked.batch, asked.extras, asked.extra_count, &bound));
    fftgen_layout own;
    describe(&bound, side, true, &own);
    return sized_copy(layout, &own, SIZED_LAYOUT);
}
