/* The one kernel in which both libraries' device functions are timed. It loads a row, transforms it
 * several times over in registers, and stores it.
 *
 * Both lay values out alike. A thread's values[j] is the element thread + j * threads of its row.
 * In a real transform an element is two samples or one frequency, and one more holds the frequency
 * n/2. */
#ifndef FFTGEN_BENCH_DEVICE_FUNCTIONS_ENTRANT_CUH
#define FFTGEN_BENCH_DEVICE_FUNCTIONS_ENTRANT_CUH

#include <vector>

enum Kind { c2c, r2c, c2r };

/* The elements of a row in memory, which leaves out the frequency n/2. */
__host__ __device__ constexpr int row_elements(Kind kind, int length) {
    return kind == c2c ? length : length / 2;
}

/* Each array has so many elements, which L2 holds. Later blocks go over the same rows again. */
constexpr int array_elements = 1 << 18;

struct Entrant {
    Kind kind;
    int length;
    const char *name;
    void (*kernel)(const float2 *in, float2 *out, int repeats);
    dim3 block; /* the threads of one transform, by the transforms */
    int shared_bytes;
};

std::vector<Entrant> cufftdx_entrants();
std::vector<Entrant> fftgen_entrants();

/* `Function` has the constants kind, length, threads, transforms, points and shared_bytes, the
 * type Value, and run(values, shared). */
template <class Function>
__global__ void __launch_bounds__(Function::threads *Function::transforms)
    transform_repeatedly(const float2 *in, float2 *out, int repeats) {
    extern __shared__ float4 shared[];
    constexpr int elements = row_elements(Function::kind, Function::length);
    constexpr int held = elements / Function::threads;
    const unsigned row = blockIdx.x * Function::transforms + threadIdx.y;
    const unsigned first = row * elements % array_elements + threadIdx.x;

    using Value = typename Function::Value;
    Value values[Function::points];
#pragma unroll
    for (int j = 0; j < held; j++) {
        const float2 element = in[first + j * Function::threads];
        values[j] = Value{element.x, element.y};
    }
#pragma unroll 1
    for (int repeat = 0; repeat < repeats; repeat++) {
        /* The first element becomes the two real frequencies, 0 and n/2, and the other way. */
        if constexpr (Function::kind == c2r) {
            values[held] = Value{values[0].y, 0.0f};
            values[0].y = threadIdx.x == 0 ? 0.0f : values[0].y;
        }
        Function::run(values, shared);
        if constexpr (Function::kind == r2c)
            values[0].y = threadIdx.x == 0 ? values[held].x : values[0].y;
    }
#pragma unroll
    for (int j = 0; j < held; j++)
        out[first + j * Function::threads] = make_float2(values[j].x, values[j].y);
}

template <class Function> Entrant entrant_of(const char *name) {
    return {Function::kind,
            Function::length,
            name,
            transform_repeatedly<Function>,
            dim3(Function::threads, Function::transforms),
            Function::shared_bytes};
}

#endif
