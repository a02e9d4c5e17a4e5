/* Seeded sequences of calls, valid and not. Each library writes down what it answered, with every
 * output held to the exact transform, and the two accounts must be the same. On the mock there is
 * one account, in which valid calls must succeed and mistakes must fail.
 *
 * `sequences.t FIRST COUNT` runs those seeds. */
#include "check/scalars.h"
#include "fftgen-cufft.h"
#include "tests/cufft/signal.h"

#include <stdlib.h>
#include <string.h>

#define MOST_ROUNDOFFS 40 /* of error, which leaves room for NVIDIA's arithmetic in 16 bits */

typedef struct {
    const cufft_library *library;
    const cufft_functions *calls;
    uint64_t state; /* no draw depends on an answer, so both libraries get the same calls */
    drawn shape;
    int number;
    CUstream stream;
    void *area;
    text account;
    bool is_sound;
} sequence;

static long call_count;
static long output_count;

static bool one_in(sequence *self, int count) {
    return draw_below(&self->state, count) == 0;
}

static bool note(sequence *self, const char *call, cufft_result result, bool should_succeed) {
    text_printf(&self->account, "%s: %d; ", call, result);
    self->is_sound = self->is_sound && (result == CUFFT_SUCCESS) == should_succeed;
    call_count += self->library == libraries;
    return result == CUFFT_SUCCESS;
}

static void note_fault(sequence *self, const char *fault) {
    text_printf(&self->account, "%s; ", fault);
    self->is_sound = false;
}

/* Sizes differ between the libraries. Ours promises that every call gives the same one. */
static void expect_size(sequence *self, size_t one, size_t other) {
    if (self->library == libraries && one != other)
        note_fault(self, "the sizes differ");
}

static void give_area(sequence *self, size_t bytes) {
    self->area = bytes ? device_allocate(bytes) : NULL;
    note(self, "SetWorkArea", self->calls->cufftSetWorkArea(self->number, self->area), true);
}

static bool plan_in_steps(sequence *self) {
    const drawn *shape = &self->shape;
    bool is_valid = !shape->mistake;
    size_t estimated = 0;
    size_t bytes = 0;
    note(self, "Create", self->calls->cufftCreate(&self->number), true);
    bool owns_area = one_in(self, 2);
    if (owns_area)
        note(self, "SetAutoAllocation", self->calls->cufftSetAutoAllocation(self->number, 0), true);
    bool estimates = one_in(self, 2);
    if (estimates && shape->form <= BY_MANY && one_in(self, 2))
        note(self, "Estimate", drawn_estimate(self->calls, shape, &estimated), is_valid);
    else if (estimates)
        note(self, "GetSizeOf", drawn_size(self->calls, shape, false, self->number, &estimated),
             is_valid);
    if (!note(self, "MakePlan", drawn_size(self->calls, shape, true, self->number, &bytes),
              is_valid)) {
        note(self, "Destroy", self->calls->cufftDestroy(self->number), true);
        return false;
    }
    if (estimates)
        expect_size(self, estimated, bytes);
    note(self, "GetSize", self->calls->cufftGetSize(self->number, &estimated), true);
    expect_size(self, estimated, bytes);
    if (owns_area)
        give_area(self, bytes);
    return true;
}

static bool plan(sequence *self) {
    if (self->shape.form > BY_MANY || one_in(self, 2))
        return plan_in_steps(self);
    return note(self, "Plan", drawn_plan(self->calls, &self->shape, &self->number),
                !self->shape.mistake);
}

static cufft_result execute(sequence *self, void *in, void *out, int direction) {
    const cufft_functions *calls = self->calls;
    if (scalar_bytes(self->shape.precision) == 2 || one_in(self, 3))
        return calls->cufftXtExec(self->number, in, out, direction);
    /* A function for another type serves as well, if its direction is the right one. */
    if (one_in(self, 10))
        return (direction == CUFFT_FORWARD ? calls->cufftExecD2Z
                                           : calls->cufftExecC2R)(self->number, in, out);
    switch (self->shape.type) {
    case CUFFT_C2C:
        return calls->cufftExecC2C(self->number, in, out, direction);
    case CUFFT_Z2Z:
        return calls->cufftExecZ2Z(self->number, in, out, direction);
    case CUFFT_R2C:
        return calls->cufftExecR2C(self->number, in, out);
    case CUFFT_D2Z:
        return calls->cufftExecD2Z(self->number, in, out);
    case CUFFT_C2R:
        return calls->cufftExecC2R(self->number, in, out);
    default:
        return calls->cufftExecZ2D(self->number, in, out);
    }
}

