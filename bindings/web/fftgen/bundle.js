// Reads a bundle, and finds a problem's plan in it. docs/bundle-format.md describes the manifest.
import { shapeFromProblem } from "./problem_shape.js";

/**
 * The manifest. Every string that stands for a number is a formula.
 * @typedef {{planes?: string[], table?: string, extra?: string, access?: string,
 *   type?: string, value: string}} Argument
 * @typedef {{name: string, type: string, element?: number, bytes?: string,
 *   default?: number}} Extra
 * @typedef {{kernel: string, source: string, blocks: string, clear?: string,
 *   arguments: Argument[]}} Kernel
 * @typedef {{schedule: string, requires: Record<string, number | boolean>, when?: string,
 *   chunk: string, workspace: string, setup?: Kernel[], launches: Kernel[]}} Variant
 * @typedef {{element: number, step: string, first: string, end: string}} PlaneEntry
 * @typedef {{stride: string, extent: string}} DimensionEntry
 * @typedef {{name: string, least?: number, default?: string, divisor?: number}} LateArgument
 * @typedef {{batch: number, is_single: boolean, in_place: boolean, arena: boolean,
 *   in_type: string, out_type: string, in: DimensionEntry[], out: DimensionEntry[],
 *   batch_dimensions: number, arguments: LateArgument[],
 *   frames?: {name: string, count: string}}} ShapeEntry
 * @typedef {{problem: string, target: string, variants: Variant[], extras?: Extra[],
 *   filter?: string, planes: Record<string, PlaneEntry>, shape: ShapeEntry}} PlanEntry
 * @typedef {{format: string, version: number, plans: PlanEntry[],
 *   files: Record<string, {bytes: number, hash: string}>,
 *   tables: Record<string, {bytes: number, file?: string}>}} Manifest
 */

/** @type {(bytes: Uint8Array) => string} 64-bit FNV-1a, whose prime is 2^40 + 0x1b3. */
function hash(bytes) {
  let [high, low] = [0xcbf29ce4, 0x84222325];
  for (const byte of bytes) {
    low = (low ^ byte) >>> 0;
    const product = low * 0x1b3;
    high = (high * 0x1b3 + low * 256 + Math.floor(product / 2 ** 32)) >>> 0;
    low = product >>> 0;
  }
  return [high, low].map((half) => half.toString(16).padStart(8, "0")).join("");
}

/** @typedef {(name: string) => BufferSource | string | Promise<BufferSource | string>} Reader */

/** @type {(folder: string | URL) => Reader} */
function fetchFrom(folder) {
  return async (name) => {
    const url = new URL(folder, globalThis.document?.baseURI ?? globalThis.location?.href);
    url.pathname = url.pathname.replace(/\/?$/, "/") + name;
    const response = await fetch(url);
    if (!response.ok) throw new Error(`cannot read ${url}: status ${response.status}`);
    return response.arrayBuffer();
  };
}

/** What `fftgen emit` wrote. Files are read only when a plan needs them. */
export class Bundle {
  #read;

  /**
   * @param {string | URL | Reader} source The bundle's folder, or a function that gives its files.
   * @returns {Promise<Bundle>}
   */
  static async load(source) {
    if (typeof source !== "function" && typeof source !== "string" && !(source instanceof URL)) {
      throw new TypeError("a bundle comes from a URL, or from a function that reads its files");
    }
    const read = typeof source === "function" ? source : fetchFrom(source);
    const manifest = await new Response(await read("manifest.json")).json().catch(() => null);
    if (manifest?.format !== "fftgen-bundle") {
      throw new Error("manifest.json is not the manifest of an fftgen bundle");
    }
    if (manifest.version !== 1) {
      throw new Error(`the bundle has format version ${manifest.version}, and this module reads 1`);
    }
    return new Bundle(manifest, read);
  }

  /** @private @param {Manifest} manifest @param {Reader} read */
  constructor(manifest, read) {
    this.#read = read;
    /** @readonly */
    this.manifest = manifest;
    /** @readonly The problems that have WGSL kernels. */
    this.problems = manifest.plans.filter((p) => p.target === "wgsl").map((p) => p.problem);
  }

  /** A file's bytes, checked against the manifest. @param {string} name */
  async file(name) {
    if (!/^[\w-][\w.-]*$/.test(name)) throw new Error(`'${name}' cannot name a file of a bundle`);
    const bytes = new Uint8Array(await new Response(await this.#read(name)).arrayBuffer());
    if (hash(bytes) === this.manifest.files[name]?.hash) return bytes;
    throw new Error(`${name} does not match the bundle's manifest: it is stale or damaged`);
  }
}

/**
 * What two spellings of a problem have in common: its words in alphabetical order, with functions
 * by their base names.
 * @type {(problem: string) => string}
 */
function keyOf(problem) {
  const words = (problem.match(/(?:"[^"]*"|\S)+/g) ?? []).map((word) => {
    const [, side, list] = word.match(/^(load|store)=(.*)/i) ?? [];
    if (!side) return word.toLowerCase();
    const names = list.replaceAll('"', "").split(",");
    return [side.toLowerCase(), ...names.map((name) => name.replace(/.*\/|\.lua(?=:|$)/g, ""))]
      .join();
  });
  return words.sort().join(" ");
}

/** @type {(bundle: Bundle, problem?: string) => PlanEntry} */
function findEntry(bundle, problem) {
  const entries = bundle.manifest.plans.filter(({ target }) => target === "wgsl");
  if (!entries.length) {
    throw new Error("the bundle has no WGSL kernels: emit it with --target wgsl");
  }
  const main = entries.filter((each) => !entries.some(({ filter }) => filter === each.problem));
  if (problem === undefined && main.length === 1) return main[0];
  const entry = entries.find((each) => each.problem === problem) ??
    entries.find((each) => keyOf(each.problem) === keyOf(String(problem)));
  if (entry) return entry;
  const fault = problem === undefined ? "name a problem" : `there are no kernels for ${problem}`;
  throw new RangeError(`${fault}: the bundle has ${bundle.problems.join("; ")}`);
}

/** @type {(bundle: Bundle, problem?: string) => PlanEntry} It has a shape, whoever wrote it. */
export function planEntry(bundle, problem) {
  const entry = findEntry(bundle, problem);
  return { ...entry, shape: entry.shape ?? shapeFromProblem(entry) };
}

/** @type {(kernel: Kernel) => Argument[]} */
export const buffersOf = (kernel) => kernel.arguments.filter((argument) => !argument.type);
