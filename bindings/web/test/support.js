// What the browser's tests share.

/** @typedef {(name: string, body: () => unknown) => Promise<void>} Test */

/** @type {(condition: unknown, message: string) => asserts condition} */
export function assert(condition, message) {
  if (!condition) throw new Error(message);
}

/** @type {(device: GPUDevice, size: number) => GPUBuffer} */
export function storage(device, size) {
  const usage = GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_SRC | GPUBufferUsage.COPY_DST;
  return device.createBuffer({ size, usage });
}

/** @type {(device: GPUDevice, buffer: GPUBuffer) => Promise<Uint8Array<ArrayBuffer>>} */
export async function read(device, buffer) {
  const usage = GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST;
  const copy = device.createBuffer({ size: buffer.size, usage });
  const encoder = device.createCommandEncoder();
  encoder.copyBufferToBuffer(buffer, 0, copy, 0, buffer.size);
  device.queue.submit([encoder.finish()]);
  await copy.mapAsync(GPUMapMode.READ);
  const bytes = new Uint8Array(copy.getMappedRange().slice(0));
  copy.destroy();
  return bytes;
}

/**
 * Submits a launch, and gives the number of its dispatches.
 * @type {(device: GPUDevice, launch: import("../fftgen.js").Launch) => number}
 */
export function submit(device, launch) {
  const encoder = device.createCommandEncoder();
  const begin = encoder.beginComputePass.bind(encoder);
  let passes = 0;
  encoder.beginComputePass = (descriptor) => {
    passes++;
    return begin(descriptor);
  };
  launch.encode(encoder);
  device.queue.submit([encoder.finish()]);
  return passes;
}

/** @type {(type: {name: string}, words: string, body: () => unknown) => Promise<void>} */
export async function raises(type, words, body) {
  const error = await Promise.try(body).then(() => "nothing", (reason) => reason);
  assert(error.constructor === type && error.message.includes(words), `it raised ${error}`);
}

/** Hides a value's type, to pass it where it does not belong. @param {unknown} value */
export const wrong = (value) => /** @type {never} */ (value);

/** @type {(got: ArrayLike<number>, expected: number[], tolerance?: number) => void} */
export function assertNear(got, expected, tolerance = 1e-5) {
  const isNear = expected.every((x, at) => Math.abs(got[at] - x) <= tolerance);
  assert(isNear && got.length === expected.length, `it gave ${got}, not ${expected}`);
}

/**
 * Runs tests on a device, and posts each line of TAP to the driver.
 * @param {(test: Test, device: GPUDevice) => Promise<string | void>} suite It may name what it skipped.
 */
export async function report(suite) {
  const say = (/** @type {string} */ body) => fetch("/tap", { method: "POST", body });
  performance.setResourceTimingBufferSize(100000);
  try {
    const adapter = await navigator.gpu?.requestAdapter();
    if (!adapter) throw new Error("the browser has no WebGPU adapter");
    const device = await adapter.requestDevice();
    await say(`# ${navigator.userAgent}, on ${adapter.info.architecture}`);
    let count = 0;

    /** @type {Test} A test also fails if WebGPU reports an error. */
    const test = async (name, body) => {
      device.pushErrorScope("validation");
      const thrown = await Promise.try(body).then(() => "", (error) => `${error?.stack ?? error}`);
      const fault = (await device.popErrorScope())?.message ?? thrown;
      await say(`${fault ? "not ok" : "ok"} ${++count} - ${name}`);
      if (fault) await say(fault.replace(/^/gm, "# "));
    };
    const skipped = await suite(test, device);
    if (skipped) await say(`ok ${++count} - ${skipped}`);
    await say(`1..${count}`);
  } catch (error) {
    await say(`Bail out! ${error}`);
  }
}
