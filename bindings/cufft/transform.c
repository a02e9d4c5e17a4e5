/* Element [x][y][z] of item b lies at b * distance + ((x * embedding[1] + y) * embedding[2] + z) *
 * stride. With no embeddings the arrays are dense, and strides and distances are ignored. */
#include "bindings/cufft/transform.h"

#include "bindings/cufft/report.h"
#include "format/support/error.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

#define NO_TYPE (-1)

typedef struct {
    const char *name;
    int real;
    int complex;
    size_t complex_bytes;
} precision;

static const precision precisions[] = {
    {"f32", CUFFT_REAL_F32, CUFFT_COMPLEX_F32, 8},
    {"f64", CUFFT_REAL_F64, CUFFT_COMPLEX_F64, 16},
    {"f16", CUFFT_REAL_F16, CUFFT_COMPLEX_F16, 4},
    {"bf16", CUFFT_REAL_BF16, CUFFT_COMPLEX_BF16, 4},
};

typedef struct {
    int type;
    int in;
    int out;
    int computed;
} element_types;

static element_types elements_of(int type) {
    static const element_types known[] = {
        {CUFFT_C2C, CUFFT_COMPLEX_F32, CUFFT_COMPLEX_F32, CUFFT_COMPLEX_F32},
        {CUFFT_R2C, CUFFT_REAL_F32, CUFFT_COMPLEX_F32, CUFFT_COMPLEX_F32},
        {CUFFT_C2R, CUFFT_COMPLEX_F32, CUFFT_REAL_F32, CUFFT_COMPLEX_F32},
        {CUFFT_Z2Z, CUFFT_COMPLEX_F64, CUFFT_COMPLEX_F64, CUFFT_COMPLEX_F64},
        {CUFFT_D2Z, CUFFT_REAL_F64, CUFFT_COMPLEX_F64, CUFFT_COMPLEX_F64},
        {CUFFT_Z2D, CUFFT_COMPLEX_F64, CUFFT_REAL_F64, CUFFT_COMPLEX_F64},
    };
    for (size_t i = 0; i < COUNT_OF(known); i++) {
        if (known[i].type == type)
            return known[i];
    }
    return (element_types){type, NO_TYPE, NO_TYPE, NO_TYPE};
}

/* Taking the arguments */

static transform_extents copy_extents(const long long *given, int rank) {
    transform_extents copy = {.is_given = given != NULL};
    for (int axis = 0; given && rank <= TRANSFORM_MOST_RANK && axis < rank; axis++)
        copy.at[axis] = given[axis];
    return copy;
}

transform transform_xt(CUFFT_XT, int computed_type) {
    return (transform){
        .form = FORM_XT,
        .rank = rank,
        .lengths = copy_extents(lengths, rank),
        .in = {in_type, copy_extents(in_embedding, rank), in_stride, in_distance},
        .out = {out_type, copy_extents(out_embedding, rank), out_stride, out_distance},
        .computed_type = computed_type,
        .batch = batch};
}

transform transform_many_64(CUFFT_MANY(long long)) {
    element_types elements = elements_of(type);
    transform self = transform_xt(rank, lengths, in_embedding, in_stride, in_distance, elements.in,
                                  out_embedding, out_stride, out_distance, elements.out, batch,
                                  elements.computed);
    self.form = FORM_MANY_64;
    self.type = type;
    return self;
}

static const long long *widen(const int *given, int rank, long long wide[TRANSFORM_MOST_RANK]) {
    for (int axis = 0; given && rank <= TRANSFORM_MOST_RANK && axis < rank; axis++)
        wide[axis] = given[axis];
    return given ? wide : NULL;
}

transform transform_many(CUFFT_MANY(int)) {
    long long wide[3][TRANSFORM_MOST_RANK];
    transform self = transform_many_64(
        rank, widen(lengths, rank, wide[0]), widen(in_embedding, rank, wide[1]), in_stride,
        in_distance, widen(out_embedding, rank, wide[2]), out_stride, out_distance, type, batch);
    self.form = FORM_MANY;
    return self;
}

