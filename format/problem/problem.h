/* Problems: their text (docs/problems.md), and the structure that it is parsed into. */
#ifndef FFTGEN_FORMAT_PROBLEM_PROBLEM_H
#define FFTGEN_FORMAT_PROBLEM_PROBLEM_H

#include "format/support/precise.h"
#include "format/support/text.h"

#define PROBLEM_DIMS 8 /* transformed and batch together, as written */
#define PROBLEM_LONGEST (INT64_C(1) << 30)
#define PROBLEM_SIGNAL_BITS 56 /* a signal has at most 2^this samples */
#define PROBLEM_LATE INT64_MIN /* a stride or batch extent written `?` */

#define PROBLEM_FUNCTIONS_BYTES 512
#define PROBLEM_PREFIX_BYTES 24

typedef enum {
    KIND_C2C,
    KIND_R2C,
    KIND_C2R,
    KIND_DCT1,
    KIND_DCT2,
    KIND_DCT3,
    KIND_DCT4,
    KIND_DST1,
    KIND_DST2,
    KIND_DST3,
    KIND_DST4,
    KIND_DHT,
    KIND_CONV,
    KIND_CORR
} problem_kind;
typedef enum { MODE_FULL, MODE_SAME, MODE_VALID, MODE_CAUSAL, MODE_CIRCULAR } problem_mode;
typedef enum { PAD_NONE, PAD_ZEROS, PAD_REFLECT } problem_padding;
typedef enum { SUM_NONE, SUM_BATCH, SUM_ROOT, SUM_OVERLAP, SUM_WINDOW } problem_sum;
typedef enum { NORM_NONE, NORM_BACKWARD, NORM_ORTHO, NORM_FORWARD } problem_norm;
typedef enum {
    TYPE_I8,
    TYPE_U8,
    TYPE_I16,
    TYPE_U16,
    TYPE_I32,
    TYPE_F16,
    TYPE_BF16,
    TYPE_F32,
    TYPE_F64,
    /* A byte holds a complex sample, with the real part in its high half. The templates take those
     * apart, so the IR never meets these types. */
    TYPE_I4,
    TYPE_U4
} scalar_type;

static inline bool scalar_is_packed(scalar_type type) {
    return type == TYPE_I4 || type == TYPE_U4;
}

/* The part of an axis that is stored: `head` indices from `start` on, then the last `tail`. An
 * input's head may pass the end of the axis; what lies beyond is never read, unless it wraps. */
typedef struct {
    int64_t start;
    int64_t head;
    int64_t tail;
} problem_window;

/* An axis that is stored in blocks: its stored index i lies at (i / size) * stride, plus i % size
 * times the axis's own stride. */
typedef struct {
    int64_t size; /* 0 if the axis has no blocks */
    int64_t stride;
} problem_blocks;

/* The input or the output. Every default is filled in. */
typedef struct {
    scalar_type type;
    bool is_complex;
    bool is_half; /* the spectrum of a real transform: n/2 + 1 points along the last axis */
    problem_window window[PROBLEM_DIMS];
    int64_t batch_stride[PROBLEM_DIMS]; /* in stored elements */
    int64_t stride[PROBLEM_DIMS];
    /* False when the strides are the defaults. A default batch stride outside a `?` extent is
     * PROBLEM_LATE too, and will be the next stride inward times that extent. */
    bool has_strides;
    problem_blocks blocks[PROBLEM_DIMS];
    char functions[PROBLEM_FUNCTIONS_BYTES]; /* fused onto it, in order, joined by commas */
} problem_side;

/* The second operand of a convolution or a correlation. */
typedef struct {
    int64_t shape[PROBLEM_DIMS];
    int64_t period[PROBLEM_DIMS]; /* the lengths of the transforms that compute it */
    int64_t channels;             /* transform t of the batch takes the filter t % channels */
    problem_mode mode;
} problem_filter;

/* A short-time transform. The last batch dimension counts its frames, and has no stride in the
 * signal, which is the input unless the frames are added up. Stored point p of frame f is the
 * signal's sample f * hop + p - lead. */
typedef struct {
    int64_t signal; /* its samples, or PROBLEM_LATE */
    int64_t hop;    /* 0 if the problem has no frames */
    int64_t lead;
    problem_padding padding;
} problem_frames;

