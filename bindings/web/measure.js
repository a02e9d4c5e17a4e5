// The error and the time of a problem on a WebGPU device. docs/web.md is the manual.
// SPDX-License-Identifier: MIT
import { planEntry } from "./fftgen/bundle.js";
import { generateFor } from "./fftgen/generated.js";
import { Plan } from "./fftgen/plan.js";
import { planesOf, Staging } from "./fftgen/staging.js";
import { checkDevice, refuseUnknown } from "./fftgen/support.js";
import { Instance, requestOf } from "./fftgen/wasm.js";

/** @import { PlanEntry } from "./fftgen/bundle.js" */
/** @import { HostLaunch } from "./fftgen/staging.js" */
/** @import { Region } from "./fftgen/wasm.js" */

/**
 * @typedef {object} Options
 * @property {string} [schedule] A whole or partial schedule.
 * @property {Record<string, string>} [functions] Lua texts, by their names in `load=` and `store=`.
 * @property {Record<string, number>} [extras] Each `?`. Other extras are invented if need be.
 */

/** A submission is timed on the host, so it must be long enough to hide the wait for it. */
const LEAST_SECONDS = 0.05;
const MOST_LAUNCHES = 4096;
const LAPS = 5;

/**
 * @template T
 * @param {GPUDevice} device
 * @param {string} problem
 * @param {Options} options
 * @param {(plan: Plan, entry: PlanEntry, instance: Instance,
 *   startTrial: () => HostLaunch & {output: Region[]}) => Promise<T>} work
 */
async function withPlan(device, problem, options, work) {
  checkDevice(device);
  if (typeof problem !== "string") throw new TypeError("the problem must be a string");
  refuseUnknown("option", options, ["schedule", "functions", "extras"]);
  const { extras = {}, ...generating } = options;
  if (!Object.values(extras).every(Number.isFinite)) {
    throw new TypeError("each extra must be a finite number");
  }
  const request = { ...requestOf(problem, generating), extras, action: "start_trial" };
  const bundle = await generateFor(device, problem, generating);
  const instance = await Instance.create();

  function startTrial() {
    const trial = /** @type {{batch: number, in: Region[], out: Region[],
      extras: Record<string, number | Region>}} */
      (instance.call(request));
    const invented = Object.entries(trial.extras).map((
      [name, value],
    ) => [name, typeof value === "number" ? value : instance.bytes(value)]);
    return {
      batch: trial.batch,
      input: trial.in.map((region) => instance.bytes(region)),
      output: trial.out,
      extras: { ...Object.fromEntries(invented), ...extras },
    };
  }

  const plan = await Plan.create(device, bundle);
  try {
    return await work(plan, planEntry(bundle), instance, startTrial);
  } finally {
    plan.destroy();
  }
}

/**
 * Runs a problem on random input, and compares the output with the reference of `fftgen check`.
 * @param {GPUDevice} device
 * @param {string} problem
 * @param {Options} [options]
 * @returns {Promise<{error: number, bound: number, ok: boolean, batch: number}>} The error is
 *   relative, in the L2 norm. `batch` is how many items were run at once.
 */
export function check(device, problem, options = {}) {
  return withPlan(device, problem, options, async (plan, entry, instance, startTrial) => {
    for (;;) {
      const trial = startTrial();
      const planes = await Staging.use(device, plan, entry, trial, (staging) => {
        staging.submit();
        return staging.read();
      });
      trial.output.forEach((region, at) =>
        instance.bytes(region).set(planes[at].subarray(0, region.bytes))
      );
      const verdict = /** @type {{error: number?, bound: number?, wants_more: boolean}} */ (
        instance.call({ action: "judge_trial" })
      );
      const [error, bound] = [verdict.error ?? NaN, verdict.bound ?? NaN];
      if (!verdict.wants_more) return { error, bound, ok: error <= bound, batch: trial.batch ?? 1 };
    }
  });
}

/**
 * Times a problem's whole batch, on zeros that stay on the device.
 * @param {GPUDevice} device
 * @param {string} problem
 * @param {Options} [options]
 * @returns {Promise<{seconds: number, bytes: number}>} The median time of one launch, and the bytes
 *   that its input and output span.
 */
export function bench(device, problem, options = {}) {
  return withPlan(device, problem, options, (plan, entry, _instance, startTrial) => {
    const launch = { input: [], extras: startTrial().extras };
    const bytes = [...planesOf(entry, "in"), ...planesOf(entry, "out")]
      .map((name) => plan.span(name, { extras: options.extras }))
      .reduce((sum, { first, end }) => sum + end - first, 0);
    return Staging.use(device, plan, entry, launch, async (staging) => {
      /** @param {number} launches */
      async function lap(launches) {
        const start = performance.now();
        staging.submit(launches);
        await device.queue.onSubmittedWorkDone();
        return (performance.now() - start) / 1000;
      }
      await lap(1);
      let launches = 1;
      while (launches < MOST_LAUNCHES && await lap(launches) < LEAST_SECONDS) launches *= 4;
      const laps = [];
      while (laps.length < LAPS) laps.push(await lap(launches) / launches);
      return { seconds: laps.sort((a, b) => a - b)[LAPS >> 1], bytes };
    });
  });
}
