/* The calls that make a plan or size one. Nothing is compiled here, because only an Exec call says
 * which direction and placement the program wants. */
#include "bindings/cufft/delegate.h"
#include "bindings/cufft/report.h"
#include "bindings/cufft/work_area.h"

/* Whether fftgen takes the transform. `bytes` is NULL if nobody wants the size. */
static cufft_result accept(const transform *wanted, context **home, size_t *bytes) {
    char problem[TRANSFORM_TEXT_BYTES];
    char canonical[FFTGEN_PROBLEM_BYTES];
    CUFFT_TRY(transform_check(wanted));
    CUFFT_TRY(context_find(home));
    transform_print(wanted, 0, problem);
    fftgen_status status = engine.fftgen_problem_canonical(problem, canonical, sizeof canonical);
    if (status == FFTGEN_NO_MEMORY)
        return engine_result(status);
    if (status != FFTGEN_OK)
        return decline(CUFFT_INVALID_SIZE, "%s: %s", problem, engine.fftgen_error());
    return bytes ? work_area_estimate(*home, wanted, bytes) : CUFFT_SUCCESS;
}

static cufft_result plan_handle(handle *self, const transform *wanted, size_t *bytes) {
    size_t unwanted = 0;
    if (self->delegate.has_taken_over)
        return delegate_plan(DELEGATE_MAKE_PLAN, self->delegate.number, wanted,
                             bytes ? bytes : &unwanted);
    if (self->home)
        return CUFFT_INVALID_PLAN;
    context *home = NULL;
    cufft_result result = accept(wanted, &home, bytes);
    if (result != CUFFT_SUCCESS) {
        CUFFT_TRY(delegate_prepare(self, result));
        result = delegate_plan(DELEGATE_MAKE_PLAN, self->delegate.number, wanted,
                               bytes ? bytes : &unwanted);
        return delegate_take_over(self, result);
    }
    self->home = home;
    self->planned = *wanted;
    self->area.has_size = bytes != NULL;
    self->area.bytes = bytes ? *bytes : 0;
    return CUFFT_SUCCESS;
}

static cufft_result plan_number(int number, const transform *wanted, size_t *bytes) {
    handle *self = handle_lock(number);
    return self ? handle_unlock(self, plan_handle(self, wanted, bytes)) : CUFFT_INVALID_PLAN;
}

static cufft_result make_plan(int number, transform wanted, size_t *bytes) {
    return bytes ? plan_number(number, &wanted, bytes) : CUFFT_INVALID_VALUE;
}

static cufft_result create_plan(int *number, transform wanted) {
    CUFFT_TRY(cufftCreate(number));
    cufft_result result = plan_number(*number, &wanted, NULL);
    if (result != CUFFT_SUCCESS) {
        cufftDestroy(*number);
        *number = 0;
    }
    return result;
}

static cufft_result estimate(transform wanted, size_t *bytes) {
    if (!bytes)
        return CUFFT_INVALID_VALUE;
    context *home = NULL;
    cufft_result result = accept(&wanted, &home, bytes);
    return result == CUFFT_SUCCESS ? result : delegate_estimate(&wanted, result, bytes);
}

static cufft_result get_size(int number, transform wanted, size_t *bytes) {
    handle *self = handle_lock(number);
    if (!self)
        return CUFFT_INVALID_PLAN;
    if (self->delegate.has_taken_over)
        return handle_unlock(
            self, delegate_plan(DELEGATE_GET_SIZE, self->delegate.number, &wanted, bytes));
    self->has_reported_size = true;
    return handle_unlock(self, estimate(wanted, bytes));
}

static cufft_result size_of_plan(handle *self, size_t *bytes) {
    if (self->delegate.has_taken_over)
        return NVIDIA(cufftGetSize, self->delegate.number, bytes);
    if (!self->home)
        return CUFFT_INVALID_PLAN;
    cufft_result result = work_area_find_size(self);
    if (result != CUFFT_SUCCESS) {
        CUFFT_TRY(delegate_prepare(self, result));
        return delegate_take_over(self, NVIDIA(cufftGetSize, self->delegate.number, bytes));
    }
    *bytes = self->area.bytes;
    return CUFFT_SUCCESS;
}