static transform dense(transform_form form, int rank, const int *lengths, int type, int batch) {
    transform self = transform_many(rank, lengths, NULL, 1, 0, NULL, 1, 0, type, batch);
    self.form = form;
    return self;
}

transform transform_1d(CUFFT_1D) {
    return dense(FORM_1D, 1, &length, type, batch);
}

transform transform_2d(CUFFT_2D) {
    return dense(FORM_2D, 2, (int[]){rows, columns}, type, 1);
}

transform transform_3d(CUFFT_3D) {
    return dense(FORM_3D, 3, (int[]){planes, rows, columns}, type, 1);
}

/* What they say */

/* The type that it is computed in may be named as real or as complex. NULL if it is neither. */
static const precision *precision_of(const transform *self) {
    for (const precision *each = precisions; each < precisions + COUNT_OF(precisions); each++) {
        if (each->complex == self->computed_type || each->real == self->computed_type)
            return each;
    }
    return NULL;
}

static bool is_complex(const transform *self, const transform_side *side) {
    return side->type == precision_of(self)->complex;
}

bool transform_is_real(const transform *self) {
    return self->in.type != self->out.type;
}

bool transform_runs(const transform *self, int direction) {
    if (direction == CUFFT_FORWARD)
        return is_complex(self, &self->out);
    return direction == CUFFT_INVERSE && is_complex(self, &self->in);
}

size_t transform_alignment(const transform *self) {
    return precision_of(self)->complex_bytes;
}

/* Checking them */

static cufft_result check_types(const transform *self) {
    const precision *own = precision_of(self);
    bool is_known = own && (is_complex(self, &self->in) || self->in.type == own->real) &&
                    (is_complex(self, &self->out) || self->out.type == own->real);
    if (!is_known || !(is_complex(self, &self->in) || is_complex(self, &self->out)))
        return decline(CUFFT_INVALID_TYPE, "the types are not those of a transform");
    return CUFFT_SUCCESS;
}

static cufft_result check_lengths(const transform *self) {
    if (self->rank < 1 || self->rank > TRANSFORM_MOST_RANK)
        return decline(CUFFT_INVALID_VALUE, "the rank is %d", self->rank);
    if (!self->lengths.is_given)
        return decline(CUFFT_INVALID_VALUE, "the lengths are NULL");
    for (int axis = 0; axis < self->rank; axis++) {
        if (self->lengths.at[axis] < 1)
            return decline(CUFFT_INVALID_SIZE, "a length is %lld", self->lengths.at[axis]);
    }
    if (self->batch < 1)
        return decline(CUFFT_INVALID_SIZE, "the batch count is %lld", self->batch);
    return CUFFT_SUCCESS;
}

static cufft_result check_side(const transform *self, const transform_side *side) {
    if (side->stride < 1 || side->distance < 1)
        return decline(CUFFT_INVALID_VALUE, "a stride is %lld, and its distance %lld", side->stride,
                       side->distance);
    for (int axis = 1; axis < self->rank; axis++) {
        if (side->embedding.at[axis] < 0)
            return decline(CUFFT_INVALID_SIZE, "an embedding has an extent of %lld",
                           side->embedding.at[axis]);
    }
    return CUFFT_SUCCESS;
}

static cufft_result check_16_bits(const transform *self) {
    for (int axis = 0; axis < self->rank; axis++) {
        if (self->lengths.at[axis] & (self->lengths.at[axis] - 1))
            return decline(CUFFT_NOT_SUPPORTED, "in 16 bits, lengths must be powers of two");
    }
    return CUFFT_SUCCESS;
}

