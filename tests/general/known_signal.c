/* A tone of frequency f is an impulse at f in the spectrum, and an impulse at t a tone there. */
#include "tests/general/known_signal.h"

#include "check/reference.h"
#include "check/stored.h"

#include <math.h>
#include <stdlib.h>

#define PARTS 3 /* of each kind */
#define FINE_ROOTS 256

static exact root(int64_t k, int64_t n) {
    long double angle = -2 * acosl(-1) * (long double)k / (long double)n;
    return (exact){cosl(angle), sinl(angle)};
}

static void add(exact *to, exact value) {
    to->re += value.re;
    to->im += value.im;
}

static void fill_roots(exact *roots, int64_t length) {
    for (int64_t j = 0; j < length; j++) {
        int64_t fine = j % FINE_ROOTS;
        roots[j] =
            fine == 0 || j < FINE_ROOTS ? root(j, length) : times(roots[j - fine], roots[fine]);
    }
}

static void add_tone(exact *to, const exact *roots, int64_t length, int64_t step, exact size) {
    for (int64_t j = 0, at = 0; j < length; j++) {
        add(&to[j], times(size, roots[at]));
        at += at + step < length ? step : step - length;
    }
}

fftgen_status known_signal_make(int64_t length, known_signal *self) {
    *self = (known_signal){length, calloc((size_t)length, sizeof(exact)),
                           calloc((size_t)length, sizeof(exact))};
    exact *roots = calloc((size_t)length, sizeof *roots);
    if (!roots || !self->signal || !self->spectrum) {
        free(roots);
        return error_no_memory();
    }
    fill_roots(roots, length);
    uint64_t seed = 4 * PARTS * (uint64_t)length;
    for (int part = 0; part < PARTS; part++) {
        int64_t frequency = (int64_t)(random_bits(seed++) % (uint64_t)length);
        int64_t time = (int64_t)(random_bits(seed++) % (uint64_t)length);
        exact tone = root((int64_t)(random_bits(seed++) % 1009), 1009);
        exact impulse = times(root((int64_t)(random_bits(seed++) % 1009), 1009),
                              (exact){sqrtl((long double)length), 0});
        add_tone(self->signal, roots, length, (length - frequency) % length, tone);
        add(&self->spectrum[frequency], times(tone, (exact){(long double)length, 0}));
        add(&self->signal[time], impulse);
        add_tone(self->spectrum, roots, length, time, impulse);
    }
    free(roots);
    return FFTGEN_OK;
}

void known_signal_free(known_signal *self) {
    free(self->signal);
    free(self->spectrum);
}

static exact value_at(const known_signal *self, const problem *task, const problem_side *side,
                      int64_t index) {
    if (task->kind == KIND_C2C)
        return side == &task->in ? self->signal[index] : self->spectrum[index];
    if (!side->is_complex)
        return (exact){self->signal[index].re * (side == &task->out ? self->length : 1), 0};
    exact own = self->spectrum[index];
    exact mirrored = self->spectrum[index ? self->length - index : 0];
    return (exact){(own.re + mirrored.re) / 2, (own.im - mirrored.im) / 2};
}

static int64_t count_scalars(const problem *task, const problem_side *side) {
    return problem_length(task, side, 0) << side->is_complex;
}

static long double scalar_at(const known_signal *self, const problem *task,
                             const problem_side *side, int64_t place) {
    exact value = value_at(self, task, side, place >> side->is_complex);
    return side->is_complex && place % 2 ? value.im : value.re;
}

static fftgen_status judge(const known_signal *self, const problem *task, const void *host) {
    reference_sums sums = {0};
    for (int64_t i = 0; i < count_scalars(task, &task->out); i++) {
        long double expected = scalar_at(self, task, &task->out, i);
        long double found =
            task->precision == TYPE_F32 ? ((const float *)host)[i] : ((const double *)host)[i];
        sums.signal += expected * expected;
        sums.error += (found - expected) * (found - expected);
    }
    /* The expected output is that of the input before it was rounded. */
    double bound = reference_bound(task, &sums) + scalar_roundoff(task->precision);
    double error = reference_error(&sums);
    return error <= bound
               ? FFTGEN_OK
               : error_set(FFTGEN_WRONG_RESULT, "the error is %g, over %g", error, bound);
}

static fftgen_status run(const known_signal *self, fftgen_device *device, const fftgen_plan *plan,
                         const fftgen_launch *launch, void *host) {
    problem task;
    TRY(problem_parse(fftgen_plan_problem(plan), &task));
    int bytes = scalar_bytes(task.precision);
    for (int64_t i = 0; i < count_scalars(&task, &task.in); i++) {
        if (task.precision == TYPE_F32)
            ((float *)host)[i] = (float)scalar_at(self, &task, &task.in, i);
        else
            ((double *)host)[i] = (double)scalar_at(self, &task, &task.in, i);
    }
    TRY(fftgen_buffer_write(device, launch->in, host, bytes * count_scalars(&task, &task.in)));
    TRY(fftgen_execute(plan, launch));
    TRY(fftgen_buffer_read(device, launch->out, host, bytes * count_scalars(&task, &task.out)));
    return judge(self, &task, host);
}

fftgen_status known_signal_check(const known_signal *self, fftgen_device *device,
                                 const fftgen_plan *plan, fftgen_buffer in, fftgen_buffer out) {
    fftgen_launch launch = FFTGEN_LAUNCH_INIT;
    launch.in = in;
    launch.out = out;
    void *host = malloc(2 * sizeof(double) * (size_t)self->length);
    fftgen_status status = host ? run(self, device, plan, &launch, host) : error_no_memory();
    free(host);
    return status;
}
