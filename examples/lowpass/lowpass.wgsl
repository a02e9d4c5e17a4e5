// A low-pass filter in one WGSL kernel. It follows fft.wgsl: see lowpass.h and webgpu.c.

@group(0) @binding(0) var<storage, read_write> data: array<vec2f>;

@compute @workgroup_size(fft_block_threads)
fn lowpass(@builtin(local_invocation_index) index: u32, @builtin(workgroup_id) group: vec3u) {
    let thread = index % fft_threads;
    let row = (group.x * fft_transforms + index / fft_threads) * fft_length;

    var values: array<vec2f, fft_points>;
    for (var j = 0u; j < fft_points; j++) {
        values[j] = data[row + thread + j * fft_threads];
    }
    fft_forward(&values, index);
    for (var j = 0u; j < fft_points; j++) {
        let k = thread + j * fft_threads;
        if (min(k, fft_length - k) >= 32) {
            values[j] = vec2f();
        }
    }
    fft_inverse(&values, index);
    for (var j = 0u; j < fft_points; j++) {
        data[row + thread + j * fft_threads] = values[j];
    }
}
