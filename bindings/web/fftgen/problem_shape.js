// Works out a plan's `shape` from its problem's canonical text, for a manifest that has none, as
// those of release 0.1 do. It knows that release's words. Nothing else in the module parses them.

/** @import { DimensionEntry, LateArgument, PlanEntry, ShapeEntry } from "./bundle.js" */

/** @typedef {Record<string, string[] | undefined>} Words Each word's list, split at x and commas. */

/** @type {(problem: string) => Words} */
function wordsOf(problem) {
  // The names of functions come last, and may hold spaces.
  const [kind, precision, lengths, ...rest] = problem.replace(/ (load|store)=.*/, "").split(" ");
  const lists = rest.map((word) => word.split("=")).map((
    [name, list = ""],
  ) => [name, list.split(/[x,]/)]);
  return {
    ...Object.fromEntries(lists),
    kind: [kind],
    precision: [precision],
    lengths: lengths.split("x"),
  };
}

/**
 * How many indices a side stores along each axis.
 * @type {(words: Words, side: string) => number[]}
 */
function storedShape(words, side) {
  const windows = words[`${side}-shape`]?.map((entry) => {
    const [a, b = 0] = entry.split(/[+:]/).map(Number);
    return entry.includes(":") ? b - a : a + b;
  });
  const isHalved = words.kind?.[0] === (side === "in" ? "c2r" : "r2c");
  const mode = words.mode?.[0] ?? "full";
  return windows ?? (words.lengths ?? []).map(Number).map((n, axis, { length }) => {
    if (isHalved && axis === length - 1) return (n >> 1) + 1;
    if (side === "in" || !words.filter) return n;
    const filter = Number(words.filter[axis]);
    if (mode === "full") return n + filter - 1;
    return mode === "valid" ? Math.abs(n - filter) + 1 : n;
  });
}

/**
 * A short-time transform's length of signal and number of frames, as formulas.
 * @param {Words} words
 */
function framingOf(words) {
  if (!words.signal) return undefined;
  const [width] = storedShape(words, "in");
  const lead = words.pad ? width >> 1 : 0;
  const signal = words.signal[0] === "?" ? "signal" : words.signal[0];
  const least = Math.max(width - 2 * lead, words.pad?.[0] === "reflect" ? lead + 1 : 1);
  return { signal, least, count: `1 + (${signal} + ${2 * lead} - ${width}) / ${words.hop?.[0]}` };
}

/**
 * The bytes of each stride that the problem lists for a side, as formulas. In place, one side's
 * list serves the other.
 * @type {(entry: PlanEntry, words: Words, side: string) => string[] | undefined}
 */
function stridesOf({ planes }, words, side) {
  const source = words[`${side}-strides`] || !words["in-place"] ? side : otherSide(side);
  return words[`${source}-strides`]?.map((stride, at, { length }) => {
    // Along the last axis elements correspond; along the others, bytes do.
    const { element } = planes[at === length - 1 ? side : source];
    return `${element} * ${stride === "?" ? `${source}_stride${at}` : stride}`;
  });
}

/** @type {(side: string) => string} */
const otherSide = (side) => side === "in" ? "out" : "in";

/** @type {(entry: PlanEntry, words: Words, side: string) => LateArgument[]} */
function lateStrides(entry, words, side) {
  const others = words["in-place"] && stridesOf(entry, words, otherSide(side));
  return (words[`${side}-strides`] ?? []).flatMap((stride, at, { length }) => {
    if (stride !== "?") return [];
    const divisor = entry.planes[at === length - 1 ? otherSide(side) : side].element;
    return { name: `${side}_stride${at}`, default: others?.[at], divisor };
  });
}

/**
 * An item's dimensions, where the problem lists the side's strides.
 * @type {(strides: string[], extents: string[], blocks: string[], element: number) =>
 *   DimensionEntry[]}
 */
function listedDimensions(strides, extents, blocks, element) {
  return extents.flatMap((extent, at) => {
    const fromEnd = at - extents.length;
    const stride = strides.at(fromEnd) ?? "0";
    const [size, apart] = (blocks.at(fromEnd) ?? "0").split(":").map(Number);
    if (!size) return { stride, extent };
    const count = Math.ceil(Number(extent) / size);
    return [{ stride, extent: `${size}` }, { stride: `${apart * element}`, extent: `${count}` }];
  });
}

/**
 * With default strides, transforms follow each other evenly. Each counts as one run of elements,
 * which takes in any padding between its rows.
 * @type {(plane: PlanEntry["planes"][string], counts: string[]) => DimensionEntry[]}
 */
function defaultDimensions({ element, step, end }, counts) {
  let stride = `(${step})`;
  const batch = counts.map((extent) => ({ stride: stride += ` / (${extent})`, extent }));
  const run = `((${end}) - (${step}) + ${stride}) / ${element}`;
  return [...batch, { stride: `${element}`, extent: run }];
}

/** @type {(entry: PlanEntry) => ShapeEntry} */
export function shapeFromProblem(entry) {
  const words = wordsOf(entry.problem);
  const [batch = "1", ...inner] = words.batch ?? [];
  const counts = inner.map((count, at) => count === "?" ? `batch${at + 1}` : count);
  const framing = framingOf(words);
  const [input, output] = ["in", "out"].map((side) => {
    const plane = entry.planes[side];
    const strides = stridesOf(entry, words, side);
    if (!strides) return defaultDimensions(plane, counts);
    const axes = storedShape(words, side).map(String);
    const framed = framing && (side === "in" ? [framing.signal] : [framing.count, ...axes]);
    const extents = [...counts, ...framed ?? axes];
    return listedDimensions(strides, extents, words[`${side}-blocks`] ?? [], plane.element);
  });
  const hasLateSignal = framing?.signal === "signal";
  const late = [
    ...counts.filter((count) => count.startsWith("batch")).map((name) => ({ name, least: 1 })),
    ...hasLateSignal ? [{ name: "signal", least: framing.least }] : [],
    ...["in", "out"].flatMap((side) => lateStrides(entry, words, side)),
  ];
  const hasStrides = Boolean(words["in-strides"] || words["out-strides"]);
  const typeOf = (/** @type {string} */ side) => String(words[`${side}-type`] ?? words.precision);
  return {
    batch: Number(batch),
    is_single: !words.batch && hasStrides && late.length > 0,
    in_place: Boolean(words["in-place"]),
    arena: Boolean(words.arena),
    in_type: typeOf("in"),
    out_type: typeOf("out"),
    in: input,
    out: output,
    batch_dimensions: counts.length,
    arguments: late,
    frames: hasLateSignal ? { name: `batch${counts.length + 1}`, count: framing.count } : undefined,
  };
}
