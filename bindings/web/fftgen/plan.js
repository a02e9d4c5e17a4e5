// A plan: one problem's pipelines, tables and workspace on a device, and the launches bound to it.
import { attach, attachPlanes, extentOf, spanOf, takeExtras } from "./arrays.js";
import { buffersOf, Bundle, planEntry } from "./bundle.js";
import { evaluate } from "./formula.js";
import { checkOverlaps } from "./overlap.js";
import { callOf, callsOf, sizeRounds } from "./rounds.js";
import { settle } from "./shape.js";
import { checkDevice, integer, reachOf, refuseUnknown, roundUp, watched } from "./support.js";
import { runTyped, snapshot } from "./typed.js";

/** @import { Arrays, Buffers, Place } from "./arrays.js" */
/** @import { Kernel, Manifest, PlanEntry, Variant } from "./bundle.js" */
/** @import { Values } from "./formula.js" */
/** @import { Call } from "./rounds.js" */
/** @import { Settled, Shape } from "./shape.js" */
/** @import { Numbers, RunOptions } from "./typed.js" */

/**
 * @typedef {object} Launch
 * @property {(encoder: GPUCommandEncoder) => void} encode Records the transform,
 *   any number of times.
 *
 * @typedef {object} PlanOptions
 * @property {number} [workspaceLimit] The most bytes of workspace for a launch.
 * @property {string} [schedule] A whole or partial schedule.
 * @property {Record<string, string>} [functions] Lua texts, by their names in `load=` and `store=`.
 */

const WORKSPACE_ALIGNMENT = 16;

/** @type {(variant: Variant) => Kernel[]} */
const kernelsOf = (variant) => [...variant.setup ?? [], ...variant.launches];

/** @type {(options: PlanOptions) => number} */
const limitIn = ({ workspaceLimit }) =>
  integer("workspaceLimit", workspaceLimit ?? Number.MAX_SAFE_INTEGER, 0);

/** One problem's kernels and tables on one device. */
export class Plan {
  #device;
  #entry;
  /** The most of one buffer that a kernel can bind. */
  #reach;
  #workspaceLimit;
  /** @type {Variant[]} */
  #variants = [];
  /** @type {Map<Kernel, GPUComputePipeline>} */
  #pipelines = new Map();
  /** @type {Map<string | undefined, GPUBuffer>} */
  #tables = new Map();
  /** @type {GPUBuffer[]} Each larger than the next. Earlier launches still use the smaller. */
  #workspaces = [];
  /** @type {Bundle | undefined} Kept by a convolution, for its filter's problem. */
  #bundle;
  /** @type {Promise<Plan> | undefined} */
  #filterPlan;
  #isDestroyed = false;

  /**
   * Generates kernels for a problem and compiles them. The first such call loads the generator.
   * @overload
   * @param {GPUDevice} device
   * @param {string} problem Such as "r2c f32 1080x1920".
   * @param {PlanOptions} [options]
   * @returns {Promise<Plan>}
   */
  /**
   * Compiles a bundle's kernels.
   * @overload
   * @param {GPUDevice} device
   * @param {Bundle} bundle
   * @param {string} [problem] One of `bundle.problems`. Optional if there is only one.
   * @param {Pick<PlanOptions, "workspaceLimit">} [options]
   * @returns {Promise<Plan>}
   */
  /**
   * @param {GPUDevice} device
   * @param {string | Bundle} source
   * @param {string | PlanOptions} [second]
   * @param {PlanOptions} [options]
   * @returns {Promise<Plan>}
   */
  static async create(device, source, second, options = {}) {
    checkDevice(device);
    if (source instanceof Bundle) {
      refuseUnknown("option", options, ["workspaceLimit"]);
      return await Plan.#compiled(device, source, /** @type {string} */ (second), limitIn(options));
    }
    if (typeof source !== "string" || typeof second === "string") {
      throw new TypeError("give a problem's text, or a bundle that must come from Bundle.load");
    }
    const given = second ?? {};
    refuseUnknown("option", given, ["workspaceLimit", "schedule", "functions"]);
    const limit = limitIn(given);
    const { generateFor } = await import("./generated.js");
    return Plan.#compiled(device, await generateFor(device, source, given), undefined, limit);
  }