typedef struct {
    problem_kind kind;                     /* the first axis's, where they differ */
    problem_kind axis_kinds[PROBLEM_DIMS]; /* read them with problem_axis_kind */
    scalar_type precision;                 /* as written: f16 and bf16 are computed in f32 */
    int rank;
    int64_t shape[PROBLEM_DIMS]; /* logical lengths: the real side's, in a real transform */
    int batch_rank;              /* at least 1: with no `batch=` there is one extent, of 1 */
    int64_t batch[PROBLEM_DIMS];
    bool has_batch; /* `batch=` was written, so stride lists start with the batch's entries */
    bool inverse;   /* true for c2r */
    problem_norm norm;
    bool planar;
    bool in_place;
    bool overwrites; /* out of place, it may leave anything in the input */
    bool arena;
    problem_side in;
    problem_side out;
    problem_filter filter;
    problem_frames frames;
    bool wraps;      /* what the input stores past the end of an axis is added to its start */
    problem_sum sum; /* over the last batch dimension, which then has no stride in the output */
} problem;

/* The cosine, sine and Hartley transforms, which go from reals to reals. Only these can differ from
 * one axis to the next. */
static inline bool kind_is_trigonometric(problem_kind kind) {
    return kind >= KIND_DCT1 && kind <= KIND_DHT;
}

static inline bool problem_is_trigonometric(const problem *self) {
    return kind_is_trigonometric(self->kind);
}

static inline bool problem_is_convolution(const problem *self) {
    return self->kind == KIND_CONV || self->kind == KIND_CORR;
}

#define PROBLEM_MOST_LAPS 64 /* inputs that `wrap` may add into one point */

/* Whether it adds its frames up into a signal. */
static inline bool problem_overlaps(const problem *self) {
    return self->sum == SUM_OVERLAP || self->sum == SUM_WINDOW;
}

/* Whether the side is the signal of a short-time transform, or of its inverse. */
static inline bool problem_is_signal(const problem *self, const problem_side *side) {
    return self->frames.hop && side == (problem_overlaps(self) ? &self->out : &self->in);
}

/* Whether the side's array lacks the last batch dimension. */
static inline bool problem_lacks_last_batch(const problem *self, const problem_side *side) {
    return problem_is_signal(self, side) || (self->sum != SUM_NONE && side == &self->out);
}

/* Such a problem keeps within FRUGAL_WORKSPACE bytes of workspace, if it can be done at all. */
static inline bool problem_is_frugal(const problem *self) {
    return self->in_place || self->overwrites;
}

#define FRUGAL_WORKSPACE (INT64_C(64) << 20)

/* Whether a transform may keep unfinished results where its input's elements are. It may not if two
 * of those could lie at one address. */
bool problem_may_write_input(const problem *self);

/* Parses and validates. What the text leaves open (`?`) is validated at launch. */
fftgen_status problem_parse(const char *words, problem *self);
/* Appends the canonical text. */
void problem_print(const problem *self, text *out);
/* Appends the canonical text with an outermost batch count of 1, and functions by their base names:
 * equal for two problems exactly when the same plan of a bundle runs both. */
void problem_print_key(const problem *self, text *out);

/* Makes `bound`, a problem with no `?`, from a launch's outermost count and extras, and validates
 * it: overflow, an output that overlaps itself, an in-place layout that cannot work. It does not
 * allocate. */
fftgen_status problem_bind(const problem *self, int64_t count, const fftgen_extra *extras,
                           size_t extra_count, problem *bound);

/* NULL if none has that name. */
const fftgen_extra *extra_find(const fftgen_extra *extras, size_t count, const char *name);

/* The launch argument that a `?` stride is. `dim` counts the batch dimensions, then the axes. */
#define PROBLEM_NAME_BYTES 16
void problem_stride_name(const problem *self, const problem_side *side, int dim,
                         char name[PROBLEM_NAME_BYTES]);
/* Reads "in_strideD", "out_strideD", "batchD" or "signal" from a bound problem. A launch may leave
 * some to be implied, so formulas take their values from here and not from the extras. */
bool problem_argument(const problem *bound, const char *name, int64_t *value);

