/* WGSL, with no extension. A binding that holds anything but one f32 type is an array of words,
 * reached through a pair of functions for each of its buffers. */
#include "gen/print/print.h"

static bool is_words(const binding *self) {
    return self->is_mixed || (!self->buffer->is_index && self->buffer->type != TYPE_F32);
}

/* Threads that own parts of one word must change it atomically. */
static bool is_atomic(const printer *self, const binding *holder) {
    for (const ir_buffer *buffer = self->kernel->buffers; buffer; buffer = buffer->next) {
        if (buffer->is_written && buffer_element_bytes(buffer) < 4 &&
            signature_binding(self->parameters, buffer) == holder)
            return true;
    }
    return false;
}

/* By format. A narrow number is held in the low bits of a word, and its decoder ignores the rest.
 */
static void define_conversions(printer *self, scalar_type type) {
    static const char *const decoders[] = {"f32(extractBits(bitcast<i32>(x), 0u, 8u))",
                                           "f32(x & 0xffu)",
                                           "f32(extractBits(bitcast<i32>(x), 0u, 16u))",
                                           "f32(x & 0xffffu)",
                                           "f32(bitcast<i32>(x))",
                                           "unpack2x16float(x).x",
                                           "bitcast<f32>(x << 16u)"};
    static const char *const encoders[] = {
        "select(bitcast<u32>(i32(clamp(round(x), -128.0, 127.0))) & 0xffu, 0u, size > 0x7f800000u)",
        "select(u32(clamp(round(x), 0.0, 255.0)), 0u, size > 0x7f800000u)",
        "select(bitcast<u32>(i32(clamp(round(x), -32768.0, 32767.0))) & 0xffffu, 0u,\n"
        "                  size > 0x7f800000u)",
        "select(u32(clamp(round(x), 0.0, 65535.0)), 0u, size > 0x7f800000u)",
        /* No float is 2^31 - 1, so the upper limit is chosen after the conversion. */
        "select(select(bitcast<u32>(i32(clamp(round(x), -0x1p31f, 0x1.fffffep30f))), 0x7fffffffu,\n"
        "                         x >= 0x1p31f), 0u, size > 0x7f800000u)",
        /* Rounded first, since pack2x16float may truncate, and is undefined on overflow. */
        "select(pack2x16float(vec2f(select(bitcast<f32>((bits + 0xfffu + ((bits >> 13u) & 1u)) &\n"
        "               0xffffe000u), round(x * 0x1p24f) * 0x1p-24f, size < 0x38800000u), 0.0)),\n"
        "           select(0x7c00u, 0x7e00u, size > 0x7f800000u) | ((bits >> 16u) & 0x8000u),\n"
        "           size >= 0x477ff000u)",
        "select((bits + 0x7fffu + ((bits >> 16u) & 1u)) >> 16u, 0x7fc0u, size > 0x7f800000u)"};
    say(self, "fn from_%s(x: u32) -> f32 {\n    return %s;\n}\n\n", scalar_name(type),
        decoders[type]);
    say(self, "fn to_%s(x: f32) -> u32 {\n    let bits = bitcast<u32>(x);\n", scalar_name(type));
    say(self, "    let size = bits & 0x7fffffffu;\n");
    say(self, "    return %s;\n}\n\n", encoders[type]);
}

/* Opens an accessor, with the word that holds element i and the bit where it starts. */
static void say_place(printer *self, const ir_buffer *buffer) {
    int bytes = buffer_element_bytes(buffer);
    say(self, "    let place = u32(arguments.%s_offset + i);\n", buffer->name);
    if (bytes < 4)
        say(self, "    let word = place / %du;\n    let shift = (place %s %du) * %du;\n", 4 / bytes,
            "%", 4 / bytes, 8 * bytes);
    else
        say(self, "    let word = place * %du;\n", bytes / 4);
}

static void define_load(printer *self, const ir_buffer *buffer, const binding *holder) {
    const char *read = is_atomic(self, holder) ? "atomicLoad(&%s[%s])" : "%s[%s]";
    int bytes = buffer_element_bytes(buffer);
    say(self, "fn load_%s(i: i32) -> %s {\n", buffer->name, element_type(self, buffer));
    say_place(self, buffer);
    say(self, "    let bits = ");
    say(self, read, holder->name, "word");
    say(self, bytes < 4 ? " >> shift;\n" : ";\n");
    if (bytes == 8) {
        bool is_float = buffer->type == TYPE_F32;
        say(self, "    return %svec2u(bits, ", is_float ? "bitcast<vec2f>(" : "");
        say(self, read, holder->name, "word + 1u");
        say(self, "%s);\n}\n\n", is_float ? ")" : "");
    } else if (buffer->lanes == 2) {
        say(self, "    return vec2u(bits, bits >> %du);\n}\n\n", 4 * bytes);
    } else {
        say(self, "    return %s;\n}\n\n",
            buffer->type == TYPE_F32 ? "bitcast<f32>(bits)" : "bits");
    }
}