cufft_result cufftGetSize(int number, size_t *bytes) {
    if (!bytes)
        return CUFFT_INVALID_VALUE;
    handle *self = handle_lock(number);
    return self ? handle_unlock(self, size_of_plan(self, bytes)) : CUFFT_INVALID_PLAN;
}

/* Each of those, in each form. These pass on the parameters of api.h. */
#define AS_1D transform_1d(length, type, batch)
#define AS_2D transform_2d(rows, columns, type)
#define AS_3D transform_3d(planes, rows, columns, type)
#define AS_MANY(describe)                                                                          \
    describe(rank, lengths, in_embedding, in_stride, in_distance, out_embedding, out_stride,       \
             out_distance, type, batch)
#define AS_XT                                                                                      \
    transform_xt(rank, lengths, in_embedding, in_stride, in_distance, in_type, out_embedding,      \
                 out_stride, out_distance, out_type, batch, computed_type)

cufft_result cufftPlan1d(int *number, CUFFT_1D) {
    return create_plan(number, AS_1D);
}

cufft_result cufftPlan2d(int *number, CUFFT_2D) {
    return create_plan(number, AS_2D);
}

cufft_result cufftPlan3d(int *number, CUFFT_3D) {
    return create_plan(number, AS_3D);
}

cufft_result cufftPlanMany(int *number, CUFFT_MANY(int)) {
    return create_plan(number, AS_MANY(transform_many));
}

cufft_result cufftMakePlan1d(int number, CUFFT_1D, size_t *bytes) {
    return make_plan(number, AS_1D, bytes);
}

cufft_result cufftMakePlan2d(int number, CUFFT_2D, size_t *bytes) {
    return make_plan(number, AS_2D, bytes);
}

cufft_result cufftMakePlan3d(int number, CUFFT_3D, size_t *bytes) {
    return make_plan(number, AS_3D, bytes);
}

cufft_result cufftMakePlanMany(int number, CUFFT_MANY(int), size_t *bytes) {
    return make_plan(number, AS_MANY(transform_many), bytes);
}

cufft_result cufftMakePlanMany64(int number, CUFFT_MANY(long long), size_t *bytes) {
    return make_plan(number, AS_MANY(transform_many_64), bytes);
}

cufft_result cufftXtMakePlanMany(int number, CUFFT_XT, size_t *bytes, int computed_type) {
    return make_plan(number, AS_XT, bytes);
}

cufft_result cufftGetSize1d(int number, CUFFT_1D, size_t *bytes) {
    return get_size(number, AS_1D, bytes);
}

cufft_result cufftGetSize2d(int number, CUFFT_2D, size_t *bytes) {
    return get_size(number, AS_2D, bytes);
}

cufft_result cufftGetSize3d(int number, CUFFT_3D, size_t *bytes) {
    return get_size(number, AS_3D, bytes);
}

cufft_result cufftGetSizeMany(int number, CUFFT_MANY(int), size_t *bytes) {
    return get_size(number, AS_MANY(transform_many), bytes);
}

cufft_result cufftGetSizeMany64(int number, CUFFT_MANY(long long), size_t *bytes) {
    return get_size(number, AS_MANY(transform_many_64), bytes);
}

cufft_result cufftXtGetSizeMany(int number, CUFFT_XT, size_t *bytes, int computed_type) {
    return get_size(number, AS_XT, bytes);
}

cufft_result cufftEstimate1d(CUFFT_1D, size_t *bytes) {
    return estimate(AS_1D, bytes);
}

cufft_result cufftEstimate2d(CUFFT_2D, size_t *bytes) {
    return estimate(AS_2D, bytes);
}

cufft_result cufftEstimate3d(CUFFT_3D, size_t *bytes) {
    return estimate(AS_3D, bytes);
}

cufft_result cufftEstimateMany(CUFFT_MANY(int), size_t *bytes) {
    return estimate(AS_MANY(transform_many), bytes);
}
