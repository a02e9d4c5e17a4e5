/* fftgen's entrants. build.sh emits the functions, and writes the two lists of them. */
#include "entrant.cuh"

#include "includes.h"

/* The index is hidden from the compiler's front end at each call, as cuFFTDx's is inside its
 * assembly. So only the assembler can move twiddles out of the loop, and it can for both. */
static __device__ __forceinline__ int block_thread(int threads) {
    int index = threadIdx.y * threads + threadIdx.x;
    asm volatile("" : "+r"(index));
    return index;
}

#define FUNCTION(its_kind, name, direction, title)                                                 \
    struct name {                                                                                  \
        using Value = float2;                                                                      \
        static constexpr Kind kind = its_kind;                                                     \
        static constexpr int length = name##_length;                                               \
        static constexpr int threads = name##_threads;                                             \
        static constexpr int transforms = name##_transforms;                                       \
        static constexpr int points = name##_points;                                               \
        static constexpr int shared_bytes = name##_shared_bytes;                                   \
        static __device__ __forceinline__ void run(Value (&values)[points], void *shared) {        \
            name##_##direction(values, static_cast<float2 *>(shared), block_thread(threads));      \
        }                                                                                          \
    };
#include "functions.h"
#undef FUNCTION

std::vector<Entrant> fftgen_entrants() {
#define FUNCTION(its_kind, name, direction, title) entrant_of<name>(title),
    return {
#include "functions.h"
    };
}
