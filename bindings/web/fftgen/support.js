// Small arithmetic, checks of the caller's arguments, and WebGPU's limits and errors.

/** @type {(value: number, multiple: number) => number} */
export const roundUp = (value, multiple) => Math.ceil(value / multiple) * multiple;

/** @type {(name: string, value: unknown, least?: number) => number} */
export function integer(name, value, least = -Infinity) {
  if (typeof value !== "number" || !Number.isSafeInteger(value)) {
    throw new TypeError(`${name} must be an integer, and is the ${typeof value} ${value}`);
  }
  if (value < least) throw new RangeError(`${name} is ${value}, and must be at least ${least}`);
  return value;
}

/** @type {(value: unknown) => boolean} False for a Map or an array, whose entries would be missed. */
export const isPlainObject = (value) => Object.prototype.toString.call(value) === "[object Object]";

/** @type {(extras: unknown) => void} */
export function checkExtras(extras) {
  if (!isPlainObject(extras)) {
    throw new TypeError("the extras must be an object, with a key for each");
  }
}

/** @type {(device: GPUDevice) => void} */
export function checkDevice(device) {
  if (!device?.createComputePipelineAsync) throw new TypeError("the device must be a GPUDevice");
}

/** @type {(what: string, object: object, known: string[]) => void} */
export function refuseUnknown(what, object, known) {
  const key = Object.entries(object).find(([k, v]) => v !== undefined && !known.includes(k))?.[0];
  if (key) throw new TypeError(`unknown ${what} '${key}': expected ${known.join(", ") || "none"}`);
}

/** @type {(limits: GPUSupportedLimits) => number} The most of one buffer that a kernel can bind. */
export const reachOf = (limits) =>
  Math.min(limits.maxStorageBufferBindingSize, limits.maxBufferSize, 2 ** 31 - 4);

/**
 * Runs `work`, and turns what WebGPU reports of it into a rejection.
 * @template T
 * @param {GPUDevice} device
 * @param {() => T} work
 */
export async function watched(device, work) {
  device.pushErrorScope("out-of-memory");
  device.pushErrorScope("validation");
  const result = new Promise((/** @type {(value: T) => void} */ resolve) => resolve(work()));
  const reports = [device.popErrorScope(), device.popErrorScope()];
  const [outcome] = await Promise.allSettled([result]);
  const error = (await Promise.all(reports)).find((report) => report);
  if (error) throw new Error(error.message, { cause: error });
  if (outcome.status === "rejected") throw outcome.reason;
  return outcome.value;
}
