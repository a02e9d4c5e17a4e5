/* CUDA C++. It includes no header, so NVRTC compiles it with no toolkit installed. */
#include "gen/print/print.h"

/* Defines to_NAME, and from_NAME where no cast does that. Floats of 16 bits travel as their bits.
 */
static void define_conversions(printer *self, const cuda_intrinsics *own, scalar_type format) {
    const char *const decoders[FORMAT_COUNT] = {
        [TYPE_F16] = own->from_f16, [TYPE_BF16] = "return __uint_as_float((unsigned)x << 16);"};
    const char *const encoders[FORMAT_COUNT] = {
        [TYPE_I8] = "return x == x ? max(-128, min(127, (int)rint(x))) : 0;",
        [TYPE_U8] = "return x == x ? max(0, min(255, (int)rint(x))) : 0;",
        [TYPE_I16] = "return x == x ? max(-32768, min(32767, (int)rint(x))) : 0;",
        [TYPE_U16] = "return x == x ? max(0, min(65535, (int)rint(x))) : 0;",
        [TYPE_I32] = "if (x >= 2147483647 || x <= -2147483647 - 1)\n"
                     "        return x > 0 ? 2147483647 : -2147483647 - 1;\n"
                     "    return x == x ? (int)rint(x) : 0;",
        [TYPE_F16] = own->to_f16,
        [TYPE_BF16] = "unsigned bits = __float_as_uint(x);\n"
                      "    return x == x ? (bits + 0x7fff + (bits >> 16 & 1)) >> 16 : 0x7fc0;"};
    const format_spelling *formats = self->language->formats;
    const char *name = scalar_name(format);
    const char *real = formats[decoders[format] ? TYPE_F32 : self->kernel->precision].scalar;
    if (decoders[format])
        say(self, "static __device__ inline float from_%s(%s x) {\n    %s\n}\n\n", name,
            formats[format].scalar, decoders[format]);
    if (encoders[format])
        say(self, "static __device__ inline %s to_%s(%s x) {\n    %s\n}\n\n",
            formats[format].scalar, name, real, encoders[format]);
}

static void define_to_odd(printer *self) {
    say(self, "static __device__ inline float to_odd(double x) {\n"
              "    float cut = __double2float_rz(x);\n"
              "    return __uint_as_float(__float_as_uint(cut) | (cut != x));\n}\n\n");
}

static void define_square_root(printer *self, const cuda_intrinsics *own) {
    say(self, "static __device__ inline %t square_root(%t x) {\n    %s\n}\n\n", IR_REAL, IR_REAL,
        self->is_double ? "return sqrt(x);" : own->square_root);
}

void cuda_open_kernel(printer *self, const cuda_intrinsics *own, int resident) {
    const ir_kernel *kernel = self->kernel;
    const signature *parameters = self->parameters;
    const ir_buffer *tile = kernel_tile(kernel);
    if (kernel_has(kernel, IR_ROUND_TO_ODD))
        define_to_odd(self);
    for (scalar_type format = 0; format < FORMAT_COUNT; format++) {
        if (kernel_stores(kernel, format))
            define_conversions(self, own, format);
    }
    if (kernel_calls(kernel, CALL_SQRT))
        define_square_root(self, own);
    cuda_define_joins(self);
    say(self, "extern \"C\" __global__ void __launch_bounds__(%d", kernel->threads);
    if (resident)
        say(self, ", %d", resident);
    say(self, ") %s(", kernel->name);
    /* Tables are not __restrict__: their loads would be hoisted past barriers, and spill. */
    for (int i = 0; i < parameters->binding_count; i++) {
        const binding *each = &parameters->bindings[i];
        say(self, "%s\n    %s%s *%s", i ? "," : "", each->is_written ? "" : "const ",
            element_type(self, each->buffer), each->name);
    }
    for (int i = 0; i < parameters->scalar_count; i++)
        say(self, ",\n    %t %s", parameters->scalars[i].type, parameters->scalars[i].name);
    say(self, ")\n{\n");
    if (parameters->is_shared_dynamic)
        say(self, "^extern __shared__ %s tile[];\n", element_type(self, tile));
    else if (tile)
        say(self, "^__shared__ %s tile[%d];\n", element_type(self, tile), (int)tile->count);
    if (kernel_has(kernel, IR_EXPECT))
        say(self, "^__shared__ unsigned long long mailbox[1];\n^open_mailbox(mailbox);\n");
    if (kernel_has(kernel, IR_THREAD) || kernel_has(kernel, IR_EACH) ||
        kernel_has(kernel, IR_TICKET))
        say(self, "^const int thread = threadIdx.x;\n");
    if (kernel_has(kernel, IR_BLOCK))
        say(self, "^const int block = blockIdx.x;\n");
}

static void open_kernel(printer *self) {
    static const cuda_intrinsics ptx = {
        .from_f16 = "float y;\n    asm(\"cvt.f32.f16 %0, %1;\" : \"=f\"(y) : \"h\"(x));\n"
                    "    return y;",
        .to_f16 = "unsigned short y;\n    asm(\"cvt.rn.f16.f32 %0, %1;\" : \"=h\"(y) : \"f\"(x));\n"
                  "    return y;",
        /* The correctly rounded one branches, and takes ten instructions for the last half unit. */
        .square_root = "float y;\n    asm(\"sqrt.approx.f32 %0, %1;\" : \"=f\"(y) : \"f\"(x));\n"
                       "    return y;"};
    cuda_open_kernel(self, &ptx, self->kernel->resident);
}

