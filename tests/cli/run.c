/* `fftgen run` from file to file, against the transform's definition. */
#include "cli/arrays/npy.h"
#include "format/files/staged.h"
#include "tests/support/devices.h"

#include <complex.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { RANK = 3, MOST_POINTS = 256 };

/* Every input is an array of 3 x 5 x 6. */
static const int input_shape[RANK] = {3, 5, 6};

typedef struct {
    const char *arguments;
    const char *printed;
    double scale;
    int lengths[RANK]; /* of the transform along each of the file's axes; 0 for a batch axis */
    int sign;
    const char *type; /* of the input file */
    bool is_complex;
    bool is_fortran;
    bool everywhere; /* the others run on the first device alone, unless the run is full */
} run_case;

static const run_case cases[] = {
    {"--batch-bytes 200",
     "c2c f32 6 batch=15 norm=backward",
     1,
     {0, 0, 6},
     -1,
     "f32",
     true,
     false,
     true},
    {"--inverse --axes 1 --n 8",
     "c2c f32 8 batch=18 inverse norm=backward in-shape=5",
     1.0 / 8,
     {0, 8, 0},
     1,
     "f32",
     true,
     true,
     false},
    {"--n 4",
     "c2c f64 4 batch=15 norm=backward in-shape=6 in-type=i16 in-real",
     1,
     {0, 0, 4},
     -1,
     "i16",
     false,
     false,
     false},
    {"--kind r2c --axes 0,-1",
     "r2c f32 3x6 batch=5 norm=backward in-type=f16",
     1,
     {3, 0, 6},
     -1,
     "f16",
     false,
     true,
     false},
    {"--kind c2r",
     "c2r f64 10 batch=15 norm=backward",
     0.1,
     {0, 0, 10},
     1,
     "f64",
     true,
     false,
     false},
    {"--kind c2r",
     "c2r f32 10 batch=15 norm=backward in-real",
     0.1,
     {0, 0, 10},
     1,
     "f32",
     false,
     false,
     false},
    {"'c2c f32 8 inverse planar in-place' --batch-bytes 256",
     "c2c f32 8 batch=15 inverse norm=backward planar in-place",
     1.0 / 8,
     {0, 0, 8},
     1,
     "f64",
     false,
     false,
     false},
    {"'f32 5 batch=3x6 in-strides=30,1,6'", NULL, 1, {0, 5, 0}, -1, "f32", true, false, false},
    {"'f32 5 batch=3x6 in-strides=30,1,6'", NULL, 1, {0, 5, 0}, -1, "f32", true, true, false},
    {"--bundle bundle --norm ortho",
     "c2c f32 6 batch=15 inverse norm=ortho",
     0.4082482904638630,
     {0, 0, 6},
     1,
     "u8",
     false,
     false,
     true},
};

/* Small whole numbers, which every type holds. */
static double complex input_value(int index, bool is_complex) {
    return (index * index * 7 + index) % 23 + (is_complex ? (index * 5 % 17 - 8) * I : 0);
}

static void write_input(const run_case *test) {
    double complex values[MOST_POINTS];
    unsigned char data[sizeof values];
    array wide = {number_type_of("f64", true), (unsigned char *)values, 8, RANK, {0}, {0}};
    array stored = {number_type_of(test->type, test->is_complex),
                    data,
                    number_type_of(test->type, false).bytes,
                    RANK,
                    {0},
                    {0}};
    wide.type.is_complex = test->is_complex;
    int count = 1;
    int stored_count = 1;
    for (int dim = RANK - 1; dim >= 0; dim--) {
        int stored_dim = test->is_fortran ? RANK - 1 - dim : dim;
        wide.shape[dim] = stored.shape[dim] = input_shape[dim];
        wide.stride[dim] = count * (int)sizeof *values;
        stored.stride[stored_dim] = stored_count * number_bytes(stored.type);
        count *= input_shape[dim];
        stored_count *= input_shape[stored_dim];
    }
    for (int i = 0; i < count; i++)
        values[i] = input_value(i, test->is_complex);
    array_copy(&stored, 0, &wide, 0, 1, RANK);

    const uint16_t one = 1;
    char header[128];
    snprintf(header, sizeof header, "{'descr': '%c%c%d', 'fortran_order': %s, 'shape': (3, 5, 6)}",
             *(const char *)&one ? '<' : '>', test->is_complex ? 'c' : "iuf"[stored.type.family],
             number_bytes(stored.type), test -> is_fortran ? "True" : "False");
    text file = {0};
    text_append(&file, "\x93NUMPY\1\0\x76\0", 10);
    text_printf(&file, "%-117s\n", header);
    text_append(&file, (const char *)data, (size_t)count * number_bytes(stored.type));
    if (file_write("in.npy", file.data, file.length) != FFTGEN_OK)
        tap_bail("%s", fftgen_error());
    text_free(&file);
}

