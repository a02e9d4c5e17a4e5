/* What the parser, the printer and the validator of problems share. */
#ifndef FFTGEN_FORMAT_PROBLEM_PRIVATE_H
#define FFTGEN_FORMAT_PROBLEM_PRIVATE_H

#include "format/problem/problem.h"
#include "format/support/numbers.h"

/* No number, product or span in bytes may reach this, so that two of them can still be added. */
#define PROBLEM_HUGE (INT64_C(1) << 62)

/* In the order of their enumerations; each ends with NULL. */
extern const char *const problem_kind_names[];
extern const char *const problem_norm_names[];
extern const char *const problem_type_names[];
extern const char *const problem_mode_names[];
extern const char *const problem_padding_names[];
extern const char *const problem_sum_names[];
extern const char *const problem_precision_names[];

/* Arithmetic on numbers from 0 to PROBLEM_HUGE that stops at PROBLEM_HUGE. */
static inline int64_t capped_product(int64_t a, int64_t b) {
    int64_t product = 0;
    return __builtin_mul_overflow(a, b, &product) || product > PROBLEM_HUGE ? PROBLEM_HUGE
                                                                            : product;
}

static inline int64_t capped_sum(int64_t a, int64_t b) {
    return a > PROBLEM_HUGE - b ? PROBLEM_HUGE : a + b;
}

/* A `dim` counts the batch dimensions, then the axes. */
static inline int problem_dims(const problem *self) {
    return self->batch_rank + self->rank;
}

/* The `dim` that a stride list starts with. */
static inline int problem_first_listed(const problem *self) {
    return self->has_batch ? 0 : 1;
}

/* Whether this is a batch dimension that the side lacks, and so has no stride for. */
static inline bool problem_is_unlisted(const problem *self, const problem_side *side, int dim) {
    return dim == self->batch_rank - 1 && problem_lacks_last_batch(self, side);
}

/* The launch argument that a `?` batch extent is. */
void problem_batch_name(int dim, char name[PROBLEM_NAME_BYTES]);
void problem_set_stride(const problem *self, problem_side *side, int dim, int64_t stride);
/* Whether a side's stride list holds a `?`. */
bool problem_has_late_stride(const problem *self, const problem_side *side);

/* Sets one stride of an in-place problem's side from the other side's. Returns false if that is
 * not a whole number of this side's elements. */
bool problem_share_stride(problem *self, problem_side *side, int dim);
/* Fills in every stride that is not listed; on entry `has_strides` says which sides have lists.
 * Returns -1, or the `dim` for which problem_share_stride failed. */
int problem_complete_strides(problem *self);
/* sums.c. The first drops `wrap` if nothing is stored past an axis's end. */
fftgen_status problem_complete_wrap(problem *self);
fftgen_status problem_check_sum(const problem *self);
/* Sets the count of frames from the signal's length, or leaves it late. */
fftgen_status problem_count_frames(problem *self);

/* Checks a convolution's filter against its shape, and chooses the periods if they are 0. */
fftgen_status problem_complete_filter(problem *self);
int64_t problem_default_period(const problem *self, int axis);
int64_t problem_mode_length(const problem *self, int axis);

/* Reads the kind, or the list of them, for a problem that has its shape. NULL gives the default. */
fftgen_status problem_read_kinds(const char *value, problem *self);
void problem_print_kinds(const problem *self, text *out);

/* Checks the value of `load=` or `store=`, and copies it without quotes. */
fftgen_status problem_read_functions(const char *word, const char *value, problem_side *side);
/* Checks the rows of a side's functions against the batch. */
fftgen_status problem_check_rows(const problem *self, const problem_side *side);
/* Whether the kind, `in-real` or a built-in function makes the output real without `out-real`. */
bool problem_implies_real_output(const problem *self);
void problem_print_functions(const problem_side *side, const char *word, bool by_base_name,
                             text *out);

/* Checks all that does not depend on a `?`. */
fftgen_status problem_validate(const problem *self);

#endif
