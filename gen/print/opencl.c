/* OpenCL C 1.2. Half precision is storage only, so it needs no extension. */
#include "gen/print/print.h"

#define DOUBLES "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n\n"

/* No variable can be a half. So one is held as the float of the same value, and the calls that load
 * and store it do the converting. */
static bool is_half(const ir_buffer *buffer) {
    return !buffer->is_index && buffer->type == TYPE_F16;
}

static void define_bf16(printer *self) {
    say(self, "ushort to_bf16(float x) {\n    uint bits = as_uint(x);\n"
              "    return isnan(x) ? 0x7fc0u : (bits + 0x7fffu + (bits >> 16 & 1u)) >> 16;\n}\n\n");
}

static void define_to_odd(printer *self) {
    say(self, "float to_odd(double x) {\n    float cut = convert_float_rtz(x);\n"
              "    return as_float(as_uint(cut) | (cut != x));\n}\n\n");
}

static void open_kernel(printer *self) {
    const ir_kernel *kernel = self->kernel;
    const signature *parameters = self->parameters;
    if (self->is_double || kernel_stores(kernel, TYPE_F64))
        say(self, DOUBLES);
    if (kernel_has(kernel, IR_ROUND_TO_ODD))
        define_to_odd(self);
    if (kernel_stores(kernel, TYPE_BF16))
        define_bf16(self);
    say(self, "__kernel __attribute__((reqd_work_group_size(%d, 1, 1))) void %s(", kernel->threads,
        kernel->name);
    for (int i = 0; i < parameters->binding_count; i++) {
        const binding *each = &parameters->bindings[i];
        say(self, "%s\n    __global %s%s *%s", i ? "," : "", each->is_written ? "" : "const ",
            is_half(each->buffer) ? "half" : element_type(self, each->buffer), each->name);
    }
    for (int i = 0; i < parameters->scalar_count; i++)
        say(self, ",\n    %t %s", parameters->scalars[i].type, parameters->scalars[i].name);
    say(self, ")\n{\n");
    const ir_buffer *tile = kernel_tile(kernel);
    if (tile)
        say(self, "^__local %s tile[%d];\n", element_type(self, tile), (int)tile->count);
    if (kernel_has(kernel, IR_THREAD) || kernel_has(kernel, IR_EACH))
        say(self, "^const int thread = get_local_id(0);\n");
    if (kernel_has(kernel, IR_BLOCK))
        say(self, "^const int block = get_group_id(0);\n");
    for (const ir_buffer *buffer = kernel->buffers; buffer; buffer = buffer->next) {
        if (buffer_has_offset(buffer))
            say(self, "^%s += %s%s_offset;\n", buffer->name,
                is_half(buffer) && buffer->lanes == 2 ? "2 * " : "", buffer->name);
    }
}

/* A half's index goes into the pointer, since vload's own offset is unsigned. */
static void load(printer *self, const ir_node *node) {
    if (!is_half(node->buffer))
        say_node(self, "$m[$a]", node);
    else if (node->buffer->lanes == 2)
        say_node(self, "vloada_half2(0, $m + 2L * $A)", node);
    else
        say_node(self, "vload_half(0, &$m[$a])", node);
}

static void store(printer *self, const ir_node *node) {
    const ir_buffer *buffer = node->buffer;
    if (!is_half(buffer)) {
        say_node(self, "$m[$a] = ", node);
        say_stored_value(self, node);
        return;
    }
    say(self, buffer->lanes == 2 ? "vstorea_half2_rte(" : "vstore_half_rte(");
    say_stored_value(self, node);
    say(self, ", 0, %s + %dL * %o)", buffer->name, buffer->lanes, node->operand[0]);
}

const dialect opencl_dialect = {
    .integers = {"int", "long"},
    .wide_suffix = "L",
    .formats = {[TYPE_I8] = {"char", "char2", NULL, "convert_char_sat_rte($a)"},
                [TYPE_U8] = {"uchar", "uchar2", NULL, "convert_uchar_sat_rte($a)"},
                [TYPE_I16] = {"short", "short2", NULL, "convert_short_sat_rte($a)"},
                [TYPE_U16] = {"ushort", "ushort2", NULL, "convert_ushort_sat_rte($a)"},
                [TYPE_I32] = {"int", "int2", NULL, "convert_int_sat_rte($a)"},
                [TYPE_F16] = {"float", "float2", "$A", "$A"},
                [TYPE_BF16] = {"ushort", "ushort2", "as_float((uint)$A << 16)", "to_bf16($a)"},
                [TYPE_F32] = {"float", "float2", NULL, NULL},
                [TYPE_F64] = {"double", "double2", NULL, NULL}},
    .make_pair = "(%s)(",
    .fma = {"fma", "fma"},
    .cast = "($t)$A",
    .select = "$1 ? $2 : $3",
    .calls = {[CALL_INFINITY] = "($t)INFINITY", [CALL_NAN] = "($t)NAN"},
    .constant = "^const $t $n = ",
    .zeroed = "^$t $n = 0;\n",
    .statements =
        {C_STATEMENTS, [IR_BARRIER] = "^barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);\n",
         [IR_SHARED_BARRIER] = "^barrier(CLK_LOCAL_MEM_FENCE);\n"},
    .endings = C_ENDINGS,
    .launch = "one work-group of %d work-items for each block",
    .open = open_kernel,
    .load = load,
    .store = store,
    .function = {.doubles = DOUBLES,
                 .constant = {"enum { ", " };\n"},
                 .table = "__constant $E $T[$#] = {",
                 .table_end = "};\n\n",
                 .element = {"($C)(", ")"},
                 .table_bytes = 64 << 10,
                 .head_start = "__attribute__((always_inline)) void ",
                 .head = "(\n    $C values[$N_points], __local $C *shared, int block_thread)\n{\n",
                 .arguments = "values, shared, block_thread",
                 .thread = "    const int thread = (uint)block_thread % $N_threads;\n",
                 .own_tile = "    __local $E *tile = (__local $E *)shared + (uint)block_thread / "
                             "$N_threads * $#;\n",
                 .in_tile = "tile[",
                 .values = "values",
                 .loop = "#pragma unroll\n    for (int j = 0; j < $N_points; j++) {\n"},
    .copy_kernel = "kernel __attribute__((reqd_work_group_size($t, 1, 1)))\n"
                   "void copy(global const uint4 *restrict a, global uint4 *restrict b,\n"
                   "        int from, int to, int count) {\n"
                   "    int i = get_global_id(0);\n"
                   "    if (i < count) b[to + i] = a[from + i];\n}\n",
};