static void load(printer *self, const ir_node *node) {
    static const char *const patterns[] = {[CACHE_DEFAULT] = "$m[$a]",
                                           [CACHE_STREAM] = "__ldcs(&$m[$a])",
                                           [CACHE_COHERENT] = "__ldcg(&$m[$a])"};
    say_node(self, patterns[node->cache], node);
}

static void store(printer *self, const ir_node *node) {
    const ir_node *rank = node->operand[4];
    bool is_call = rank || node->cache == CACHE_STREAM;
    if (rank)
        say(self, "%stile, %n, %n, ", node->integer ? "post(mailbox, " : "send(", node->operand[0],
            rank);
    else
        say_node(self, is_call ? "__stcs(&$m[$a], " : "$m[$a] = ", node);
    say_stored_value(self, node);
    say(self, is_call ? ")" : "");
}

const dialect cuda_dialect = {
    .integers = {"int", "long long"},
    .wide_suffix = "LL",
    .formats = {[TYPE_I8] = {"signed char", "char2", NULL, "to_i8($a)"},
                [TYPE_U8] = {"unsigned char", "uchar2", NULL, "to_u8($a)"},
                [TYPE_I16] = {"short", "short2", NULL, "to_i16($a)"},
                [TYPE_U16] = {"unsigned short", "ushort2", NULL, "to_u16($a)"},
                [TYPE_I32] = {"int", "int2", NULL, "to_i32($a)"},
                [TYPE_F16] = {"unsigned short", "ushort2", "from_f16($a)", "to_f16($a)"},
                [TYPE_BF16] = {"unsigned short", "ushort2", "from_bf16($a)", "to_bf16($a)"},
                [TYPE_F32] = {"float", "float2", NULL, NULL},
                [TYPE_F64] = {"double", "double2", NULL, NULL}},
    .make_pair = "make_%s(",
    .fma = {"fmaf", "fma"},
    .cast = "($t)$A",
    .select = "$1 ? $2 : $3",
    .calls = {[CALL_INFINITY] = "($t)__int_as_float(0x7f800000)",
              [CALL_NAN] = "($t)__int_as_float(0x7fc00000)",
              [CALL_SQRT] = "square_root($a)"},
    .constant = "^const $t $n = ",
    .zeroed = "^$t $n = {};\n",
    .statements =
        {C_STATEMENTS, [IR_BARRIER] = "^__syncthreads();\n",
         [IR_CLUSTER_ARRIVE] = "^asm volatile(\"barrier.cluster.arrive;\" ::: \"memory\");\n",
         [IR_RELAXED_ARRIVE] =
             "^asm volatile(\"barrier.cluster.arrive.relaxed;\" ::: \"memory\");\n",
         [IR_CLUSTER_WAIT] = "^asm volatile(\"barrier.cluster.wait;\" ::: \"memory\");\n",
         [IR_EXPECT] = "^expect(mailbox, $s * $A);\n", [IR_RECEIVE] = "^receive(mailbox, $i);\n",
         [IR_AWAIT_EARLIER] = "^await_earlier_kernels();\n",
         [IR_PREFETCH] = "^asm volatile(\"prefetch.global.L2 [%0];\" :: \"l\"(&$m[$a]));\n",
         [IR_TICKET] = "^__shared__ int ticket;\n"
                       "^if (thread == 0)\n"
                       "^    ticket = atomicAdd(&$m[$a], 1);\n"
                       "^__syncthreads();\n"
                       "^const int $n = ticket;\n",
         [IR_SIGNAL] = "^__syncthreads();\n^if (thread == 0)\n^    count_up(&$m[$a]);\n",
         [IR_AWAIT] = "^if (thread == 0)\n^    wait_for(&$m[$a], $b);\n^__syncthreads();\n"},
    .endings = C_ENDINGS,
    .launch = "<<<blocks, %d>>>",
    .open = open_kernel,
    .load = load,
    .store = store,
    .function = {.doubles = "",
                 .constant = {"constexpr int ", ";\n"},
                 .table = "static __device__ const $E $T[$#] = {",
                 .table_end = "};\n\n",
                 .element = {"{", "}"},
                 .head_start = "static __device__ __forceinline__ void ",
                 .head = "(\n    $C (&values)[$N_points], $C *shared, int block_thread)\n{\n",
                 .arguments = "values, shared, block_thread",
                 .thread = "    const int thread = (unsigned)block_thread % $N_threads;\n",
                 .own_tile =
                     "    $E *tile = ($E *)shared + (unsigned)block_thread / $N_threads * $#;\n",
                 .in_tile = "tile[",
                 .values = "values",
                 .loop = "#pragma unroll\n    for (int j = 0; j < $N_points; j++) {\n",
                 .warp_barrier = "^__syncwarp();\n"},
    .copy_kernel = "extern \"C\" __global__ void copy(const uint4 *__restrict__ a,\n"
                   "        uint4 *__restrict__ b, int from, int to, int count) {\n"
                   "    int i = blockIdx.x * $t + threadIdx.x;\n"
                   "    if (i < count) b[to + i] = a[from + i];\n}\n",
};
