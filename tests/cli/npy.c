/* Reading and writing .npy files, and converting their numbers. */
#include "cli/arrays/npy.h"
#include "format/files/staged.h"
#include "tests/support/census.h"
#include "tests/support/tap.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static unsigned char file[512];

/* Builds a file in `file`, and returns its size. */
static size_t build(int version, const char *header, const void *data, size_t bytes) {
    size_t start = version == 1 ? 10 : 12;
    memset(file, 0, sizeof file);
    snprintf((char *)file, sizeof file, "\x93NUMPY%c", version);
    file[8] = (unsigned char)strlen(header);
    memcpy(file + start, header, strlen(header) + 1);
    memcpy(file + start + strlen(header), data, bytes);
    return start + strlen(header) + bytes;
}

static array vector_of(const char *type, bool is_complex, void *data, int64_t count) {
    number_type number = number_type_of(type, is_complex);
    return (array){number, data, number.bytes, 1, {count}, {number_bytes(number)}};
}

static void test_types(void) {
    static const struct {
        const char *type;
        unsigned char bytes[16];
        double real;
        double imaginary;
    } cases[] = {
        {"|b1", {1}, 1, 0},
        {"|i1", {0xFE}, -2, 0},
        {"|u1", {0xFE}, 254, 0},
        {"<i2", {0x00, 0x80}, -32768, 0},
        {">u2", {0x80, 0x01}, 32769, 0},
        {">i4", {0xFF, 0xFF, 0xFF, 0xFD}, -3, 0},
        {"<u4", {0, 0, 0, 0x80}, 0x1p31, 0},
        {"<i8", {0, 0, 0, 0, 0, 0, 0, 0x80}, -0x1p63, 0},
        {">u8", {0xC0}, 0x3p62, 0},
        {"<f2", {0x01, 0x80}, -0x1p-24, 0},
        {">f2", {0x7B, 0xFF}, 65504, 0},
        {">f4", {0x3F, 0xC0}, 1.5, 0},
        {"<f8", {0, 0, 0, 0, 0, 0, 0xF0, 0xFF}, -INFINITY, 0},
        {"<c8", {0, 0, 0x80, 0x3F, 0, 0, 0, 0xC0}, 1, -2},
        {">c16", {0x3F, 0xF0, 0, 0, 0, 0, 0, 0, 0xC0}, 1, -2},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char header[128];
        snprintf(header, sizeof header,
                 "{'descr': '%s', 'fortran_order': False, 'shape': (1,), }\n", cases[i].type);
        double value[2] = {NAN, NAN};
        array read;
        array wide = vector_of("f64", true, value, 1);
        if (npy_parse(file, build(1 + (int)i % 3, header, cases[i].bytes, 16), &read) == FFTGEN_OK)
            array_copy(&wide, 0, &read, 0, 1, 1);
        tap_check(value[0] == cases[i].real && value[1] == cases[i].imaginary, "reads %s",
                  cases[i].type);
    }
}

static void test_order(void) {
    static const char header[] = "{\"shape\":(2L,3L),\"fortran_order\":True,\"descr\":\"u1\"}";
    uint8_t rows[2][4] = {{0}};
    array padded = {number_type_of("u8", false), rows[0], 0, 2, {2, 4}, {4, 1}};
    array read;
    if (tap_ok(npy_parse(file, build(1, header, "adbecf", 6), &read), "another writer's header"))
        array_copy(&padded, 0, &read, 0, 2, 1);
    tap_check(memcmp(rows, "abc\0def", 8) == 0, "Fortran order, copied into longer rows");
}

static void test_rounding(void) {
    static const struct {
        double value;
        const char *type;
        uint16_t bits;
    } cases[] = {
        {1 + 0x1p-11, "f16", 0x3C00}, {1 + 0x3p-11, "f16", 0x3C02},
        {65519, "f16", 0x7BFF},       {-65520, "f16", 0xFC00},
        {0x3p-26, "f16", 0x0001},     {2 - 0x1p-9, "bf16", 0x4000},
        {1e300, "bf16", 0x7F80},      {-2.5, "i16", 0xFFFE},
        {1e9, "i16", 0x7FFF},         {NAN, "i16", 0},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        double value = cases[i].value;
        uint16_t bits = 1234;
        array from = vector_of("f64", false, &value, 1);
        array to = vector_of(cases[i].type, false, &bits, 1);
        array_copy(&to, 0, &from, 0, 1, 1);
        tap_check(bits == cases[i].bits, "%g as %s", value, cases[i].type);
    }
    static const char *const halves[] = {"f16", "bf16"};
    for (size_t i = 0; i < COUNT_OF(halves); i++) {
        int changed = 0;
        for (unsigned each = 0; each <= UINT16_MAX; each++) {
            uint16_t bits = (uint16_t)each;
            float value = 0;
            array narrow = vector_of(halves[i], false, &bits, 1);
            array wide = vector_of("f32", false, &value, 1);
            array_copy(&wide, 0, &narrow, 0, 1, 1);
            array_copy(&narrow, 0, &wide, 0, 1, 1);
            changed += bits != (isnan(value) ? each | 0x7FFF : each);
        }
        tap_check(changed == 0, "every %s comes back from f32", halves[i]);
    }
}