const char *problem_sum_name(problem_sum sum);
const char *problem_padding_name(problem_padding padding);
problem_kind problem_axis_kind(const problem *self, int axis);
/* As it is written, or "r2r" if the axes differ. */
const char *problem_kind_name(const problem *self);
const char *scalar_name(scalar_type type);
/* For a packed type, those of both parts together. */
int scalar_bytes(scalar_type type);
/* TYPE_F32 or TYPE_F64. */
scalar_type problem_arithmetic(const problem *self);
/* Whether it computes in f64, or stores a side so. */
bool problem_needs_f64(const problem *self);
/* The logical length of an axis on one side: n/2 + 1 for the last of a half spectrum, and what the
 * mode keeps for a convolution's output. */
int64_t problem_length(const problem *self, const problem_side *side, int axis);
/* The points of one transform's spectrum, in c2c, r2c or c2r. */
int64_t problem_spectrum_points(const problem *self);
/* How many of an axis's indices are stored. */
int64_t problem_stored(const problem_side *side, int axis);
/* 2 for a planar complex side, or else 1. */
int problem_planes(const problem *self, const problem_side *side);
/* The bytes of one stored element of one plane. */
int problem_element_bytes(const problem *self, const problem_side *side);
/* The bytes [first, end) that one plane of a bound problem spans, counted from index 0. */
void problem_span(const problem *self, const problem_side *side, int64_t *first, int64_t *end);
/* A side as an array in memory. A batch dimension that it lacks has the extent 1, and a signal's
 * axis is the whole signal. Either result may be PROBLEM_LATE until it is bound. */
int64_t problem_extent(const problem *self, const problem_side *side, int dim);
int64_t problem_stride(const problem *self, const problem_side *side, int dim);

/* An extent with its stride. A dimension is one such step, or two if it is stored in blocks. */
typedef struct {
    int64_t stride;
    int64_t extent;
} problem_step;

/* Returns how many steps it wrote. A last block counts as a whole one. */
int problem_steps(const problem *self, const problem_side *side, int dim, problem_step steps[2]);
/* The bytes from index 0 to the element of that array that has these indices, one for each `dim`.
 */
int64_t problem_offset(const problem *bound, const problem_side *side, const int64_t *index);
/* The least and the greatest distance, in elements, that one dimension with no `?` moves. */
void problem_reach(const problem *self, const problem_side *side, int dim, int64_t *least,
                   int64_t *most);
/* The inputs that are added into one point, at most. */
int64_t problem_laps(const problem *self);
/* The stored points of a frame. */
int64_t problem_frame_length(const problem *self);
/* The fewest samples that give a short-time transform one frame. */
int64_t problem_shortest_signal(const problem *self);
/* The sample that a stored point of a frame is, or -1 where the padding is zero. */
int64_t problem_sample(const problem *bound, int64_t frame, int64_t point);
/* The factor that the norm puts on the output: for the generator, and for references. */
precise problem_precise_scale(const problem *self);
long double problem_scale(const problem *self);

/* One entry of `load=` or `store=`. No part holds a control character, a quote, a backslash, `*` or
 * `?`, and all are valid UTF-8, so they are safe inside a comment or a string. */
typedef struct {
    char source[PROBLEM_FUNCTIONS_BYTES]; /* as written: a name, or a path that ends in .lua */
    char name[PROBLEM_FUNCTIONS_BYTES];   /* without folders and .lua; not always an identifier */
    char prefix[PROBLEM_PREFIX_BYTES];    /* an identifier, or empty */
    bool is_file;
    /* Its arrays have a row for each index of these extents, which lie along the last of the
     * batch's dimensions and repeat. */
    int row_rank; /* 0 if there is one row */
    int64_t rows[PROBLEM_DIMS];
} problem_function;

/* Start with `*at` at a side's `functions`. Returns false past the last. */
bool problem_next_function(const char **at, problem_function *function);

/* Convolutions and correlations. The index, in the `full` result, of the output's first point. A
 * circular one starts at 0 for conv, and at the filter's length less 1 for corr. */
int64_t problem_mode_start(const problem *self, int axis);
/* Whether one transform of the period's length covers the axis; if not, it takes overlap-save. */
bool problem_period_suffices(const problem *self, int axis);
/* The problem that turns the filters into the spectra that a launch takes. */
void problem_of_filter(const problem *self, problem *filter);

#endif
