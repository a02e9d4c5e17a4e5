// The work on the GPU: pixels to spectrum, a gain on each frequency, and back to pixels.
import { Plan } from "../fftgen.js";
import { verify } from "./verify.js";

export const MOST_NOTCHES = 32;

const SHADER = `
override WIDTH: i32;
override HEIGHT: i32;
struct Settings { blur: f32, edges: f32, count: f32, notches: array<vec4f, ${MOST_NOTCHES}> }
@group(0) @binding(0) var<uniform> settings: Settings;
@group(0) @binding(1) var<storage> spectrum: array<vec2f>;
@group(0) @binding(2) var<storage, read_write> kept: array<vec2f>;
@group(0) @binding(3) var<storage, read_write> picture: array<u32>;

// The same for f and -f, so that the result is real. The mean always stays.
fn gain(f: vec2f) -> f32 {
  let square = dot(f, f);
  if (square == 0) { return 1; }
  var gain = exp(-square * settings.blur) * (1 - exp(-square * settings.edges));
  for (var i = 0; i < i32(settings.count); i++) {
    let notch = settings.notches[i].xy;
    gain *= smoothstep(0.010, 0.018, min(distance(f, notch), distance(f, -notch)));
  }
  return gain;
}

// A real image's spectrum is symmetric, so only the columns from 0 to WIDTH / 2 are stored.
fn bin(f: vec2i, channel: i32) -> i32 {
  let stored = select(f, -f, f.x < 0);
  return (channel * HEIGHT + (stored.y + HEIGHT) % HEIGHT) * (WIDTH / 2 + 1) + stored.x;
}

// One invocation for each pixel of the spectrum's picture, whose centre is frequency 0.
@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let size = vec2i(WIDTH, HEIGHT);
  let pixel = vec2i(id.xy);
  if (any(pixel >= size)) { return; }
  let f = pixel - size / 2;
  let factor = gain(vec2f(f) / vec2f(size));
  var glow = 0.0;
  for (var channel = 0; channel < 3; channel++) {
    let at = bin(f, channel);
    if (f.x >= 0 || -2 * f.x == WIDTH) { kept[at] = factor * spectrum[at]; }
    glow += length(spectrum[at]);
  }
  // A lone peak is one pixel: widen it so that it can be seen.
  let points = f32(WIDTH) * f32(HEIGHT);
  for (var i = 0; i < 25; i++) {
    let near = clamp(f + vec2i(i % 5, i / 5) - 2, -size / 2, size / 2);
    let peak = length(spectrum[bin(near, 1)]);
    if (peak > 1.2 * points) { glow = max(glow, 3 * peak); }
  }
  let level = saturate(log2((glow + 1) / sqrt(points)) / 11);
  let colour = smoothstep(vec3f(0, 0.3, -0.5), vec3f(0.7, 1, 1.3), vec3f(level));
  picture[pixel.y * WIDTH + pixel.x] = pack4x8unorm(vec4f(colour * mix(0.18, 1, factor), 1));
}`;

/**
 * @typedef {object} Settings Frequencies are in cycles a pixel.
 * @property {number} highest Where the low-pass filter falls to 1/e.
 * @property {number} lowest Where the high-pass filter comes within 1/e of 1.
 * @property {number[][]} notches
 */

/** @param {GPUDevice} device @param {GPUBuffer} buffer */
async function read(device, buffer) {
  const usage = GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST;
  const copy = device.createBuffer({ size: buffer.size, usage });
  const encoder = device.createCommandEncoder();
  encoder.copyBufferToBuffer(buffer, 0, copy, 0, buffer.size);
  device.queue.submit([encoder.finish()]);
  await copy.mapAsync(GPUMapMode.READ);
  const bytes = copy.getMappedRange().slice(0);
  copy.destroy();
  return bytes;
}

/**
 * Generates the transforms for an image's size, runs them on it, and checks both.
 * @param {GPUDevice} device
 * @param {ImageData} image
 */
export async function createFilter(device, image) {
  const { width, height, data } = image;
  const spectrumBytes = 3 * height * ((width >> 1) + 1) * 8;
  const most = Math.min(device.limits.maxStorageBufferBindingSize, device.limits.maxBufferSize);
  if (spectrumBytes > most) {
    throw new Error(`Its spectrum takes ${spectrumBytes} bytes, and this GPU can bind ${most}.`);
  }

  // The red, green and blue of RGBA pixels are read and written where they lie.
  const [shape, strides] = [`${height}x${width} batch=3`, `1,${4 * width},4`];
  const [forward, inverse, pipeline] = await Promise.all([
    Plan.create(device, `r2c f32 ${shape} in-type=u8 in-strides=${strides}`),
    Plan.create(device, `c2r f32 ${shape} out-type=u8 out-strides=${strides} norm=backward`),
    device.createComputePipelineAsync({
      layout: "auto",
      compute: {
        module: device.createShaderModule({ code: SHADER }),
        constants: { WIDTH: width, HEIGHT: height },
      },
    }),
  ]);

  const { STORAGE, UNIFORM, COPY_SRC, COPY_DST } = GPUBufferUsage;
  const buffers = [data.length, data.length, data.length, spectrumBytes, spectrumBytes]
    .map((size) => device.createBuffer({ size, usage: STORAGE | COPY_SRC | COPY_DST }));
  const [original, picture, result, spectrum, kept] = buffers;
  const settings = device.createBuffer({ size: 16 + 16 * MOST_NOTCHES, usage: UNIFORM | COPY_DST });
  const group = device.createBindGroup({
    layout: pipeline.getBindGroupLayout(0),
    entries: [settings, spectrum, kept, picture].map((buffer, binding) => ({
      binding,
      resource: { buffer },
    })),
  });
  const synthesise = inverse.bind({ in: kept, out: result });

  device.queue.writeBuffer(original, 0, data);
  // The inverse leaves this alpha alone.
  device.queue.writeBuffer(result, 0, new Uint8Array(result.size).fill(255));
  const encoder = device.createCommandEncoder();
  forward.bind({ in: original, out: spectrum }).encode(encoder);
  inverse.bind({ in: spectrum, out: result }).encode(encoder);
  device.queue.submit([encoder.finish()]);
  const [floats, bytes] = await Promise.all([read(device, spectrum), read(device, result)]);
  const changed = new Uint8Array(bytes)
    .reduce((count, byte, at) => count + Number(at % 4 < 3 && byte !== data[at]), 0);

  return {
    verdict: { ...verify(image, new Float32Array(floats)), changed },

    /**
     * Filters the image, and gives pictures of the spectrum and the result.
     * @param {Settings} filter
     */
    async apply({ highest, lowest, notches }) {
      const head = [highest ** -2, Math.min(lowest ** -2, 1e18), notches.length, 0];
      const words = [...head, ...notches.flatMap(([u, v]) => [u, v, 0, 0])];
      device.queue.writeBuffer(settings, 0, new Float32Array(words));
      const encoder = device.createCommandEncoder();
      const pass = encoder.beginComputePass();
      pass.setPipeline(pipeline);
      pass.setBindGroup(0, group);
      pass.dispatchWorkgroups(Math.ceil(width / 8), Math.ceil(height / 8));
      pass.end();
      synthesise.encode(encoder);
      device.queue.submit([encoder.finish()]);
      const pictures = await Promise.all([read(device, picture), read(device, result)]);
      return pictures.map((bytes) => new ImageData(new Uint8ClampedArray(bytes), width));
    },

    destroy() {
      for (const each of [forward, inverse, settings, ...buffers]) each.destroy();
    },
  };
}
