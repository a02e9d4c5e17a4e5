/* The target for cuFFT's interface. Its input is a list of calls and their arguments, which go to
 * the library on the mock driver. Whatever is launched runs on the interpreter too, which finds any
 * access outside the arrays. */
#include "fftgen-cufft.h"
#include "tests/cufft/testing.h"
#include "tests/fuzz/fuzz.h"
#include "tests/support/mock/mock.h"

#include <stdlib.h>

#define HANDLES 2
#define MOST_CALLS 8
#define ARRAY_BYTES 4096
#define MOST_RANK 3

typedef struct {
    const uint8_t *next;
    const uint8_t *end;
    int handles[HANDLES];
} calls;

static char *arrays[3];

/* Past the end, every byte is 0, and that draws a valid argument. */
static int next_byte(calls *self) {
    return self->next < self->end ? *self->next++ : 0;
}

/* Most are small. The rest lie beside a power of two or its negative, up to the ends of the type.
 */
static long long next_number(calls *self) {
    int first = next_byte(self);
    if (first < 192)
        return first % 24 + 1;
    unsigned long long power = 1ULL << (first - 192);
    int second = next_byte(self);
    return (long long)((second & 4 ? 0 - power : power) + (unsigned)second % 4 - 2);
}

static int next_among(calls *self, const int *values, size_t count) {
    int drawn = next_byte(self);
    return drawn < 240 ? values[(size_t)drawn % count] : (int)next_number(self);
}

#define NEXT_AMONG(self, ...)                                                                      \
    next_among(self, (const int[]){__VA_ARGS__}, COUNT_OF(((const int[]){__VA_ARGS__})))

/* An array's address, an address inside it, or NULL. */
static char *next_address(calls *self, int array) {
    int drawn = next_byte(self);
    return drawn == 255 ? NULL : arrays[array] + (drawn < 192 ? 0 : 2 * (drawn - 192));
}

typedef struct {
    long long at[MOST_RANK];
    int narrow[MOST_RANK];
    bool is_null;
} extents;

#define WIDE(list) ((list).is_null ? NULL : (list).at)
#define NARROW(list) ((list).is_null ? NULL : (list).narrow)

static extents next_extents(calls *self, bool is_null) {
    extents drawn = {.is_null = is_null};
    for (int axis = 0; axis < MOST_RANK && !is_null; axis++) {
        drawn.at[axis] = next_number(self);
        drawn.narrow[axis] = (int)drawn.at[axis];
    }
    return drawn;
}

typedef struct {
    extents embedding;
    long long stride;
    long long distance;
} side;

static side next_side(calls *self, bool is_dense) {
    side drawn = {next_extents(self, is_dense), 1, 0};
    if (!is_dense) {
        drawn.stride = next_number(self);
        drawn.distance = next_number(self);
    }
    return drawn;
}

static int next_element_type(calls *self) {
    return NEXT_AMONG(self, CUFFT_COMPLEX_F32, CUFFT_REAL_F32, CUFFT_COMPLEX_F64, CUFFT_REAL_F64,
                      CUFFT_COMPLEX_F16, CUFFT_REAL_F16, CUFFT_COMPLEX_BF16, CUFFT_REAL_BF16);
}

/* The calls for one to three dense axes are special cases of these. */
static cufft_result plan(calls *self, int number) {
    int form = next_byte(self) % 3;
    int rank = NEXT_AMONG(self, 1, 2, 3);
    int nulls = NEXT_AMONG(self, 6, 0);
    extents lengths = next_extents(self, nulls & 1);
    side in = next_side(self, nulls & 2);
    side out = next_side(self, nulls & 4);
    long long batch = next_number(self);
    size_t bytes = 0;
    if (form == 0) {
        int in_type = next_element_type(self);
        int out_type = next_element_type(self);
        int computed_type = next_element_type(self);
        return cufftXtMakePlanMany(number, rank, WIDE(lengths), WIDE(in.embedding), in.stride,
                                   in.distance, in_type, WIDE(out.embedding), out.stride,
                                   out.distance, out_type, batch, &bytes, computed_type);
    }
    int type = NEXT_AMONG(self, CUFFT_C2C, CUFFT_R2C, CUFFT_C2R, CUFFT_Z2Z, CUFFT_D2Z, CUFFT_Z2D);
    if (form == 1)
        return cufftMakePlanMany64(number, rank, WIDE(lengths), WIDE(in.embedding), in.stride,
                                   in.distance, WIDE(out.embedding), out.stride, out.distance, type,
                                   batch, &bytes);
    return cufftMakePlanMany(number, rank, NARROW(lengths), NARROW(in.embedding), (int)in.stride,
                             (int)in.distance, NARROW(out.embedding), (int)out.stride,
                             (int)out.distance, type, (int)batch, &bytes);
}

static cufft_result execute(calls *self, int number) {
    char *in = next_address(self, 0);
    char *out = next_byte(self) % 2 ? in : next_address(self, 1);
    return cufftXtExec(number, in, out, NEXT_AMONG(self, CUFFT_FORWARD, CUFFT_INVERSE));
}

static cufft_result call(calls *self) {
    int drawn = next_byte(self);
    int *handle = &self->handles[drawn / 16 % HANDLES];
    size_t bytes = 0;
    switch (drawn % 16) {
    case 8:
        return cufftSetWorkArea(*handle, next_address(self, 2));
    case 9:
        return cufftSetAutoAllocation(*handle, next_byte(self));
    case 10:
        return cufftXtSetWorkAreaPolicy(*handle, NEXT_AMONG(self, CUFFT_AREA_MINIMAL), &bytes);
    case 11:
        return cufftGetSize(*handle, &bytes);
    case 12:
        return cufftDestroy(*handle);
    case 13:
        cufftDestroy(*handle);
        return cufftCreate(handle);
    default:
        return drawn % 2 ? execute(self, *handle) : plan(self, *handle);
    }
}

void fuzz_start_cufft(int argc, char **argv) {
    testing_start(argc, argv);
    unsetenv(FFTGEN_CUFFT_LOG);
    /* Those of 16 bits are specialised all the same. */
    setenv(FFTGEN_CUFFT_KERNELS, "general", 1);
    mock_traits.cuda_memory_bytes = FUZZ_DEVICE_BYTES;
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        arrays[i] = device_allocate(ARRAY_BYTES);
}

void fuzz_cufft(const char *data, size_t bytes) {
    calls self = {(const uint8_t *)data, (const uint8_t *)data + bytes, {0}};
    for (int i = 0; i < HANDLES; i++)
        expect_success(cufftCreate(&self.handles[i]));
    for (int count = 0; count < MOST_CALLS && self.next < self.end; count++) {
        cufft_result result = call(&self);
        fuzz_require(result != CUFFT_INTERNAL_ERROR && result != CUFFT_EXEC_FAILED,
                     "a bad argument is refused as one");
    }
    for (int i = 0; i < HANDLES; i++)
        cufftDestroy(self.handles[i]);
    fuzz_require(mock_breaches == 0, "the driver's rules are kept");
}