static void define_store(printer *self, const ir_buffer *buffer, const binding *holder) {
    const char *write =
        is_atomic(self, holder) ? "    atomicStore(&%s[%s], %s);\n" : "    %s[%s] = %s;\n";
    int bytes = buffer_element_bytes(buffer);
    say(self, "fn store_%s(i: i32, x: %s) {\n", buffer->name, element_type(self, buffer));
    say_place(self, buffer);
    if (buffer->type == TYPE_F32)
        say(self, "    let bits = bitcast<u32>(%s);\n", buffer->lanes == 2 ? "x.x" : "x");
    else if (bytes == 8)
        say(self, "    let bits = x.x;\n");
    else if (buffer->lanes == 2)
        say(self, "    let bits = x.x | (x.y << %du);\n", 4 * bytes);
    else
        say(self, "    let bits = x;\n");
    if (bytes < 4) {
        say(self, "    atomicAnd(&%s[word], ~(%s << shift));\n", holder->name,
            bytes == 1 ? "0xffu" : "0xffffu");
        say(self, "    atomicOr(&%s[word], bits << shift);\n", holder->name);
    } else {
        say(self, write, holder->name, "word", "bits");
    }
    if (bytes == 8)
        say(self, write, holder->name, "word + 1u", "bitcast<u32>(x.y)");
    say(self, "}\n\n");
}

static void define_accessors(printer *self) {
    for (scalar_type format = 0; format < TYPE_F32; format++) {
        if (kernel_stores(self->kernel, format))
            define_conversions(self, format);
    }
    for (const ir_buffer *buffer = self->kernel->buffers; buffer; buffer = buffer->next) {
        const binding *holder = signature_binding(self->parameters, buffer);
        if (!holder || !is_words(holder))
            continue;
        if (buffer->is_read)
            define_load(self, buffer, holder);
        if (buffer->is_written)
            define_store(self, buffer, holder);
    }
}

static void open_kernel(printer *self) {
    const signature *parameters = self->parameters;
    say(self, "struct Arguments {\n");
    for (int i = 0; i < parameters->scalar_count; i++)
        say(self, "    %s: %t,\n", parameters->scalars[i].name, parameters->scalars[i].type);
    say(self, "}\n\n");
    for (int i = 0; i < parameters->binding_count; i++) {
        const binding *each = &parameters->bindings[i];
        const char *words = is_atomic(self, each) ? "atomic<u32>" : "u32";
        say(self, "@group(0) @binding(%d) var<storage, %s> %s: array<%s>;\n", i,
            each->is_written ? "read_write" : "read", each->name,
            is_words(each) ? words : element_type(self, each->buffer));
    }
    say(self, "@group(0) @binding(%d) var<uniform> arguments: Arguments;\n",
        parameters->binding_count);
    const ir_buffer *tile = kernel_tile(self->kernel);
    if (tile)
        say(self, "var<workgroup> tile: array<%s, %d>;\n", element_type(self, tile),
            (int)tile->count);
    say(self, "\n");
    define_accessors(self);
    wgsl_define_wide(self);
    wgsl_define_calls(self);
    say(self, "@compute @workgroup_size(%d)\nfn %s(\n", self->kernel->threads, self->kernel->name);
    say(self, "    @builtin(local_invocation_index) invocation: u32,\n"
              "    @builtin(workgroup_id) group: vec3u,\n"
              "    @builtin(num_workgroups) groups: vec3u,\n"
              ") {\n"
              "^let thread = i32(invocation);\n"
              "^let block = i32(group.y * groups.x + group.x);\n");
    for (int i = 0; i < parameters->scalar_count; i++)
        say(self, "^let %s = arguments.%s;\n", parameters->scalars[i].name,
            parameters->scalars[i].name);
    say(self, "^if (block >= blocks) {\n^    return;\n^}\n");
}

/* Says the element, or opens the call that reaches it. True in the second case. */
static bool say_element(printer *self, const ir_node *node, const char *verb) {
    const ir_buffer *buffer = node->buffer;
    const binding *holder = signature_binding(self->parameters, buffer);
    if (!buffer_has_offset(buffer))
        say(self, "%s[%n]", buffer->name, node->operand[0]);
    else if (is_words(holder))
        say(self, "%s_%s(%n", verb, buffer->name, node->operand[0]);
    else
        say(self, "%s[%s_offset + %o]", holder->name, buffer->name, node->operand[0]);
    return holder && is_words(holder);
}

static void load(printer *self, const ir_node *node) {
    say(self, say_element(self, node, "load") ? ")" : "");
}

