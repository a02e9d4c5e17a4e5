// The generator, for browsers, workers, Node and Deno. It needs no GPU. docs/web.md is the manual.
// SPDX-License-Identifier: MIT
import { reachOf } from "./fftgen/support.js";
import { Instance, requestOf } from "./fftgen/wasm.js";

/** @import { Region } from "./fftgen/wasm.js" */

/**
 * @typedef {{target: string, threads: number, shared_bytes: number,
 *   [key: string]: string | number | boolean}} Profile As `fftgen devices --json` prints one.
 *
 * @typedef {object} Options
 * @property {string | string[]} [target] The default is "wgsl".
 * @property {string | Profile} [arch] A profile, or the names of built-in ones.
 * @property {string} [schedule] A whole or partial schedule.
 * @property {Record<string, string>} [functions] Lua texts, by their names in `load=` and `store=`.
 * @property {boolean} [portable] Adds variants for devices that cannot run the schedule.
 */

/**
 * The files that `fftgen emit` would write, by name.
 * @param {string | string[]} problems
 * @param {Options} [options]
 * @returns {Promise<Map<string, Uint8Array<ArrayBuffer>>>}
 */
export async function emit(problems, options = {}) {
  const request = requestOf(problems, options);
  const instance = await Instance.create();
  const { files } = /** @type {{files: Record<string, Region>}} */ (
    instance.call({ ...request, action: "emit" })
  );
  return new Map(Object.entries(files).map(([name, file]) => [name, instance.bytes(file).slice()]));
}

/**
 * What `fftgen explain` would print for one problem and one target.
 * @param {string} problem
 * @param {Options} [options]
 * @returns {Promise<string>}
 */
export async function explain(problem, options = {}) {
  const request = requestOf(problem, options);
  if (request.problems.length > 1 || request.targets.length > 1) {
    throw new TypeError("explain takes one problem and one target");
  }
  const answer = (await Instance.create()).call({ ...request, action: "explain" });
  return /** @type {{description: string}} */ (answer).description;
}

/**
 * A device's limits, for the option `arch`.
 * @param {GPUDevice | GPUAdapter} device
 * @returns {Profile}
 */
export function profileOf({ limits }) {
  return {
    target: "wgsl",
    id: "webgpu",
    name: "this WebGPU device",
    is_gpu: true,
    threads: Math.min(limits.maxComputeInvocationsPerWorkgroup, limits.maxComputeWorkgroupSizeX),
    shared_bytes: limits.maxComputeWorkgroupStorageSize,
    binding_bytes: reachOf(limits),
  };
}
