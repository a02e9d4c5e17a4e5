/* A real line of even length is transformed as half as many pairs. templates/general/folded.lua has
 * the formulas between their spectrum and its own. */
#include "gen/general/axis.h"

#include "format/support/numbers.h"

#define FOLDED_AT_ONCE 512 /* values of k in one line of a pass that only folds */

/* Where a line's reals are neighbours, and every line starts at an even one, kernels can move them
 * as complex points. The launch's buffer must then be aligned for those. */
static void view_as_pairs(route *self, const axis_transform *transform, axis_end *reals) {
    bool can = self->wants_aligned && reals->how.first == 0 &&
               reals->how.stored == reals->how.length && reals->array.strides[transform->dim] == 1;
    strided_array pairs = reals->array;
    for (int dim = 0; dim < transform->shape.count; dim++) {
        if (dim == transform->dim)
            continue;
        can =
            can && (pairs.strides[dim] % 2 == 0 || (dim > 0 && transform->shape.extents[dim] == 1));
        pairs.strides[dim] /= 2;
    }
    if (!can)
        return;
    bool conjugates = reals->how.conjugates;
    pairs.is_real = false;
    *reals = axis_whole_end(&pairs, reals->how.length / 2);
    reals->how.conjugates = conjugates;
    self->needs_aligned[pairs.where.kind == MEMORY_OUT] = true;
}

static fftgen_status add_fold(route *self, const axis_transform *halved, const axis_end *from,
                              const axis_end *to, bool is_last) {
    int points = (int)least(least(FOLDED_AT_ONCE, self->tile_points), halved->length / 2 + 1);
    pass_step pass = {.points = points,
                      .half = halved->length,
                      .earlier = 1,
                      .norm = is_last ? halved->norm : 1,
                      .scales = is_last && halved->scales};
    line_dim stretches = {.extent = divide_up(halved->length / 2 + 1, points), .is_position = true};
    /* A dimension of one is dropped, and the kernel's position then means nothing. */
    int64_t weight = stretches.extent > 1 ? points : 0;
    for (int side = 0; side < 2; side++) {
        const axis_end *end = side ? to : from;
        int64_t stride = end->array.strides[halved->dim];
        pass.sides[side] = (pass_side){end->array.where, end->how, stride, weight, 1, false};
        stretches.strides[side] = stride * points;
    }
    axis_add_other_dims(halved, from, to, &pass);
    pass.dims[pass.dim_count++] = stretches;
    return route_add(self, (route_step){.role = GENERAL_PASS, .pass = pass});
}

/* The pairs' spectrum lies in the output if that has room, and is folded there. */
static fftgen_status transform_then_fold(route *self, const axis_transform *halved) {
    axis_transform pairs = *halved;
    pairs.to = axis_whole_end(&halved->to.array, halved->length);
    pairs.norm = 1;
    pairs.scales = false;
    if (halved->to.how.stored < halved->length ||
        route_shares_memory(self, halved->from.array.where, halved->to.array.where))
        TRY(axis_borrow_lines(self, halved, halved->length, &pairs.to));
    TRY(route_complex(self, &pairs));
    return add_fold(self, halved, &pairs.to, &halved->to, true);
}

static fftgen_status fold_then_transform(route *self, const axis_transform *halved) {
    axis_transform pairs = *halved;
    axis_end spectrum = halved->from;
    spectrum.how.conjugates = true;
    TRY(axis_borrow_lines(self, halved, halved->length, &pairs.from));
    TRY(add_fold(self, halved, &spectrum, &pairs.from, false));
    return route_complex(self, &pairs);
}

fftgen_status route_axis(route *self, axis_transform transform) {
    bool ends_real = transform.from.how.is_mirrored;
    axis_end *reals = ends_real ? &transform.to : &transform.from;
    axis_end *spectrum = ends_real ? &transform.from : &transform.to;
    if (!transform.is_real || transform.length % 2 || spectrum->how.is_real || spectrum->how.first)
        return route_complex(self, &transform);
    transform.length /= 2;
    transform.norm *= ends_real ? 1 : 0.5;
    bool is_one_pass = axis_fits_one_pass(self, &transform, transform.length);
    reals->how.has_pairs = true;
    view_as_pairs(self, &transform, reals);
    if (is_one_pass) {
        spectrum->how.is_folded = true;
        return route_complex(self, &transform);
    }
    int64_t in_use = self->workspace_in_use;
    TRY(ends_real ? fold_then_transform(self, &transform) : transform_then_fold(self, &transform));
    self->workspace_in_use = in_use;
    return FFTGEN_OK;
}
