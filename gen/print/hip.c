/* HIP C++, which is CUDA's dialect without what only NVIDIA's GPUs have. */
#include "gen/print/print.h"

#include <string.h>

static void open_kernel(printer *self) {
    static const cuda_intrinsics portable = {
        .from_f16 = "return __builtin_bit_cast(_Float16, x);",
        .to_f16 = "return __builtin_bit_cast(unsigned short, (_Float16)x);",
        .square_root = "return sqrtf(x);"};
    say(self, "#ifndef __HIPCC_RTC__\n#include <hip/hip_runtime.h>\n#endif\n\n");
    /* Here a second bound would count wavefronts on a SIMD unit, and not blocks. */
    cuda_open_kernel(self, &portable, 0);
}

/* HIP has no hints for the caches. */
static void load(printer *self, const ir_node *node) {
    say_node(self, "$m[$a]", node);
}

static void store(printer *self, const ir_node *node) {
    say_node(self, "$m[$a] = ", node);
    say_stored_value(self, node);
}

dialect hip_dialect(void) {
    /* A kernel whose blocks reach or wait for each other is refused. */
    const char *statements[IR_OP_COUNT] = {C_STATEMENTS, [IR_BARRIER] =
                                                             cuda_dialect.statements[IR_BARRIER]};
    dialect self = cuda_dialect;
    memcpy(self.statements, statements, sizeof statements);
    self.open = open_kernel;
    self.load = load;
    self.store = store;
    self.function.warp_barrier = NULL;
    return self;
}