static void store(printer *self, const ir_node *node) {
    bool is_call = say_element(self, node, "store");
    say(self, is_call ? ", " : " = ");
    say_stored_value(self, node);
    say(self, is_call ? ")" : "");
}

const dialect wgsl_dialect = {
    .integers = {"i32", "vec2u"},
    .formats = {[TYPE_I8] = {"u32", "vec2u", "from_i8($a)", "to_i8($a)"},
                [TYPE_U8] = {"u32", "vec2u", "from_u8($a)", "to_u8($a)"},
                [TYPE_I16] = {"u32", "vec2u", "from_i16($a)", "to_i16($a)"},
                [TYPE_U16] = {"u32", "vec2u", "from_u16($a)", "to_u16($a)"},
                [TYPE_I32] = {"u32", "vec2u", "from_i32($a)", "to_i32($a)"},
                [TYPE_F16] = {"u32", "vec2u", "from_f16($a)", "to_f16($a)"},
                [TYPE_BF16] = {"u32", "vec2u", "from_bf16($a)", "to_bf16($a)"},
                [TYPE_F32] = {"f32", "vec2f", NULL, NULL}},
    .make_pair = "%s(",
    .fma = {"fma"},
    .cast = "$t($a)",
    .select = "select($3, $2, $1)",
    .calls = {[CALL_INFINITY] = "from_bits(0x7f800000u)",
              [CALL_NAN] = "from_bits(0x7fc00000u)",
              [CALL_ABS] = "abs($a)",
              [CALL_ROUND] = "round($a)",
              [CALL_MIN] = "min($a, $b)",
              [CALL_MAX] = "max($a, $b)",
              [CALL_POW] = "power($a, $b)",
              [CALL_SIN] = "sine($a, 0)",
              [CALL_COS] = "sine($a, 1)",
              [CALL_ATAN2] = "angle($a, $b)",
              [CALL_TANH] = "hyperbolic_tangent($a)"},
    .constant = "^let $n = ",
    .zeroed = "^var $n = $t();\n",
    .statements = {[IR_IF] = "^if ($a) {\n",
                   [IR_LOOP] = "^for (var $n = 0; $n < $A; $n++) {\n",
                   [IR_EACH] = "^for (var $n = thread; $n < $A; $n += $b) {\n",
                   [IR_CHOICE] = "^switch ($a) {\n",
                   [IR_CASE] = "^case $i: {\n",
                   [IR_VARIABLE] = "^var $n: $t = $a;\n",
                   [IR_ASSIGN] = "^$a = $b;\n",
                   [IR_BARRIER] = "^storageBarrier();\n^workgroupBarrier();\n",
                   [IR_SHARED_BARRIER] = "^workgroupBarrier();\n"},
    .endings = {[IR_IF] = "^}\n",
                [IR_LOOP] = "^}\n",
                [IR_EACH] = "^}\n",
                [IR_CHOICE] = "^    default: {}\n^}\n",
                [IR_CASE] = "^}\n"},
    .launch = "x * y >= blocks workgroups of %d invocations",
    .open = open_kernel,
    .load = load,
    .store = store,
    .emulate_wide = wgsl_emulate_wide,
    .function = {.constant = {"const ", ";\n"},
                 .table = "const $T = array(",
                 /* Some compilers copy a whole `const` array wherever it is indexed. */
                 .small_table = "var<private> $T = array(",
                 .table_end = ");\n\n",
                 .element = {"$C(", ")"},
                 .longest_row = 1024,
                 .tile = "\nvar<workgroup> $N_tile: array<$E, $#>;\n",
                 .head_start = "fn ",
                 .head = "(values: ptr<function, array<$C, $N_points>>, block_thread: u32) {\n",
                 .arguments = "values, block_thread",
                 .thread = "    let thread = i32(block_thread % $N_threads);\n",
                 .own_tile = "    let tile = i32(block_thread / $N_threads) * $#;\n",
                 .in_tile = "$N_tile[tile + ",
                 .values = "(*values)",
                 .loop = "    for (var j = 0; j < $N_points; j++) {\n"},
    .copy_kernel = "@group(0) @binding(0) var<storage, read> a: array<vec4u>;\n"
                   "@group(0) @binding(1) var<storage, read_write> b: array<vec4u>;\n"
                   "@group(0) @binding(2) var<uniform> place: vec4u;\n"
                   "@compute @workgroup_size($t)\n"
                   "fn copy(@builtin(global_invocation_id) id: vec3u,\n"
                   "        @builtin(num_workgroups) grid: vec3u) {\n"
                   "    let i = id.y * grid.x * $tu + id.x;\n"
                   "    if (i < place.z) { b[place.y + i] = a[place.x + i]; }\n}\n",
};
