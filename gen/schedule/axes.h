/* Whatever a problem's kind, each of its axes takes one Fourier transform, and a schedule factors
 * those. This module says which transform that is, and which of its points hold data. None of it
 * depends on the schedule. */
#ifndef FFTGEN_GEN_SCHEDULE_AXES_H
#define FFTGEN_GEN_SCHEDULE_AXES_H

#include "format/problem/problem.h"

/* Whether an axis's transform is complex, real to complex, or complex to real. A convolution has
 * the form of its forward transform. */
typedef enum { FORM_COMPLEX, FORM_TO_SPECTRUM, FORM_FROM_SPECTRUM } axis_form;

/* What an axis holds between two stages: its input, its output, a convolution's spectrum (the
 * middle), or a partial result, if only some of its stages have run. */
typedef enum { SIDE_INPUT, SIDE_OUTPUT, SIDE_MIDDLE, SIDE_UNDER_WAY } axis_side;

/* The indices that hold data: `head` of them from `start` on, and the last `tail` of `length`.
 * Indices first move up by `shift`, going round the end. */
typedef struct {
    int64_t start;
    int64_t head;
    int64_t tail;
    int64_t length;
    int64_t shift;
} axis_window;

typedef struct {
    axis_form form;
    int64_t length;         /* of its Fourier transform */
    bool is_idle;           /* it has no stages, since its length is 1 and another axis has some */
    axis_window stored[2];  /* of the problem's input and output */
    axis_window windows[3]; /* by side: the same, or in a convolution those of one period */
    /* Overlap-save cuts a convolution's output into segments of `hop` points, each from one period.
     * Every other axis has one segment. */
    int64_t hop;
    int64_t segments;
} axis_spec;

typedef struct {
    const problem *task;
    axis_spec axis[PROBLEM_DIMS];
    double segments; /* of all the axes together */
    bool may_write_input;
} problem_axes;

/* `shifts` are those of the load and the store functions, by axis. The result borrows `task`. */
void axes_of(const problem *task, int64_t shifts[2][PROBLEM_DIMS], problem_axes *self);

bool window_is_whole(axis_window window);
/* Whether every index is stored, and in its own place. */
bool window_is_plain(axis_window window);

/* Whether the problem's real axis must come before, or after, all of its complex ones. */
bool real_axis_leads(const problem *task);
bool real_axis_trails(const problem *task);
/* Whether a factor of this length is the whole real axis of r2c or c2r. */
bool is_half_spectrum(const problem_axes *self, int axis, int64_t length);
/* The kind that computes an axis. It is the axis's own, but in the inverse of type 2 or 3. */
problem_kind computed_kind(const problem *task, int axis);

#endif
