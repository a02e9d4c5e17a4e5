// Runs generator.wasm, which is fftgen's C and Lua. wasm/entry.h describes requests and answers.
import { isPlainObject, refuseUnknown } from "./support.js";

/**
 * @typedef {{at: number, bytes: number}} Region Bytes of the module's memory.
 * @typedef {{status: number, warnings: Region[], failure: Region}} Outcome
 * @typedef {{memory: WebAssembly.Memory, _initialize: () => void,
 *   malloc: (bytes: number) => number, wasm_call: (request: number) => number}} Exports
 */

/** Of fftgen_status. */
const [INVALID, UNSUPPORTED, NO_MEMORY, IO_ERROR] = [1, 2, 4, 7];
/** WASI's error for a call that is not offered. */
const NO_SUCH_CALL = 52;

/** @type {Promise<WebAssembly.Module> | undefined} */
let compiled;

async function compile() {
  const url = new URL("generator.wasm", import.meta.url);
  try {
    // Node's fetch reads no files.
    const files = url.protocol === "file:" &&
      Reflect.get(globalThis, "process")?.getBuiltinModule("node:fs");
    if (files) return await WebAssembly.compile(files.readFileSync(url));
    const response = await fetch(url);
    if (!response.ok) throw new Error(`status ${response.status}`);
    return await WebAssembly.compile(await response.arrayBuffer());
  } catch (cause) {
    compiled = undefined;
    throw new Error(`cannot load the npm package's generator from ${url}: ${cause}`, { cause });
  }
}

/** One instance of the module. Each job has its own, so that its memory is freed when it ends. */
export class Instance {
  #exports;

  static async create() {
    const module = await (compiled ??= compile());
    /** @type {Exports} */
    // deno-lint-ignore prefer-const
    let exports;
    const view = () => new DataView(exports.memory.buffer);
    /** @type {Record<string, (...values: number[]) => number>} It has a clock, and nothing else. */
    const offered = {
      clock_time_get(_clock, _precision, at) {
        view().setBigUint64(at >>> 0, BigInt(Math.round(performance.now() * 1e6)), true);
        return 0;
      },
      environ_sizes_get(count, bytes) {
        for (const at of [count, bytes]) view().setUint32(at >>> 0, 0, true);
        return 0;
      },
      environ_get: () => 0,
    };
    /** @type {Record<string, WebAssembly.ModuleImports>} */
    const imports = {};
    for (const { module: from, name } of WebAssembly.Module.imports(module)) {
      const refusal = from === "env" ? -NO_SUCH_CALL : NO_SUCH_CALL;
      (imports[from] ??= {})[name] = offered[name] ?? (() => refusal);
    }
    exports = /** @type {Exports} */ ((await WebAssembly.instantiate(module, imports)).exports);
    exports._initialize();
    return new Instance(exports);
  }

  /** @private @param {Exports} exports */
  constructor(exports) {
    this.#exports = exports;
  }

  /** A view that lasts until the next call. @param {Region} region */
  bytes({ at, bytes }) {
    return new Uint8Array(this.#exports.memory.buffer, at, bytes);
  }

  /**
   * @param {object} request
   * @returns {unknown} The answer. A failure is thrown.
   */
  call(request) {
    const { memory, malloc, wasm_call: call } = this.#exports;
    const text = new TextEncoder().encode(`${JSON.stringify(request)}\0`);
    const place = malloc(text.length) >>> 0;
    if (place) this.bytes({ at: place, bytes: text.length }).set(text);
    const at = place && call(place) >>> 0;
    if (!at) throw new RangeError("out of memory");
    const bytes = new Uint8Array(memory.buffer, at).indexOf(0);
    /** @type {Outcome} */
    const answer = JSON.parse(this.#text({ at, bytes }));
    for (const warning of answer.warnings) console.warn(`fftgen: ${this.#text(warning)}`);
    if (answer.status) throw failureOf(answer.status, this.#text(answer.failure));
    return answer;
  }

  /** @param {Region} region */
  #text(region) {
    return new TextDecoder().decode(this.bytes(region));
  }
}

/** @type {(status: number, message: string) => Error} */
function failureOf(status, message) {
  if (status === IO_ERROR) {
    // The C library's reason comes last, and would mislead.
    return new Error(
      `${message.replace(/: [^:]*$/, "")}, since the generator sees no files: give a function's ` +
        "text in the option `functions`, and a profile as an object",
    );
  }
  return new ([INVALID, UNSUPPORTED, NO_MEMORY].includes(status) ? RangeError : Error)(message);
}

/** @type {(what: string, value: unknown) => string[]} */
function texts(what, value) {
  const list = [value].flat();
  if (list.length && list.every((each) => typeof each === "string")) return list;
  throw new TypeError(`${what} must be a string, or a list of strings`);
}

/**
 * Checks a caller's problems and options, and puts them as the module takes them.
 * @param {string | string[]} problems
 * @param {import("../generator.js").Options} options
 */
export function requestOf(problems, options) {
  refuseUnknown("option", options, ["target", "arch", "schedule", "functions", "portable"]);
  const { target = "wgsl", arch, schedule, functions = {}, portable } = options;
  if (schedule !== undefined && typeof schedule !== "string") {
    throw new TypeError("the schedule must be a string");
  }
  if (
    !isPlainObject(functions) ||
    Object.values(functions).some((source) => typeof source !== "string")
  ) {
    throw new TypeError("the functions must be an object, with a Lua text for each name");
  }
  return {
    problems: texts("the problem", problems),
    targets: texts("the target", target),
    arch: arch === undefined || typeof arch === "string" ? arch : JSON.stringify(arch),
    schedule,
    functions,
    portable: Boolean(portable),
  };
}
