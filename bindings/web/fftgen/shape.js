// A launch's shape: its batch count and the value of each `?`. The generator has checked all else.
// The rules for layouts are those of format/problem/check.c.
import { evaluate } from "./formula.js";
import { checkExtras, integer, refuseUnknown } from "./support.js";

/** @import { LateArgument, PlanEntry } from "./bundle.js" */
/** @import { Values } from "./formula.js" */

/**
 * @typedef {object} Shape
 * @property {number} [batch] The outermost batch count. The default is the problem's.
 * @property {Record<string, number | import("./arrays.js").Place>} [extras] The value of each `?`,
 *   such as `in_stride0`, and of each of the plan's extras.
 *
 * @typedef {{stride: number, extent: number}} Dimension The stride is in bytes.
 *
 * @typedef {object} Layout One side of a launch, as an array.
 * @property {number} element Its bytes.
 * @property {Dimension[]} dimensions From the outermost batch dimension inward.
 * @property {number} batchRank How many of the dimensions count transforms.
 *
 * @typedef {object} Settled
 * @property {Values} values For formulas, with the whole batch as `count`.
 * @property {Record<string, Layout>} layouts Of `in` and `out`.
 */

/**
 * The value of a `?` that the launch leaves out, from those that it gives.
 * @type {(argument: LateArgument, given: Values) => number}
 */
function impliedValue({ name, default: formula, divisor = 1 }, given) {
  const needed = formula?.match(/[a-z]\w*/g) ?? [];
  if (!formula || !needed.every((each) => Object.hasOwn(given, each))) {
    throw new TypeError(`the launch lacks the extra '${name}', for a ? in the problem`);
  }
  const value = evaluate(formula, given) / divisor;
  if (Number.isInteger(value)) return value;
  throw new RangeError(`in place, the other side makes ${name} ${value}, not a whole number`);
}

/** @type {(entry: PlanEntry, extras: NonNullable<Shape["extras"]>) => Values} */
function takeArguments({ shape }, extras) {
  /** @type {Values} */
  const given = {};
  for (const { name, least } of shape.arguments) {
    if (extras[name] !== undefined) given[name] = integer(name, extras[name], least);
  }
  const values = { ...given };
  for (const argument of shape.arguments) values[argument.name] ??= impliedValue(argument, given);
  if (shape.frames) values[shape.frames.name] = evaluate(shape.frames.count, values);
  return values;
}

/** @type {(entry: PlanEntry, side: "in" | "out", values: Values) => Layout} */
function layoutOf({ shape, planes }, side, values) {
  const { element, step } = planes[side];
  const dimensions = [{ stride: step, extent: "count" }, ...shape[side]].map((each) => (
    { stride: evaluate(each.stride, values), extent: evaluate(each.extent, values) }
  ));
  return { element, dimensions, batchRank: 1 + shape.batch_dimensions };
}

/**
 * Refuses dimensions unless each stride clears all that the smaller ones reach, starting from a
 * block of `reach` bytes. Strides below the least one that is `checked` may overlap.
 * @type {(what: string, dimensions: (Dimension & {checked: boolean})[], reach: number) => void}
 */
function checkApart(what, dimensions, reach) {
  const moving = dimensions.filter(({ extent }) => extent > 1)
    .map((each) => ({ ...each, stride: Math.abs(each.stride) }));
  let checks = false;
  for (const { stride, extent, checked } of moving.sort((a, b) => a.stride - b.stride)) {
    checks ||= checked;
    if (checks && stride < reach) {
      throw new RangeError(`${what}: a stride of ${stride} bytes must be at least ${reach}`);
    }
    reach += stride * (extent - 1);
  }
}

/**
 * One transform's input and output may lie over each other in any way, but not over another's. So
 * this finds one layout that covers both sides: the dimensions that they share, over a block that
 * holds the axes on which they differ.
 * @type {(input: Layout, output: Layout) => void}
 */
function checkInPlace(input, output) {
  const shared = [];
  const below = [0, 0];
  const above = [input.element, output.element];
  for (let at = 0; at < input.dimensions.length; at++) {
    const pair = [input.dimensions[at], output.dimensions[at]];
    const [longer, shorter] = pair.toSorted((a, b) => b.extent - a.extent);
    const isBatch = at < input.batchRank;
    if (longer.stride === shorter.stride || shorter.extent <= 1) {
      shared.push({ ...longer, checked: isBatch });
    } else if (isBatch) {
      throw new RangeError("in place, both sides need the same batch strides in bytes");
    } else {
      pair.forEach(({ stride, extent }, side) => {
        if (stride < 0) below[side] -= stride * (extent - 1);
        else above[side] += stride * (extent - 1);
      });
    }
  }
  const width = Math.max(...below) + Math.max(...above);
  checkApart("in place, items of the batch overlap", shared, width);
}

/**
 * Checks a launch's shape, which may come with the other keys of `bind`.
 * @type {(entry: PlanEntry, launch: Shape) => Settled}
 */
export function settle(entry, launch) {
  const { shape, planes, extras: declared = [] } = entry;
  if (typeof launch !== "object" || !launch) {
    throw new TypeError("the shape must be {batch, extras}");
  }
  refuseUnknown("key", launch, [...Object.keys(planes), "workspace", "batch", "scale", "extras"]);
  const { batch, extras = {} } = launch;
  checkExtras(extras);
  const count = integer("the batch", batch ?? shape.batch, 0);
  const values = { count, ...takeArguments(entry, extras) };
  refuseUnknown("extra", extras, [...shape.arguments, ...declared].map(({ name }) => name));
  if (shape.is_single && count > 1) {
    throw new RangeError("a problem with strides and a ? needs batch= to run several transforms");
  }
  const layouts = { in: layoutOf(entry, "in", values), out: layoutOf(entry, "out", values) };
  const written = layouts.out.dimensions.map((each) => ({ ...each, checked: true }));
  checkApart("the output overlaps itself", written, layouts.out.element);
  if (shape.in_place) checkInPlace(layouts.in, layouts.out);
  return { values, layouts };
}