#define EIGHT_AXES "1,1,1,1,1,1,1,1,"
#define MOST_AXES                                                                                  \
    EIGHT_AXES EIGHT_AXES EIGHT_AXES EIGHT_AXES EIGHT_AXES EIGHT_AXES EIGHT_AXES EIGHT_AXES

static void test_damage(void) {
    static const struct {
        const char *header;
        fftgen_status status;
        const char *cause;
    } cases[] = {
        {"{'descr':'<f4','fortran_order':False,'shape':(3,)}", FFTGEN_BAD_FILE, "8 of its 12"},
        {"{'descr':'<f4','fortran_order':False}", FFTGEN_BAD_FILE, "damaged"},
        {"{'descr':'<f4','fortran_order':False,'shape':(-1,)}", FFTGEN_BAD_FILE, "damaged"},
        {"{'descr':'<f4','fortran_order':False,'shape':(0,4294967296,4294967296)}", FFTGEN_BAD_FILE,
         "overflows"},
        {"{'descr':'<f4','fortran_order':False,'shape':(" MOST_AXES "1)}", FFTGEN_UNSUPPORTED,
         "over 64 axes"},
        {"{'descr':'<f16','fortran_order':False,'shape':()}", FFTGEN_UNSUPPORTED, "'<f16'"},
        {"{'descr':'|O','fortran_order':False,'shape':()}", FFTGEN_UNSUPPORTED, "'|O'"},
        {"{'descr':[('a','<f4')],'fortran_order':False,'shape':()}", FFTGEN_UNSUPPORTED, "records"},
    };
    array read;
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        tap_refused(npy_parse(file, build(1, cases[i].header, "12345678", 8), &read),
                    cases[i].status, cases[i].cause, "refuses %s", cases[i].header);
    tap_refused(npy_parse(file, build(4, "{}", "", 0), &read), FFTGEN_UNSUPPORTED, "version is 4",
                "a later version");
    size_t size = build(2, "{'descr':'<f4','fortran_order':False,'shape':(2,)}", "12345678", 8);
    size_t accepted = 0;
    for (size_t cut = 0; cut <= size; cut++)
        accepted += npy_parse(file, cut, &read) == FFTGEN_OK;
    tap_check(accepted == 1, "a file that is cut anywhere is refused");
}

static bool holds(const char *path, const void *bytes, size_t count) {
    text content = {0};
    bool same = file_read(path, &content) == FFTGEN_OK && content.length == count &&
                memcmp(text_string(&content), bytes, count) == 0;
    text_free(&content);
    return same;
}

static void test_writing(void) {
    const char *path = tap_scratch_path("arrays/out.npy");
    tap_require(folder_make(tap_scratch_path("arrays")));
    tap_ok(file_write(path, "old", 3), "an old file");
    uint8_t values[] = {'a', 'b', 'c'};
    array source = vector_of("u8", false, values, 3);
    npy_file abandoned = {0};
    tap_ok(npy_create(path, &source, &abandoned), "a new one begins");
    npy_close(&abandoned);
    tap_check(holds(path, "old", 3) && census_take(tap_scratch_path("arrays"), LOOK).files == 1,
              "abandoning it leaves only the old one");

    npy_file kept = {0};
    if (npy_create(path, &source, &kept) == FFTGEN_OK) {
        array_copy(&kept.array, 0, &source, 0, 1, 1);
        tap_ok(npy_commit(&kept), "committing");
    }
    npy_close(&kept);
    char header[128];
    snprintf(header, sizeof header, "%-117s\n",
             "{'descr': '|u1', 'fortran_order': False, 'shape': (3,), }");
    tap_check(holds(path, file, build(1, header, values, 3)), "the bytes are those of numpy.save");
}

int main(int argc, char **argv) {
    tap_start(argc, argv);
    test_types();
    test_order();
    test_rounding();
    test_damage();
    test_writing();
    return tap_finish();
}
