/* The device functions through which blocks of a CUDA kernel reach and wait for each other. */
#include "gen/print/print.h"

/* Ends a statement that stores the pair x in another block's tile. `more` adds operands. */
static void say_store_operands(printer *self, const char *more) {
    const char *holder = self->is_double ? "d" : "f";
    say(self,
        "                 :: \"r\"(remote(tile, rank) + index * (unsigned)sizeof x), \"%s\"(x.x),\n"
        "                    \"%s\"(x.y)%s : \"memory\");\n}\n\n",
        holder, holder, more);
}

static void define_mailbox(printer *self) {
    say(self, "%s",
        "// A mailbox counts the bytes that other blocks of the cluster have sent to this one.\n"
        "static __device__ inline void open_mailbox(void *mailbox) {\n"
        "    if (threadIdx.x == 0)\n"
        "        asm volatile(\"mbarrier.init.shared.b64 [%0], 1;\"\n"
        "                     \"fence.mbarrier_init.release.cluster;\"\n"
        "                     :: \"r\"(shared(mailbox)) : \"memory\");\n"
        "    __syncthreads();\n"
        "}\n\n"
        "// Frees the tile for them. Only shared memory needs the fence, and that is far cheaper.\n"
        "static __device__ inline void expect(void *mailbox, int bytes) {\n"
        "    if (threadIdx.x == 0)\n"
        "        asm volatile(\"mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;\"\n"
        "                     :: \"r\"(shared(mailbox)), \"r\"(bytes) : \"memory\");\n"
        "#if __CUDACC_VER_MAJOR__ >= 13\n"
        "    asm volatile(\"fence.release.sync_restrict::shared::cta.cluster;\" ::: \"memory\");\n"
        "#else\n"
        "    asm volatile(\"fence.acq_rel.cluster;\" ::: \"memory\");\n"
        "#endif\n"
        "}\n\n"
        "// Here too only shared memory needs the fence.\n"
        "static __device__ inline void receive(void *mailbox, int phase) {\n"
        "    asm volatile(\"{ .reg .pred done; again: mbarrier.try_wait.parity\"\n"
        "#if __CUDACC_VER_MAJOR__ >= 13\n"
        "                 \".relaxed.cluster.shared.b64 done, [%0], %1; @!done bra again; }\"\n"
        "                 \"fence.acquire.sync_restrict::shared::cluster.cluster;\"\n"
        "#else\n"
        "                 \".acquire.cluster.shared.b64 done, [%0], %1; @!done bra again; }\"\n"
        "#endif\n"
        "                 :: \"r\"(shared(mailbox)), \"r\"(phase) : \"memory\");\n"
        "}\n\n");
    say(self,
        "static __device__ inline void post(void *mailbox, %t *tile, int index, int rank, %t x) "
        "{\n",
        IR_PAIR, IR_PAIR);
    say(self, "    asm volatile(\"st.async.shared::cluster.mbarrier::complete_tx::bytes.v2.%s\"\n",
        scalar_name(self->kernel->precision));
    say(self, "                 \" %s;\"\n", "[%0], {%1, %2}, [%3]");
    say_store_operands(self, ", \"r\"(remote(mailbox, rank))");
}

static void define_sending(printer *self) {
    say(self, "%s",
        "static __device__ inline unsigned shared(const void *place) {\n"
        "    return __cvta_generic_to_shared(place);\n"
        "}\n\n"
        "// The same place in the shared memory of another block of the cluster.\n"
        "static __device__ inline unsigned remote(const void *local, int rank) {\n"
        "    unsigned address = shared(local);\n"
        "    asm(\"mapa.shared::cluster.u32 %0, %0, %1;\" : \"+r\"(address) : \"r\"(rank));\n"
        "    return address;\n"
        "}\n\n");
    say(self, "static __device__ inline void send(%t *tile, int index, int rank, %t x) {\n",
        IR_PAIR, IR_PAIR);
    say(self, "    asm volatile(\"st.shared::cluster.v2.%s %s;\"\n",
        scalar_name(self->kernel->precision), "[%0], {%1, %2}");
    say_store_operands(self, "");
}

/* A kernel could also let the next one start before its own blocks have ended. That is slower,
 * since the next one's blocks then crowd onto the multiprocessors that happen to have room. */
static void define_overlap(printer *self) {
    say(self, "%s",
        "// It does nothing unless the kernel was launched to overlap with the one before.\n"
        "static __device__ inline void await_earlier_kernels() {\n"
        "#if __CUDA_ARCH__ >= 900\n"
        "    asm volatile(\"griddepcontrol.wait;\" ::: \"memory\");\n"
        "#endif\n"
        "}\n\n");
}

void cuda_define_joins(printer *self) {
    if (kernel_has(self->kernel, IR_AWAIT_EARLIER))
        define_overlap(self);
    if (kernel_has(self->kernel, IR_CLUSTER_WAIT))
        define_sending(self);
    if (kernel_has(self->kernel, IR_EXPECT))
        define_mailbox(self);
    if (kernel_has(self->kernel, IR_TICKET))
        say(self, "%s",
            "static __device__ inline void count_up(int *counter) {\n"
            "    asm volatile(\"red.release.gpu.add.s32 [%0], 1;\" :: \"l\"(counter) : "
            "\"memory\");\n"
            "}\n\n"
            "static __device__ inline void wait_for(int *counter, int count) {\n"
            "    for (int seen = 0; seen < count;)\n"
            "        asm volatile(\"ld.acquire.gpu.s32 %0, [%1];\" : \"=r\"(seen) : "
            "\"l\"(counter)\n"
            "                     : \"memory\");\n"
            "}\n\n");
}