  /**
   * @internal
   * @param {GPUDevice} device
   * @param {Bundle} bundle
   * @param {string | undefined} problem
   * @param {number} workspaceLimit
   */
  static async #compiled(device, bundle, problem, workspaceLimit) {
    const plan = new Plan(device, planEntry(bundle, problem), workspaceLimit);
    try {
      await plan.#load(bundle);
    } catch (error) {
      plan.destroy();
      throw error;
    }
    return plan;
  }

  /** @private @param {GPUDevice} device @param {PlanEntry} entry @param {number} workspaceLimit */
  constructor(device, entry, workspaceLimit) {
    this.#device = device;
    this.#entry = entry;
    this.#reach = reachOf(device.limits);
    this.#workspaceLimit = Math.min(workspaceLimit, this.#reach);
    /** @readonly The problem, in its canonical form. */
    this.problem = entry.problem;
    /** @readonly For a convolution, the problem that turns filters into the extra `spectrum`. */
    this.filterProblem = entry.filter;
    /** @readonly What `bind` takes besides each `?`. A buffer's `bytes` is 0 if any size serves. */
    this.extras = (entry.extras ?? []).map((e) => ({ ...e, bytes: evaluate(e.bytes ?? "0", {}) }));
  }

  /**
   * The bytes that a plane spans, counted from its index 0. `first` is 0 unless a stride is
   * negative, and `end` is a multiple of 4.
   * @param {"in" | "in_imag" | "out" | "out_imag"} plane
   * @param {Shape} [shape]
   */
  span(plane, shape = {}) {
    refuseUnknown("plane", { [plane]: true }, Object.keys(this.#entry.planes));
    const { values } = settle(this.#entry, shape);
    if (!values.count) return { first: 0, end: 0 };
    const { first, end } = spanOf(extentOf(this.#entry.planes[plane], values), 0, values.count);
    return { first, end: roundUp(end, 4) };
  }

  /** The workspace that a launch needs, wherever its planes lie. @param {Shape} [shape] */
  workspaceBytes(shape = {}) {
    const { values } = settle(this.#entry, shape);
    if (!values.count) return 0;
    const sizes = this.#variants.map((each) => sizeRounds(each, values, this.#workspaceLimit));
    return Math.max(...sizes.map(({ bytes }) => bytes));
  }

  /**
   * Checks a launch and makes its bind groups.
   * @param {Buffers & Shape} launch
   * @returns {Launch}
   */
  bind(launch) {
    this.#checkAlive();
    if (!launch || launch instanceof GPUBuffer) throw new TypeError("bind takes {in, out, ...}");
    const { scale = 1 } = launch;
    if (typeof scale !== "number") throw new TypeError("the scale must be a number");
    const shape = settle(this.#entry, launch);
    return this.#record(shape.values.count ? this.#calls(launch, shape, scale) : []);
  }

  /**
   * Copies an array to the device, transforms it, and reads the result. Complex values are
   * interleaved. A planar side is two arrays, [real, imaginary]. The result has the type that
   * the problem stores.
   * @template {Numbers | Numbers[]} [Output=Float32Array<ArrayBuffer>]
   * @param {Numbers | Numbers[]} input
   * @param {RunOptions} [options]
   * @returns {Promise<Output>}
   */
  async run(input, options = {}) {
    this.#checkAlive();
    refuseUnknown("option", options, ["batch", "scale", "extras", "filter"]);
    const { filter, ...launch } = options;
    if (filter !== undefined) {
      if (launch.extras?.spectrum) throw new TypeError("give a filter or its spectrum, not both");
      // The caller may write to its arrays again as soon as this first waits.
      input = snapshot(input);
      const extras = Object.entries(launch.extras ?? {}).map(([name, x]) => [name, snapshot(x)]);
      const spectrum = await this.#spectrumOf(snapshot(filter));
      launch.extras = { ...Object.fromEntries(extras), spectrum };
    } else if (this.filterProblem && !launch.extras?.spectrum) {
      throw new TypeError(`${this.problem} needs the option \`filter\`, or the extra 'spectrum'`);
    }
    const result = await runTyped(this.#device, this, this.#entry, input, launch, "the input");
    return /** @type {Output} */ (result);
  }

  /** @param {Numbers} filter */
  async #spectrumOf(filter) {
    if (!this.#bundle) throw new TypeError(`${this.problem} takes no filter`);
    const plan = await (this.#filterPlan ??= Plan.#compiled(
      this.#device,
      this.#bundle,
      this.filterProblem,
      this.#workspaceLimit,
    ));
    return runTyped(this.#device, plan, plan.#entry, filter, {}, "the filter");
  }

  /** Frees the tables and the workspace. Submit what has been encoded first. */
  destroy() {
    this.#isDestroyed = true;
    for (const buffer of [...this.#tables.values(), ...this.#workspaces]) buffer.destroy();
    this.#filterPlan?.then((plan) => plan.destroy(), () => {});
  }

  #checkAlive() {
    if (this.#isDestroyed) throw new Error(`the plan for ${this.problem} has been destroyed`);
  }

  /**
   * Why the device cannot run a variant, if it cannot.
   * @param {Variant} variant
   * @param {Manifest} manifest
   */
  #refusal(variant, { tables }) {
    const { limits } = this.#device;
    const { threads, shared, f64, progress, cluster = 1 } = variant.requires;
    if (f64 || progress || +cluster > 1) return "it needs features that WebGPU lacks";
    const bound = kernelsOf(variant).map(buffersOf);
    const tableBytes = bound.flat().map(({ table }) => table ? tables[table].bytes : 0);
    const isLate = this.#entry.shape.arguments.length > 0;
    const workspace = isLate ? 0 : evaluate(variant.workspace, { count: 1 });
    /** @type {[string, number, number][]} */
    const needs = [
      ["maxComputeInvocationsPerWorkgroup", +threads, limits.maxComputeInvocationsPerWorkgroup],
      ["maxComputeWorkgroupSizeX", +threads, limits.maxComputeWorkgroupSizeX],
      ["maxComputeWorkgroupStorageSize", +shared, limits.maxComputeWorkgroupStorageSize],
      [
        "maxStorageBuffersPerShaderStage",
        Math.max(...bound.map((list) => list.length)),
        limits.maxStorageBuffersPerShaderStage,
      ],
      ["maxStorageBufferBindingSize", Math.max(workspace, ...tableBytes), this.#reach],
      ["workspaceLimit", workspace, this.#workspaceLimit],
    ];
    const unmet = needs.find(([, needed, offered]) => needed > offered);
    return unmet && `it needs a ${unmet[0]} of ${unmet[1]}, and there is ${unmet[2]}`;
  }

  /** @param {Bundle} bundle */
  async #load(bundle) {
    if (this.filterProblem) this.#bundle = bundle;
    let refusal;
    for (const variant of this.#entry.variants) {
      refusal = this.#refusal(variant, bundle.manifest);
      if (refusal) continue;
      this.#variants.push(variant);
      if (!variant.when) break;
    }
    if (!this.#variants.length) throw new RangeError(`cannot run ${this.problem}: ${refusal}`);

    const kernels = this.#variants.flatMap(kernelsOf);
    const tables = new Set(kernels.flatMap(buffersOf).flatMap(({ table }) => table ?? []));
    await Promise.all([
      ...kernels.map((kernel) => this.#compile(bundle, kernel)),
      ...[...tables].map((name) => this.#makeTable(bundle, name)),
    ]);
    await watched(this.#device, () => {
      const setup = this.#variants.flatMap((variant) => variant.setup ?? []);
      const job = { arrays: {}, tables: this.#tables, values: {}, scale: 1 };
      const encoder = this.#device.createCommandEncoder();
      this.#record(setup.map((kernel) => callOf(job, kernel, 0, 1))).encode(encoder);
      this.#device.queue.submit([encoder.finish()]);
    });
  }

  /** @param {Bundle} bundle @param {Kernel} kernel */
  async #compile(bundle, kernel) {
    const device = this.#device;
    const code = new TextDecoder().decode(await bundle.file(kernel.source));
    /** @type {GPUBufferBindingType[]} */
    const types = buffersOf(kernel).map((b) =>
      b.access === "write" ? "storage" : "read-only-storage"
    );
    types.push("uniform");
    const entries = types.map((type, binding) => (
      { binding, visibility: GPUShaderStage.COMPUTE, buffer: { type } }
    ));
    const label = kernel.source;
    const pipeline = await watched(device, () =>
      device.createComputePipelineAsync({
        label,
        layout: device.createPipelineLayout({
          bindGroupLayouts: [device.createBindGroupLayout({ entries })],
        }),
        compute: { module: device.createShaderModule({ label, code }), entryPoint: kernel.kernel },
      }));
    this.#pipelines.set(kernel, pipeline);
  }

  /** @param {Bundle} bundle @param {string} name */
  async #makeTable(bundle, name) {
    const { bytes, file } = bundle.manifest.tables[name];
    const data = file && await bundle.file(file);
    this.#checkAlive();
    await watched(this.#device, () => {
      const buffer = this.#makeBuffer(name, bytes, GPUBufferUsage.STORAGE, data || undefined);
      this.#tables.set(name, buffer);
    });
  }

  /**
   * @param {string} label
   * @param {number} bytes
   * @param {number} usage
   * @param {Uint8Array} [data]
   */
  #makeBuffer(label, bytes, usage, data) {
    const size = roundUp(bytes, 4);
    const buffer = this.#device.createBuffer({ label, size, usage, mappedAtCreation: !!data });
    if (data) {
      new Uint8Array(buffer.getMappedRange()).set(data);
      buffer.unmap();
    }
    return buffer;
  }

  /** A device has one queue, so launches can share a workspace. @param {number} bytes */
  #keptWorkspace(bytes) {
    const size = this.#workspaces[0]?.size ?? 0;
    if (size < bytes) {
      const grown = Math.max(bytes, Math.min(2 * size, this.#workspaceLimit));
      const usage = GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_DST;
      this.#workspaces.unshift(this.#makeBuffer("fftgen workspace", grown, usage));
    }
    return this.#workspaces[0];
  }

  /**
   * The first variant that suits the arrays' alignment and the extras.
   * @param {Arrays} arrays
   * @param {Place | undefined} workspace
   * @param {Values} values
   */
  #choose(arrays, workspace, values) {
    const workspaceOffset = workspace instanceof GPUBuffer ? 0 : workspace?.offset ?? 0;
    /** @type {Values} */
    const known = { ...values, workspace_address: workspaceOffset };
    for (const [name, { offset }] of Object.entries(arrays)) known[`${name}_address`] = offset;
    const variant = this.#variants.find(({ when }) => evaluate(when ?? "1", known));
    if (!variant) throw new RangeError(`no variant of ${this.problem} suits these buffers`);
    return variant;
  }

  /** @param {Buffers & Shape} launch @param {Settled} shape @param {number} scale */
  #calls(launch, { values, layouts }, scale) {
    const arrays = attachPlanes(this.#entry, launch, values);
    takeExtras(this.#entry, launch.extras, values, arrays);
    const variant = this.#choose(arrays, launch.workspace, values);
    const { most, bytes } = sizeRounds(variant, values, this.#workspaceLimit);
    if (bytes) {
      const place = launch.workspace ?? this.#keptWorkspace(bytes);
      const extent = { step: 0, first: 0, end: bytes };
      arrays.workspace = attach("workspace", place, extent, WORKSPACE_ALIGNMENT, 1);
    }
    checkOverlaps(arrays, layouts, this.#entry.shape.in_place);
    return callsOf({ arrays, tables: this.#tables, values, scale }, variant, most, this.#reach);
  }

  /** @param {Call[]} calls @returns {Launch} */
  #record(calls) {
    const device = this.#device;
    const steps = calls.map(({ kernel, blocks, windows, scalars, clear }) => {
      const pipeline = /** @type {GPUComputePipeline} */ (this.#pipelines.get(kernel));
      const data = new Uint8Array(scalars.buffer);
      const buffer = this.#makeBuffer(
        "fftgen arguments",
        data.length,
        GPUBufferUsage.UNIFORM,
        data,
      );
      const entries = [...windows, { buffer }].map((resource, binding) => ({ binding, resource }));
      const group = device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries });
      const rows = Math.ceil(blocks / device.limits.maxComputeWorkgroupsPerDimension) || 1;
      return { pipeline, group, columns: Math.ceil(blocks / rows), rows, clear };
    });
    return {
      encode: (encoder) => {
        this.#checkAlive();
        if (!encoder?.beginComputePass) throw new TypeError("encode takes a GPUCommandEncoder");
        for (const { pipeline, group, columns, rows, clear } of steps) {
          if (clear) encoder.clearBuffer(clear.buffer, clear.offset, clear.size);
          const pass = encoder.beginComputePass({ label: pipeline.label });
          pass.setPipeline(pipeline);
          pass.setBindGroup(0, group);
          pass.dispatchWorkgroups(columns, rows);
          pass.end();
        }
      },
    };
  }
}
