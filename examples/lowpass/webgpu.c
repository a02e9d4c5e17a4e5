/* Runs lowpass.wgsl. libfftgen-rt only opens the device here, and moves the data.
 *
 *     cc webgpu.c $(pkg-config --cflags --libs fftgen-rt) -lwgpu_native -lm
 *     ./a.out fft.wgsl lowpass.wgsl
 */
#include "../example.h"
#include "lowpass.h"

#include <fftgen-webgpu.h>
#include <webgpu.h>

static WGPUComputePipeline compile(WGPUDevice gpu, const char *source) {
    WGPUShaderSourceWGSL code = {.chain.sType = WGPUSType_ShaderSourceWGSL,
                                 .code = {source, WGPU_STRLEN}};
    WGPUShaderModule module = wgpuDeviceCreateShaderModule(
        gpu, &(WGPUShaderModuleDescriptor){.nextInChain = &code.chain});
    WGPUComputePipelineDescriptor descriptor = {
        .compute = {.module = module, .entryPoint = {"lowpass", WGPU_STRLEN}}};
    WGPUComputePipeline pipeline = wgpuDeviceCreateComputePipeline(gpu, &descriptor);
    wgpuShaderModuleRelease(module);
    return pipeline;
}

static void run(WGPUDevice gpu, WGPUQueue queue, WGPUComputePipeline pipeline, WGPUBuffer rows) {
    WGPUBindGroupEntry entry = {.buffer = rows, .size = WGPU_WHOLE_SIZE};
    WGPUBindGroupDescriptor descriptor = {.layout =
                                              wgpuComputePipelineGetBindGroupLayout(pipeline, 0),
                                          .entryCount = 1,
                                          .entries = &entry};
    WGPUBindGroup group = wgpuDeviceCreateBindGroup(gpu, &descriptor);
    WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(gpu, NULL);
    WGPUComputePassEncoder pass = wgpuCommandEncoderBeginComputePass(encoder, NULL);
    wgpuComputePassEncoderSetPipeline(pass, pipeline);
    wgpuComputePassEncoderSetBindGroup(pass, 0, group, 0, NULL);
    wgpuComputePassEncoderDispatchWorkgroups(pass, LOWPASS_BLOCKS, 1, 1);
    wgpuComputePassEncoderEnd(pass);
    wgpuComputePassEncoderRelease(pass);
    WGPUCommandBuffer commands = wgpuCommandEncoderFinish(encoder, NULL);
    wgpuQueueSubmit(queue, 1, &commands);
    wgpuCommandBufferRelease(commands);
    wgpuCommandEncoderRelease(encoder);
    wgpuBindGroupRelease(group);
    wgpuBindGroupLayoutRelease(descriptor.layout);
}

int main(int argc, char **argv) {
    static float data[LOWPASS_FLOATS];
    if (argc != 3) {
        fprintf(stderr, "usage: %s fft.wgsl lowpass.wgsl\n", argv[0]);
        return EXIT_FAILURE;
    }
    make_two_tones(data);
    fftgen_device *device = NULL;
    fftgen_buffer rows;
    WGPUDevice gpu = NULL;
    WGPUQueue queue = NULL;
    CHECK(fftgen_device_open("webgpu", &device));
    CHECK(fftgen_webgpu_handles(device, &gpu, &queue));
    CHECK(fftgen_buffer_create(device, sizeof data, &rows));
    CHECK(fftgen_buffer_write(device, rows, data, sizeof data));

    WGPUComputePipeline pipeline = compile(gpu, read_sources(argv[1], argv[2]));
    run(gpu, queue, pipeline, rows.handle);
    CHECK(fftgen_buffer_read(device, rows, data, sizeof data));

    wgpuComputePipelineRelease(pipeline);
    fftgen_buffer_destroy(device, rows);
    fftgen_device_close(device);
    return check_low_tone(data);
}
