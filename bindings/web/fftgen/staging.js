// Gives a launch buffers of its own, for data that lies on the host.
import { checkExtras, roundUp, watched } from "./support.js";

/** @import { Place } from "./arrays.js" */
/** @import { PlanEntry } from "./bundle.js" */
/** @import { Plan } from "./plan.js" */

/**
 * @typedef {object} HostLaunch
 * @property {ArrayBufferView[]} input Each plane from the first byte of its span. Zeros if absent.
 * @property {number} [batch]
 * @property {number} [scale]
 * @property {Record<string, number | Place | ArrayBufferView>} [extras]
 *
 * @typedef {"in" | "in_imag" | "out" | "out_imag"} PlaneName
 */

/** Planes start at multiples of this, which suits every variant. */
const PLANE_ALIGNMENT = 256;

/** @type {(entry: PlanEntry, side: "in" | "out") => PlaneName[]} */
export const planesOf = ({ planes }, side) =>
  /** @type {PlaneName[]} */ ([side, `${side}_imag`]).filter((name) => name in planes);

/** The part of a launch that `span` takes, which leaves out the arrays among its extras. */
export function shapeOf(/** @type {Omit<HostLaunch, "input">} */ { batch, extras = {} }) {
  checkExtras(extras);
  const numbers = Object.entries(extras).filter(([, value]) => typeof value === "number");
  return { batch, extras: /** @type {Record<string, number>} */ (Object.fromEntries(numbers)) };
}

/**
 * Lays the planes and, for an arena, the workspace out in buffers.
 * @type {(plan: Plan, entry: PlanEntry, launch: HostLaunch) =>
 *   {sizes: number[], places: Record<string, {index: number, offset: number}>}}
 */
function layOut(plan, entry, launch) {
  const { in_place: isInPlace, arena: isArena } = entry.shape;
  const [inputs, outputs] = [planesOf(entry, "in"), planesOf(entry, "out")];
  const groups = isInPlace
    ? [0, 1].map((at) => [inputs[at] ?? [], outputs[at] ?? []].flat())
    : [...inputs, ...outputs].map((name) => [name]);
  /** @type {number[]} */
  const sizes = [];
  /** @type {Record<string, {index: number, offset: number}>} */
  const places = {};
  /** @type {(names: string[], first: number, end: number) => void} */
  const add = (names, first, end) => {
    const index = isArena ? 0 : sizes.length;
    const offset = roundUp((sizes[index] ?? 0) - first, PLANE_ALIGNMENT);
    sizes[index] = offset + end;
    for (const name of names) places[name] = { index, offset };
  };
  for (const names of groups.filter(({ length }) => length)) {
    const spans = names.map((name) => plan.span(name, shapeOf(launch)));
    add(names, Math.min(...spans.map((s) => s.first)), Math.max(...spans.map((s) => s.end)));
  }
  if (isArena) add(["workspace"], 0, plan.workspaceBytes(shapeOf(launch)));
  return { sizes, places };
}

/** A launch with its buffers. Use it through `Staging.use`, which frees them. */
export class Staging {
  #device;
  /** @type {GPUBuffer[]} */
  #buffers = [];
  /** @type {{buffer: GPUBuffer, start: number, end: number}[]} The output's planes. */
  #outputs = [];
  /** @type {import("./plan.js").Launch | undefined} */
  #launch;

  /**
   * The data is copied, and `work` is called, before this first waits.
   * @template T
   * @param {GPUDevice} device
   * @param {Plan} plan
   * @param {PlanEntry} entry
   * @param {HostLaunch} launch
   * @param {(staging: Staging) => Promise<T>} work
   * @returns {Promise<T>}
   */
  static async use(device, plan, entry, launch, work) {
    const staging = new Staging(device);
    try {
      return await watched(device, () => {
        staging.#bind(plan, entry, launch);
        return work(staging);
      });
    } finally {
      for (const buffer of staging.#buffers) buffer.destroy();
    }
  }

  /** @private @param {GPUDevice} device */
  constructor(device) {
    this.#device = device;
  }

  /** Runs the transform, as often as asked. */
  submit(times = 1) {
    const encoder = this.#device.createCommandEncoder();
    for (let done = 0; done < times; done++) this.#launch?.encode(encoder);
    this.#device.queue.submit([encoder.finish()]);
  }

  /** Each plane of the output, from the first byte of its span. */
  read() {
    const encoder = this.#device.createCommandEncoder();
    const copies = this.#outputs.map(({ buffer, start, end }) => {
      const lead = start % 4;
      const copy = this.#make(
        end - start + lead,
        GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST,
      );
      encoder.copyBufferToBuffer(buffer, start - lead, copy, 0, copy.size);
      return { copy, lead };
    });
    this.#device.queue.submit([encoder.finish()]);
    return Promise.all(copies.map(async ({ copy, lead }) => {
      await copy.mapAsync(GPUMapMode.READ);
      return new Uint8Array(copy.getMappedRange().slice(lead));
    }));
  }

  /** @param {number} bytes @param {number} usage */
  #make(bytes, usage, mappedAtCreation = false) {
    const most = this.#device.limits.maxBufferSize;
    if (bytes > most) {
      throw new RangeError(`the data needs a maxBufferSize of ${bytes}, and there is ${most}`);
    }
    const size = roundUp(bytes, 4);
    const buffer = this.#device.createBuffer({
      label: "fftgen data",
      size,
      usage,
      mappedAtCreation,
    });
    this.#buffers.push(buffer);
    return buffer;
  }

  /**
   * A storage buffer with each of the `parts` at its offset. Padding past the end is dropped.
   * @param {number} bytes
   * @param {{data: ArrayBufferView, offset: number, most: number}[]} parts
   */
  #fill(bytes, parts) {
    const usage = GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_SRC | GPUBufferUsage.COPY_DST;
    const buffer = this.#make(bytes, usage, parts.length > 0);
    if (!parts.length) return buffer;
    const mapped = new Uint8Array(buffer.getMappedRange());
    for (const { data, offset, most } of parts) {
      mapped.set(
        new Uint8Array(data.buffer, data.byteOffset, Math.min(data.byteLength, most)),
        offset,
      );
    }
    buffer.unmap();
    return buffer;
  }

  /** @param {Plan} plan @param {PlanEntry} entry @param {HostLaunch} launch */
  #bind(plan, entry, launch) {
    const { sizes, places } = layOut(plan, entry, launch);
    const parts = launch.input.map((data, at) => {
      const name = planesOf(entry, "in")[at];
      const { first, end } = plan.span(name, shapeOf(launch));
      return {
        index: places[name].index,
        data,
        offset: places[name].offset + first,
        most: end - first,
      };
    });
    const buffers = sizes.map((bytes, at) =>
      this.#fill(bytes, parts.filter((p) => p.index === at))
    );
    const planes = Object.entries(places).map((
      [name, { index, offset }],
    ) => [name, { buffer: buffers[index], offset }]);
    const extras = Object.entries(launch.extras ?? {}).map(([name, data]) => {
      if (!ArrayBuffer.isView(data)) return [name, data];
      const size = data.byteLength;
      return [name, { buffer: this.#fill(size, [{ data, offset: 0, most: size }]), size }];
    });
    const { batch, scale } = launch;
    this.#launch = plan.bind({
      ...Object.fromEntries(planes),
      batch,
      scale,
      extras: Object.fromEntries(extras),
    });
    this.#outputs = planesOf(entry, "out").map((name) => {
      const { first, end } = plan.span(name, shapeOf(launch));
      const { index, offset } = places[name];
      return { buffer: buffers[index], start: offset + first, end: offset + end };
    });
  }
}
