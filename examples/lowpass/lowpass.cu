/* A low-pass filter in one CUDA kernel. lowpass.h says where fft.cuh comes from.
 *
 *     nvcc -I. lowpass.cu
 */
#include "fft.cuh"
#include "lowpass.h"

__global__ void __launch_bounds__(fft_block_threads) lowpass(float2 *data) {
    __shared__ float2 shared[fft_shared_elements];
    const int thread = threadIdx.x % fft_threads;
    float2 *row = data + (blockIdx.x * fft_transforms + threadIdx.x / fft_threads) * fft_length;

    float2 values[fft_points];
    for (int j = 0; j < fft_points; j++)
        values[j] = row[thread + j * fft_threads];
    fft_forward(values, shared, threadIdx.x);
    for (int j = 0; j < fft_points; j++) {
        const int k = thread + j * fft_threads;
        if (min(k, fft_length - k) >= 32)
            values[j] = make_float2(0, 0);
    }
    fft_inverse(values, shared, threadIdx.x);
    for (int j = 0; j < fft_points; j++)
        row[thread + j * fft_threads] = values[j];
}

static void check(cudaError_t result, int exit_status = EXIT_FAILURE) {
    if (result != cudaSuccess) {
        fprintf(stderr, "%s\n", cudaGetErrorString(result));
        exit(exit_status);
    }
}

int main() {
    static float data[LOWPASS_FLOATS];
    make_two_tones(data);
    float2 *rows = nullptr;
    check(cudaSetDevice(0), 77); // there is no device
    check(cudaMalloc(&rows, sizeof data));
    check(cudaMemcpy(rows, data, sizeof data, cudaMemcpyHostToDevice));
    lowpass<<<LOWPASS_ROWS / fft_transforms, fft_block_threads>>>(rows);
    check(cudaGetLastError());
    check(cudaMemcpy(data, rows, sizeof data, cudaMemcpyDeviceToHost));
    check(cudaFree(rows));
    return check_low_tone(data);
}
