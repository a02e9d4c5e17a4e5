// Where a problem's elements lie and what they should be, from docs/problems.md alone: nothing
// here reads a manifest. The transform is the direct sum, in doubles, one axis after another.

/**
 * @typedef {object} Type
 * @property {number} bytes
 * @property {(view: DataView, at: number) => number} get
 * @property {(view: DataView, at: number, value: number) => void} set
 * @property {[number, number]} [range] Of an integer.
 * @property {number} [rounding] Of a float: the most relative error.
 */

const word = new DataView(new ArrayBuffer(4));

/**
 * @type {(name: "Int8" | "Uint8" | "Int16" | "Uint16" | "Int32" | "Float16" | "Float32") => Pick<Type, "get" | "set">}
 */
const access = (name) => ({
  get: (view, at) => view[`get${name}`](at, true),
  set: (view, at, value) => view[`set${name}`](at, value, true),
});

/** @type {Record<string, Type>} */
const TYPES = {
  i8: { bytes: 1, range: [-128, 127], ...access("Int8") },
  u8: { bytes: 1, range: [0, 255], ...access("Uint8") },
  i16: { bytes: 2, range: [-32768, 32767], ...access("Int16") },
  u16: { bytes: 2, range: [0, 65535], ...access("Uint16") },
  i32: { bytes: 4, range: [-(2 ** 31), 2 ** 31 - 1], ...access("Int32") },
  f16: { bytes: 2, rounding: 2 ** -11, ...access("Float16") },
  f32: { bytes: 4, rounding: 2 ** -24, ...access("Float32") },
  bf16: {
    bytes: 2,
    rounding: 2 ** -8,
    get(view, at) {
      word.setUint32(0, view.getUint16(at, true) << 16);
      return word.getFloat32(0);
    },
    set(view, at, value) {
      word.setFloat32(0, value);
      view.setUint16(at, word.getUint16(0), true);
    },
  },
};

/** @type {(from: number, to: number) => number[]} */
const range = (from, to) => Array.from({ length: to - from }, (_, at) => from + at);

/** @type {(list: number[]) => number} */
const product = (list) => list.reduce((a, b) => a * b, 1);

/** @type {(entry: string, length: number) => number[]} */
function storedIndices(entry, length) {
  const [a, b = 0] = entry.split(/[+:]/).map(Number);
  return entry.includes(":") ? range(a, b) : [...range(0, a), ...range(length - b, length)];
}

/** @param {import("./cases.js").Case} launch */
export function describe({ problem, batch, extras = {}, scale = 1 }) {
  const [kind, precision, lengths, ...rest] = problem.split(" ");
  /** @type {Record<string, string | undefined>} */
  const words = Object.fromEntries(rest.map((each) => [...each.split("="), "yes"]));
  const shape = lengths.split("x").map(Number);
  const last = shape.length - 1;
  const half = (shape[last] >> 1) + 1;
  const items = (words.batch ?? "1").split("x").map((n, at) => extras[`batch${at}`] ?? Number(n));
  items[0] = batch ?? items[0];

  const [input, output] = ["in", "out"].map((name) => {
    const isReal = name === "in" ? kind === "r2c" || !!words["in-real"] : kind === "c2r";
    const type = TYPES[words[`${name}-type`] ?? precision];
    const isPlanar = !isReal && !!words.planar;
    const full = kind === "c2c" || isReal ? shape : shape.with(last, half);
    const windows = words[`${name}-shape`]?.split("x") ?? full.map(String);
    const indices = windows.map((entry, axis) => storedIndices(entry, full[axis]));
    const extents = [...items, ...indices.map((list) => list.length)];
    const padded = isReal && words["in-place"] ? extents.with(-1, 2 * half) : extents;
    const given = words[`${name}-strides`]?.split(",");
    const strides = given?.map((stride, at) => extras[`${name}_stride${at}`] ?? Number(stride)) ??
      padded.map((_, at) => product(padded.slice(at + 1)));
    const element = type.bytes * (isReal || isPlanar ? 1 : 2);
    const planes = isPlanar ? [name, `${name}_imag`] : [name];
    return { isReal, type, element, planes, indices, extents, strides };
  });
  if (words["in-place"] && words["in-strides"]) {
    output.strides = input.strides.map((stride, at, { length }) =>
      at === length - 1 ? stride : stride * input.element / output.element
    );
  }

  const sign = kind === "c2r" || words.inverse ? 1 : -1;
  const divides = words.norm === (sign > 0 ? "backward" : "forward");
  const factor = scale / product(shape) ** (words.norm === "ortho" ? 0.5 : divides ? 1 : 0);
  return { kind, words, shape, items: product(items), sign, factor, input, output };
}

/** @typedef {ReturnType<typeof describe>} Problem */

/**
 * Bytes from index 0 to each element, row-major.
 * @param {{extents: number[], strides: number[], element: number}} side
 */
export function offsets({ extents, strides, element }) {
  return extents.reduce(
    (list, extent, at) =>
      list.flatMap((x) => range(0, extent).map((i) => x + i * strides[at] * element)),
    [0],
  );
}

/**
 * The output for an input, both as dense pairs. Along a long axis only about 500 outputs are
 * computed, and the rest are NaN.
 * @param {Problem} problem
 * @param {Float64Array} data
 */
export function transform({ kind, shape, items, sign, factor, input, output }, data) {
  let outer = items;
  shape.forEach((n, axis) => {
    const [from, to] = [input.indices[axis], output.indices[axis]];
    const inner = data.length / 2 / outer / from.length;
    const cosines = Float64Array.from({ length: n }, (_, j) => Math.cos(2 * Math.PI * j / n));
    const sines = Float64Array.from({ length: n }, (_, j) => sign * Math.sin(2 * Math.PI * j / n));
    // Each input of c2r but the first and the middle stands for its conjugate too.
    const isHalf = kind === "c2r" && axis === shape.length - 1;
    const result = new Float64Array(2 * outer * to.length * inner).fill(NaN);
    for (let line = 0; line < outer * inner; line++) {
      const [above, below] = [Math.floor(line / inner), line % inner];
      for (let k = 0; k < to.length; k += n > 4096 ? (n >> 9) | 1 : 1) {
        let [re, im] = [0, 0];
        for (let j = 0; j < from.length; j++) {
          const at = 2 * ((above * from.length + j) * inner + below);
          const turn = from[j] * to[k] % n;
          const weight = isHalf && 2 * from[j] % n ? 2 : 1;
          re += weight * (data[at] * cosines[turn] - data[at + 1] * sines[turn]);
          im += weight * (data[at] * sines[turn] + data[at + 1] * cosines[turn]);
        }
        result.set([re, im], 2 * ((above * to.length + k) * inner + below));
      }
    }
    data = result;
    outer *= to.length;
  });
  return data.map((value) => value * factor);
}