cufft_result transform_check(const transform *self) {
    CUFFT_TRY(check_types(self));
    CUFFT_TRY(check_lengths(self));
    if (self->in.embedding.is_given != self->out.embedding.is_given)
        return decline(CUFFT_INVALID_VALUE, "only one side has an embedding");
    if (self->in.embedding.is_given) {
        CUFFT_TRY(check_side(self, &self->in));
        CUFFT_TRY(check_side(self, &self->out));
    }
    return transform_alignment(self) == 4 ? check_16_bits(self) : CUFFT_SUCCESS;
}

/* Writing the problem */

/* A product that overflows becomes a stride that no problem may have. */
static long long times(long long one, long long other) {
    long long product = 0;
    return __builtin_mul_overflow(one, other, &product) ? LLONG_MAX : product;
}

/* The extent of an axis in a dense array. In place, a real row is as long as a complex one. */
static long long dense_extent(const transform *self, const transform_side *side, int axis,
                              int way) {
    long long length = self->lengths.at[axis];
    if (axis < self->rank - 1 || !transform_is_real(self))
        return length;
    if (is_complex(self, side))
        return length / 2 + 1;
    return way & RUNS_IN_PLACE ? times(2, length / 2 + 1) : length;
}

/* The batch's stride and then those of the axes, for a side that has an embedding. */
static void find_strides(const transform *self, const transform_side *side, int way,
                         long long strides[1 + TRANSFORM_MOST_RANK]) {
    strides[self->rank] = side->stride;
    for (int axis = self->rank - 1; axis > 0; axis--)
        strides[axis] = times(strides[axis + 1], side->embedding.at[axis]);
    /* The distance of a single item means nothing, and must not make it another problem. */
    strides[0] =
        self->batch > 1 ? side->distance : times(strides[1], dense_extent(self, side, 0, way));
}

/* Where the items interleave, the strides depend on the count anyway. */
static long long planned_batch(const transform *self) {
    if (self->out.embedding.is_given && self->out.distance < self->out.stride)
        return self->batch;
    long long count = 1;
    while (count <= self->batch / 2)
        count *= 2;
    return count;
}

static void append(char problem[TRANSFORM_TEXT_BYTES], const char *words) {
    size_t length = strlen(problem);
    snprintf(problem + length, TRANSFORM_TEXT_BYTES - length, "%s", words);
}

static void append_list(char problem[TRANSFORM_TEXT_BYTES], const char *start,
                        const char *separator, const long long *numbers, int count) {
    for (int i = 0; i < count; i++) {
        char digits[24];
        snprintf(digits, sizeof digits, "%lld", numbers[i]);
        append(problem, i == 0 ? start : separator);
        append(problem, digits);
    }
}

static const char *kind_of(const transform *self) {
    if (!transform_is_real(self))
        return "c2c";
    return is_complex(self, &self->in) ? "c2r" : "r2c";
}

void transform_print(const transform *self, int way, char problem[TRANSFORM_TEXT_BYTES]) {
    long long batch = planned_batch(self);
    snprintf(problem, TRANSFORM_TEXT_BYTES, "%s %s", kind_of(self), precision_of(self)->name);
    append_list(problem, " ", "x", self->lengths.at, self->rank);
    append_list(problem, " batch=", "", &batch, 1);
    if (way & RUNS_INVERSE)
        append(problem, " inverse");
    if (way & RUNS_IN_PLACE)
        append(problem, " in-place");
    else if (self->rank > 1 && transform_is_real(self) && is_complex(self, &self->in))
        append(problem, " overwrite"); /* as NVIDIA's manual allows for any C2R */
    if (!self->in.embedding.is_given)
        return;
    long long strides[1 + TRANSFORM_MOST_RANK];
    find_strides(self, &self->in, way, strides);
    append_list(problem, " in-strides=", ",", strides, 1 + self->rank);
    find_strides(self, &self->out, way, strides);
    append_list(problem, " out-strides=", ",", strides, 1 + self->rank);
}
