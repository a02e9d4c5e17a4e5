/* The part of a general plan's route that transforms one axis. */
#ifndef FFTGEN_GEN_GENERAL_AXIS_H
#define FFTGEN_GEN_GENERAL_AXIS_H

#include "gen/general/route.h"

/* One end of the transform along an axis. */
typedef struct {
    strided_array array;
    treatment how;
} axis_end;

typedef struct {
    route_shape shape; /* its extent along `dim` does not count */
    int dim;
    int64_t length;
    bool is_real; /* one end holds reals, and the other the half spectrum */
    axis_end from;
    axis_end to; /* if it shares memory with `from`, each line must lie where it did */
    double norm;
    bool scales;
} axis_transform;

/* real.c: any transform, which it halves if it is real and its length is even. */
fftgen_status route_axis(route *self, axis_transform transform);

/* axis.c: a transform as one of complex points, and the pieces of that which real.c uses. */
fftgen_status route_complex(route *self, const axis_transform *transform);
bool axis_fits_one_pass(const route *self, const axis_transform *transform, int64_t points);
/* An end with whole complex lines. */
axis_end axis_whole_end(const strided_array *array, int64_t length);
/* An array like the transform's input, with whole complex lines of `length`. Set-up launches have
 * no workspace, so theirs is a table. */
fftgen_status axis_borrow_lines(route *self, const axis_transform *transform, int64_t length,
                                axis_end *borrowed);
/* Gives a pass the dimensions other than the axis. */
void axis_add_other_dims(const axis_transform *transform, const axis_end *from, const axis_end *to,
                         pass_step *pass);

#endif
