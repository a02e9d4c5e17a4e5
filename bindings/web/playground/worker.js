// Generates, times and checks one problem, and posts each result as it comes. The page ends this
// worker when it is given another problem.
import { emit, explain, profileOf } from "../generator.js";
import { bench, check } from "../measure.js";

/**
 * @typedef {{name: string, target: string, arch?: string}} Choice
 * @typedef {{problem: string, schedule?: string, functions: Record<string, string>,
 *   extras: Record<string, number>, choices: Choice[]}} Job
 *
 * @typedef {{schedule: string, sources: [string, string][], seconds: number, bytes: number}} Kernels
 * @typedef {object} Results Each is absent until it is known.
 * @property {string} [adapter]
 * @property {Record<string, Kernels | Error>} kernels By the choice's name.
 * @property {Awaited<ReturnType<typeof bench>> | Error} [time]
 * @property {Awaited<ReturnType<typeof check>> | Error} [verdict]
 */

/** @type {(error: Error) => Error} WebGPU's own errors cannot be posted. */
const plain = (error) => new Error(error.message);

async function openDevice() {
  const adapter = await navigator.gpu?.requestAdapter();
  if (!adapter) throw new Error("This needs WebGPU, and https or localhost.");
  const { maxBufferSize, maxStorageBufferBindingSize } = adapter.limits;
  return adapter.requestDevice({ requiredLimits: { maxBufferSize, maxStorageBufferBindingSize } });
}

/** @type {(problem: string, options: import("../generator.js").Options) => Promise<Kernels>} */
async function generate(problem, options) {
  const schedule = await explain(problem, options);
  const start = performance.now();
  const files = [...await emit(problem, options)];
  const seconds = (performance.now() - start) / 1000;
  /** @type {[string, string][]} */
  const texts = files.filter(([name]) => !name.endsWith(".bin"))
    .map(([name, bytes]) => [name, new TextDecoder().decode(bytes)]);
  const [manifest, ...kernels] = texts;
  const bytes = files.reduce((sum, [, { length }]) => sum + length, 0);
  return { schedule, sources: [...kernels, manifest], seconds, bytes };
}

/** @param {Job} job */
async function work({ problem, schedule, functions, extras, choices }) {
  /** @type {Results} */
  const results = { kernels: {} };
  const device = await openDevice().catch(plain);
  const own = device instanceof Error ? undefined : profileOf(device);
  for (const { name, target, arch } of choices) {
    const options = { target, arch: target === "wgsl" ? own : arch, schedule, functions };
    results.kernels[name] = await generate(problem, options).catch(plain);
    postMessage(results);
  }
  if (device instanceof Error) return postMessage({ ...results, time: device, verdict: device });
  const { description, vendor, architecture } = device.adapterInfo;
  results.adapter = description || `${vendor} ${architecture}`.trim();
  results.time = await bench(device, problem, { schedule, functions, extras }).catch(plain);
  postMessage(results);
  results.verdict = await check(device, problem, { schedule, functions, extras }).catch(plain);
  postMessage(results);
}

addEventListener("message", ({ data }) => work(data));
