/* From a problem's strides to an array's. */
#include "cli/layout.h"

#include <stdlib.h>

int layout_batch_rank(const problem *self) {
    return self->batch_rank - (self->frames.hop > 0);
}

array layout_of(const problem *self, const problem_side *side) {
    array layout = {.type = number_type_of(side->type, side->is_complex)};
    for (int dim = 0; dim < self->batch_rank + self->rank; dim++) {
        if (side == &self->in && self->frames.hop > 0 && dim == self->batch_rank - 1)
            continue;
        layout.shape[layout.rank] = problem_extent(self, side, dim);
        layout.stride[layout.rank++] =
            problem_stride(self, side, dim) * problem_element_bytes(self, side);
    }
    int64_t first = 0;
    int64_t end = 0;
    problem_span(self, side, &first, &end);
    layout.imaginary = self->planar ? end - first : layout.type.bytes;
    return layout;
}

fftgen_status layout_allocate(const problem *self, const problem_side *side, void **memory,
                              array *layout) {
    int64_t first = 0;
    int64_t end = 0;
    problem_span(self, side, &first, &end);
    *memory = calloc((size_t)problem_planes(self, side), (size_t)(end - first) + 1);
    if (!*memory)
        return error_no_memory();
    *layout = layout_of(self, side);
    layout->data = (unsigned char *)*memory - first;
    return FFTGEN_OK;
}