static void check_signal(sequence *self, const test_signal *data) {
    bool strays = false;
    double error = signal_error(data, self->stream, &strays);
    if (!(error <= MOST_ROUNDOFFS * scalar_roundoff(self->shape.precision))) {
        text_printf(&self->account, "error %g: ", error);
        note_fault(self, "the output is wrong");
    }
    /* NVIDIA's library makes no such promise. */
    if (strays && self->library == libraries)
        note_fault(self, "bytes between the output's elements changed");
    output_count += self->library == libraries;
}

static void run_transform(sequence *self) {
    const drawn *shape = &self->shape;
    bool in_place = shape->suits_in_place && one_in(self, 2);
    bool is_inverse = !shape->out.is_complex || (shape->in.is_complex && one_in(self, 2));
    int direction = is_inverse ? CUFFT_INVERSE : CUFFT_FORWARD;
    test_signal data = signal_create(shape, in_place, direction, self->state);
    if (one_in(self, 8))
        note(self, "Exec in no direction",
             self->calls->cufftXtExec(self->number, data.in, data.out, 0), false);
    if (one_in(self, 8) && scalar_bytes(shape->precision) > 2)
        note(self, "Exec on misaligned data",
             self->calls->cufftXtExec(self->number,
                                      (char *)data.in + scalar_bytes(shape->precision), data.out,
                                      direction),
             false);
    if (note(self, in_place ? "Exec in place" : "Exec", execute(self, data.in, data.out, direction),
             true))
        check_signal(self, &data);
    signal_destroy(&data);
}

static void use_plan(sequence *self, CUstream other_stream) {
    size_t bytes = 0;
    for (int step = 0; step < 2 && !self->shape.mistake; step++) {
        if (one_in(self, 3)) {
            self->stream = self->stream ? NULL : other_stream;
            note(self, "SetStream", self->calls->cufftSetStream(self->number, self->stream), true);
        }
        if (one_in(self, 8))
            note(self, "MakePlan again",
                 drawn_size(self->calls, &self->shape, true, self->number, &bytes), false);
        run_transform(self);
    }
    note(self, "Destroy", self->calls->cufftDestroy(self->number), true);
    if (one_in(self, 4))
        note(self, "SetStream when destroyed", self->calls->cufftSetStream(self->number, NULL),
             false);
    if (one_in(self, 4))
        note(self, "Destroy again", self->calls->cufftDestroy(self->number), false);
    device_free(self->area);
}

static sequence run_sequence(const cufft_library *library, uint64_t seed, CUstream stream) {
    sequence self = {.library = library, .calls = &library->calls, .state = seed, .is_sound = true};
    self.shape = draw_transform(&self.state, is_mocked ? 600 : 1 << (8 + seed % 9));
    if (one_in(&self, 4))
        draw_mistake(&self.state, &self.shape);
    if (plan(&self))
        use_plan(&self, stream);
    return self;
}

static void test_seed(uint64_t seed, CUstream stream) {
    setenv(FFTGEN_CUFFT_KERNELS, seed % 3 ? "general" : "specialised", 1);
    sequence ours = run_sequence(&libraries[0], seed, stream);
    sequence theirs = library_count > 1 ? run_sequence(&libraries[1], seed, stream) : (sequence){0};
    const char *log = new_log_lines();
    text name = {0};
    drawn_print(&ours.shape, &name);
    bool agree =
        !theirs.library || strcmp(text_string(&ours.account), text_string(&theirs.account)) == 0;
    if (!tap_check(ours.is_sound && agree, "seed %d: %s", (int)seed, text_string(&name))) {
        tap_note("fftgen: %s", text_string(&ours.account));
        tap_note("NVIDIA: %s", text_string(&theirs.account));
        tap_note("%s", log);
    }
    text_free(&name);
    text_free(&ours.account);
    text_free(&theirs.account);
}

int main(int argc, char **argv) {
    testing_start(argc, argv);
    long first = argc > 2 ? strtol(argv[1], NULL, 10) : 0;
    long count = argc > 2 ? strtol(argv[2], NULL, 10) : 150;
    if (argc <= 2 && tap_full())
        count *= 10;
    if (argc <= 2 && is_mocked && !tap_slow())
        count /= 3;
    CUstream stream = new_stream(CU_STREAM_NON_BLOCKING);
    for (long seed = first; seed < first + count; seed++) {
        if (tap_in_shard((size_t)seed))
            test_seed((uint64_t)seed, stream);
    }
    require(cuda_api.cuStreamDestroy(stream));
    tap_note("%ld calls and %ld outputs on each of %d libraries", call_count, output_count,
             library_count);
    return testing_finish();
}
