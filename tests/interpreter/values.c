/* The interpreter rounds as a device does, and counts bank conflicts and sectors correctly. */
#include "tests/support/interpreter/handmade.h"
#include "tests/support/interpreter/machine.h"
#include "tests/support/tap.h"

#include <math.h>
#include <string.h>

/* With x = 1 + 2^-12, x * x - 1 is 2^-11 + 2^-24, and f32's product loses the last term. */
static float square_less_one(scalar_type precision, bool fused) {
    handmade k;
    handmade_start(&k);
    k.kernel.precision = precision;
    ir_node *x = handmade_real(&k, 1 + 0x1p-12);
    ir_node *minus_one = handmade_real(&k, -1);
    ir_node *result = handmade_node(&k, fused ? IR_FMA : IR_MULTIPLY, IR_REAL, x, x);
    if (fused)
        result->operand[2] = minus_one;
    else
        result = handmade_node(&k, IR_ADD, IR_REAL, result, minus_one);
    if (precision == TYPE_F64) {
        result = handmade_node(&k, IR_CONVERT, IR_STORED, result, NULL);
        result->format = TYPE_F32;
    }
    handmade_store(&k, &k.plane, k.thread, result);
    return handmade_run(&k) == FFTGEN_OK ? k.data[0] : NAN;
}

static void test_arithmetic(void) {
    tap_check(square_less_one(TYPE_F32, false) == 0x1p-11, "an f32 product is rounded");
    tap_check(square_less_one(TYPE_F32, true) == 0x1p-11 + 0x1p-24, "an FMA is rounded once");
    tap_check(square_less_one(TYPE_F64, false) == 0x1p-11 + 0x1p-24, "f64 keeps more digits");
}

static const struct {
    scalar_type type;
    double given;
    double stored;
} roundings[] = {
    {TYPE_I8, 2.5, 2},
    {TYPE_I8, -3.5, -4},
    {TYPE_I8, -1e30, -128},
    {TYPE_U8, 255.5, 255},
    {TYPE_U8, -1, 0},
    {TYPE_I16, NAN, 0},
    {TYPE_I16, INFINITY, 32767},
    {TYPE_U16, 65535.5, 65535},
    {TYPE_U16, 40000.5, 40000},
    {TYPE_I32, 0x1p31, INT32_MAX},
    {TYPE_I32, -1e30, INT32_MIN},
    {TYPE_F16, 2049, 2048},
    {TYPE_F16, -2051, -2052},
    {TYPE_F16, 2047.75, 2048},
    {TYPE_F16, 65519, 65504},
    {TYPE_F16, 65520, INFINITY},
    {TYPE_F16, 0x3p-25, 0x1p-23},
    {TYPE_F16, 0x1p-25, 0},
    {TYPE_BF16, 257, 256},
    {TYPE_BF16, 259, 260},
    {TYPE_BF16, -0x1p127, -0x1p127},
};

static void test_stored_types(void) {
    unsigned char bytes[sizeof(double)];
    for (size_t index = 0; index < COUNT_OF(roundings); index++) {
        scalar_type type = roundings[index].type;
        scalar_store(type, bytes, roundings[index].given);
        tap_check(scalar_load(type, bytes) == roundings[index].stored, "%s stores %g as %g",
                  scalar_name(type), roundings[index].given, roundings[index].stored);
    }
    scalar_store(TYPE_F16, bytes, -1.5);
    tap_check(memcmp(bytes, &(uint16_t){0xbe00}, 2) == 0, "f16 has IEEE's layout");
    scalar_store(TYPE_BF16, bytes, -1.5);
    tap_check(memcmp(bytes, &(uint16_t){0xbfc0}, 2) == 0, "bf16 is the top half of an f32");
}

static const struct {
    bool is_shared;
    int lanes;
    int stride;
    int offset;
    int used;
    int ideal;
} patterns[] = {
    {true, 1, 1, 5, 1, 1},  {true, 1, 2, 0, 2, 1},  {true, 1, 3, 0, 1, 1},  {true, 1, 4, 0, 4, 1},
    {true, 2, 1, 0, 2, 2},  {true, 2, 2, 0, 4, 2},  {false, 1, 1, 0, 4, 4}, {false, 1, 1, 1, 5, 4},
    {false, 1, 2, 0, 8, 4}, {false, 2, 1, 0, 8, 8},
};

static void test_traffic(void) {
    for (size_t index = 0; index < COUNT_OF(patterns); index++) {
        handmade k;
        handmade_start(&k);
        bool is_shared = patterns[index].is_shared;
        ir_buffer *buffer = is_shared ? &k.shared : &k.plane;
        buffer->lanes = patterns[index].lanes;
        ir_node *at = handmade_affine(&k, k.thread, patterns[index].stride, patterns[index].offset);
        handmade_store(&k, buffer, at, NULL);
        const traffic_count *count = is_shared ? &k.traffic.wavefronts : &k.traffic.sectors;
        tap_check(handmade_run(&k) == FFTGEN_OK && count->used == patterns[index].used &&
                      count->ideal == patterns[index].ideal,
                  "%s[%d * thread + %d] with %d lanes takes %d %s", buffer->name,
                  patterns[index].stride, patterns[index].offset, buffer->lanes,
                  patterns[index].used, is_shared ? "wavefronts" : "sectors");
    }
}

static void test_broadcast(void) {
    handmade k;
    handmade_start(&k);
    handmade_store(&k, &k.shared, k.thread, NULL);
    handmade_mark(&k, IR_BARRIER);
    handmade_load(&k, &k.shared, handmade_integer(&k, 7));
    tap_check(handmade_run(&k) == FFTGEN_OK && k.traffic.wavefronts.used == 2,
              "a broadcast is no bank conflict");
}

int main(int argc, char **argv) {
    tap_start(argc, argv);
    test_arithmetic();
    test_stored_types();
    test_traffic();
    test_broadcast();
    return tap_finish();
}
