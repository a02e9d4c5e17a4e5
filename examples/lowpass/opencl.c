/* Runs lowpass.cl. It links nothing of fftgen's.
 *
 *     cc opencl.c -lOpenCL -lm
 *     ./a.out fft.cl lowpass.cl
 */
#include "../opencl_start.h"
#include "lowpass.h"

static cl_kernel compile(cl_context context, const char *source) {
    cl_int result = CL_SUCCESS;
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &result);
    check_opencl(result);
    check_opencl(clBuildProgram(program, 0, NULL, "", NULL, NULL));
    cl_kernel kernel = clCreateKernel(program, "lowpass", &result);
    check_opencl(result);
    clReleaseProgram(program);
    return kernel;
}

int main(int argc, char **argv) {
    static float data[LOWPASS_FLOATS];
    if (argc != 3) {
        fprintf(stderr, "usage: %s fft.cl lowpass.cl\n", argv[0]);
        return EXIT_FAILURE;
    }
    make_two_tones(data);
    cl_context context = NULL;
    cl_command_queue queue = start_opencl(&context);
    cl_mem rows = make_buffer(context, sizeof data, data);
    cl_kernel kernel = compile(context, read_sources(argv[1], argv[2]));

    /* The kernel has declared fft_block_threads as its work-group size. */
    size_t threads[3] = {0};
    check_opencl(clGetKernelWorkGroupInfo(kernel, NULL, CL_KERNEL_COMPILE_WORK_GROUP_SIZE,
                                          sizeof threads, threads, NULL));
    size_t items = LOWPASS_BLOCKS * threads[0];
    check_opencl(clSetKernelArg(kernel, 0, sizeof(cl_mem), &rows));
    check_opencl(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, threads, 0, NULL, NULL));
    check_opencl(clEnqueueReadBuffer(queue, rows, CL_TRUE, 0, sizeof data, data, 0, NULL, NULL));

    clReleaseKernel(kernel);
    clReleaseMemObject(rows);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
    return check_low_tone(data);
}
