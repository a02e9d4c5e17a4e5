// `plan.run`: checks a caller's typed arrays against the problem, and makes those of the result.
import { extentOf, spanOf } from "./arrays.js";
import { settle } from "./shape.js";
import { planesOf, shapeOf, Staging } from "./staging.js";
import { refuseUnknown } from "./support.js";

/** @import { Place } from "./arrays.js" */
/** @import { PlanEntry } from "./bundle.js" */
/** @import { Plan } from "./plan.js" */
/** @import { Settled } from "./shape.js" */

/**
 * @typedef {ArrayLike<number>} Numbers A typed array or, for floats, any list of numbers.
 *
 * @typedef {object} RunOptions
 * @property {number} [batch] The outermost count. The default is the problem's.
 * @property {number} [scale] Multiplies the output, on top of the problem's norm.
 * @property {Record<string, number | Numbers | Place>} [extras] As for `bind`, or arrays of numbers.
 * @property {Numbers} [filter] For `conv` and `corr`, in place of the extra `spectrum`.
 */

/** @type {Record<string, string[]>} The arrays that hold each stored type. Results get the first. */
const ARRAYS = {
  f32: ["Float32Array"],
  f16: ["Float16Array"],
  bf16: ["Uint16Array"],
  i8: ["Int8Array"],
  u8: ["Uint8Array", "Uint8ClampedArray"],
  i16: ["Int16Array"],
  u16: ["Uint16Array"],
  i32: ["Int32Array"],
  i4: ["Uint8Array", "Int8Array"],
  u4: ["Uint8Array"],
};

/** @type {(type: string) => Float32ArrayConstructor} All are made and used alike. */
function arrayFor(type) {
  const [name] = ARRAYS[type];
  if (name in globalThis) return Reflect.get(globalThis, name);
  throw new TypeError(`${type} needs ${name}, which this JavaScript engine lacks`);
}

/**
 * Other numbers are rounded to a float type, but never wrapped or cut to an integer one.
 * @type {(what: string, given: unknown, type: string) => Float32Array}
 */
function converted(what, given, type) {
  const name = Object.prototype.toString.call(given).slice("[object ".length, -1);
  if (ARRAYS[type].includes(name)) return /** @type {Float32Array} */ (given);
  const isNumbers = Array.isArray(given)
    ? given.findIndex((each) => typeof each !== "number") < 0
    : /^(Float|Int|Uint)\w+Array$/.test(name);
  // A Uint16Array may hold the bits of halves, which must not be taken for whole numbers.
  const isFloat = type === "f32" || (type === "f16" && name !== "Uint16Array");
  if (isNumbers && isFloat) return new (arrayFor(type))(/** @type {Numbers} */ (given));
  const wanted = `${ARRAYS[type][0]}${isFloat ? " or a list of numbers" : ""}`;
  throw new TypeError(`${what} is ${type}, and so must be a ${wanted}, not this ${name}`);
}

/** @type {<T>(given: T) => T} A copy of an array, or of a list of them. */
export function snapshot(given) {
  if (Array.isArray(given)) return /** @type {typeof given} */ (given.map(snapshot));
  // A Buffer's own `slice` does not copy.
  const isTyped = ArrayBuffer.isView(given) && "length" in given;
  if (!isTyped) return given;
  return /** @type {typeof given} */ (/** @type {unknown} */ (Int8Array.prototype.slice.call(
    given,
  )));
}

/**
 * The lengths that an array of one plane may have: what the plane `spans`, or that with the padding
 * that ends a dimension. `whole` includes the padding of the outermost one that is stepped along.
 * @type {(entry: PlanEntry, shape: Settled, side: "in" | "out") =>
 *   {spans: number, whole: number, allowed: number[]}}
 */
function lengthsOf(entry, { values, layouts }, side) {
  if (!values.count) return { spans: 0, whole: 0, allowed: [0] };
  const size = arrayFor(entry.shape[`${side}_type`]).BYTES_PER_ELEMENT;
  const { first, end } = spanOf(extentOf(entry.planes[side], values), 0, values.count);
  const spans = (end - first) / size;
  const { dimensions } = layouts[side];
  const lengths = dimensions.map(({ stride, extent }) => Math.abs(stride) * extent / size);
  return {
    spans,
    whole: Math.max(spans, ...lengths.filter((_, at) => dimensions[at].extent > 1)),
    allowed: [spans, ...lengths.filter((length) => length > spans)],
  };
}

/** @type {(entry: PlanEntry, shape: Settled, input: unknown, what: string) => Float32Array[]} */
function takeInput(entry, shape, input, what) {
  const isPlanar = planesOf(entry, "in").length === 2;
  if (isPlanar && !(Array.isArray(input) && input.length === 2 && typeof input[0] === "object")) {
    throw new TypeError(`${what} is planar, and so must be two arrays: [real, imaginary]`);
  }
  const type = entry.shape.in_type;
  const { whole, allowed } = lengthsOf(entry, shape, "in");
  return (isPlanar ? /** @type {unknown[]} */ (input) : [input]).map((given) => {
    const array = converted(what, given, type);
    if (allowed.includes(array.length)) return array;
    const isComplex = entry.planes.in.element > array.BYTES_PER_ELEMENT;
    throw new RangeError(
      `${what} has ${array.length} numbers, and ${entry.problem} takes ${whole} for a batch of ` +
        `${shape.values.count}${isComplex ? ", two for each complex value" : ""}`,
    );
  });
}

/** @type {(entry: PlanEntry, extras: RunOptions["extras"]) => Record<string, number | Place | Float32Array>} */
function takeExtras(entry, extras = {}) {
  const isArray = (/** @type {string} */ name) =>
    entry.extras?.some((extra) => extra.name === name && extra.type === "buffer");
  return Object.fromEntries(
    Object.entries(extras).map(([name, given]) => {
      const isOnHost = Array.isArray(given) || ArrayBuffer.isView(given);
      return [name, isOnHost && isArray(name) ? converted(`\`${name}\``, given, "f32") : given];
    }).filter(([, given]) => given !== undefined),
  );
}

/**
 * @param {GPUDevice} device
 * @param {Plan} plan
 * @param {PlanEntry} entry
 * @param {unknown} input
 * @param {RunOptions} options With no filter.
 * @param {string} what What messages call the input.
 * @returns {Promise<Numbers | Numbers[]>}
 */
export async function runTyped(device, plan, entry, input, options, what) {
  refuseUnknown("option", options, ["batch", "scale", "extras"]);
  const shape = settle(entry, shapeOf(/** @type {import("./shape.js").Shape} */ (options)));
  const arrays = takeInput(entry, shape, input, what);
  const launch = { ...options, input: arrays, extras: takeExtras(entry, options.extras) };
  const ResultArray = arrayFor(entry.shape.out_type);
  const { spans, whole } = lengthsOf(entry, shape, "out");
  const planes = await Staging.use(device, plan, entry, launch, (staging) => {
    staging.submit();
    return staging.read();
  });
  const results = planes.map(({ buffer }) => {
    if (whole * ResultArray.BYTES_PER_ELEMENT === buffer.byteLength && whole === spans) {
      return new ResultArray(buffer);
    }
    const padded = new ResultArray(whole);
    padded.set(new ResultArray(buffer, 0, spans));
    return padded;
  });
  return results.length === 1 ? results[0] : results;
}