static double complex expected_value(const run_case *test, const int at[RANK], bool is_c2r) {
    double complex sum = 0;
    for (int i = 0; i < input_shape[0] * input_shape[1] * input_shape[2]; i++) {
        int from[RANK] = {i / input_shape[2] / input_shape[1], i / input_shape[2] % input_shape[1],
                          i % input_shape[2]};
        double complex term = input_value(i, test->is_complex);
        for (int dim = 0; dim < RANK; dim++) {
            int length = test->lengths[dim];
            if (length == 0 ? from[dim] != at[dim] : from[dim] >= length)
                term = 0;
            else if (length > 0)
                term *= cexp(test->sign * 2 * M_PI * I * from[dim] * at[dim] / length);
        }
        bool has_mirror = from[2] != 0 && 2 * from[2] != test->lengths[2];
        sum += is_c2r ? creal(term) * (has_mirror ? 2 : 1) : term;
    }
    return sum * test->scale;
}

/* The relative error of the output file; infinite if its shape is wrong. */
static double output_error(const run_case *test, array got) {
    if (!test->printed) {
        /* Strides named the axes, so the batch comes first in the output. */
        got = (array){got.type,
                      got.data,
                      got.imaginary,
                      got.rank,
                      {got.shape[0], got.shape[2], got.shape[1]},
                      {got.stride[0], got.stride[2], got.stride[1]}};
    }
    double complex values[MOST_POINTS];
    array wide = {number_type_of("f64", true), (unsigned char *)values, 8, RANK, {0}, {0}};
    int count = 1;
    for (int dim = RANK - 1; dim >= 0; dim--) {
        int length = test->lengths[dim] ? test->lengths[dim] : input_shape[dim];
        wide.shape[dim] = dim == 2 && strstr(test->arguments, "r2c") ? length / 2 + 1 : length;
        wide.stride[dim] = count * (int)sizeof *values;
        count *= (int)wide.shape[dim];
        if (got.rank != RANK || got.shape[dim] != wide.shape[dim])
            return INFINITY;
    }
    array_copy(&wide, 0, &got, 0, 1, RANK);
    double error = 0;
    double size = 0;
    for (int i = 0; i < count; i++) {
        int row = i / (int)wide.shape[2];
        int at[RANK] = {row / (int)wide.shape[1], row % (int)wide.shape[1], i % (int)wide.shape[2]};
        double complex expected = expected_value(test, at, strstr(test->arguments, "c2r") != NULL);
        error = hypot(error, cabs(values[i] - expected));
        size = hypot(size, cabs(expected));
    }
    return error / size;
}

/* Runs the command in the scratch folder, and appends its output, or else its errors. */
static bool command(const char *words, const char *device, const char *more, text *printed) {
    char line[512];
    snprintf(line, sizeof line, "\"$FFTGEN\" %s --device %s %s >printed 2>errors", words, device,
             more);
    bool done = system(line) == 0;
    return file_read(done ? "printed" : "errors", printed) == FFTGEN_OK && done;
}

static void check_case(const run_case *test, const fftgen_profile *profile) {
    bool is_f64 = test->printed && strstr(test->printed, "f64");
    if (is_f64 && !profile->f64) {
        tap_skip("no f64", "%s: %s", profile->id, test->arguments);
        return;
    }
    write_input(test);
    char arguments[256];
    snprintf(arguments, sizeof arguments, "%s in.npy out.npy", test->arguments);
    text printed = {0};
    npy_file output = {0};
    double error = INFINITY;
    if (command("run", profile->id, arguments, &printed) &&
        npy_open("out.npy", &output) == FFTGEN_OK)
        error = output_error(test, output.array);
    bool as_told = !test->printed || (printed.length == strlen(test->printed) + 1 &&
                                      strstr(text_string(&printed), test->printed));
    if (!tap_check(as_told && error < (is_f64 ? 1e-14 : 1e-6) &&
                       output.array.type.bytes == (is_f64 ? 8 : 4),
                   "%s: %s", profile->id, test->arguments))
        tap_note("error %g: %s", error, text_string(&printed));
    npy_close(&output);
    text_free(&printed);
}

static void test_device(fftgen_device *device, const fftgen_profile *profile, void *context) {
    (void)device;
    bool *is_first = context;
    text printed = {0};
    if (!tap_check(command("emit", profile->id, "'6 inverse norm=ortho' -o bundle", &printed),
                   "%s: a bundle to run", profile->id))
        tap_note("%s", text_string(&printed));
    text_free(&printed);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        bool is_sampled = profile->is_gpu || tap_slow() || tap_in_sample(i);
        if (is_sampled && (*is_first || cases[i].everywhere || tap_full()))
            check_case(&cases[i], profile);
    }
    *is_first = false;
}

int main(int argc, char **argv) {
    tap_start(argc, argv);
    char *program = realpath(tap_build_path("fftgen"), NULL);
    if (!program || setenv("FFTGEN", program, 1) != 0 || chdir(tap_scratch_path(".")) != 0)
        tap_bail("cannot find the command");
    free(program);
    bool is_first = true;
    for_each_device(test_device, &is_first);
    return tap_finish();
}
