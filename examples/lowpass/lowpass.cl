// A low-pass filter in one OpenCL kernel. It follows fft.cl: see lowpass.h and opencl.c.

__kernel __attribute__((reqd_work_group_size(fft_block_threads, 1, 1))) void lowpass(
    __global float2 *data)
{
    __local float2 shared[fft_shared_elements];
    const int thread = get_local_id(0) % fft_threads;
    __global float2 *row = data + get_global_id(0) / fft_threads * fft_length;

    float2 values[fft_points];
    for (int j = 0; j < fft_points; j++)
        values[j] = row[thread + j * fft_threads];
    fft_forward(values, shared, get_local_id(0));
    for (int j = 0; j < fft_points; j++) {
        const int k = thread + j * fft_threads;
        if (min(k, fft_length - k) >= 32)
            values[j] = 0;
    }
    fft_inverse(values, shared, get_local_id(0));
    for (int j = 0; j < fft_points; j++)
        row[thread + j * fft_threads] = values[j];
}
