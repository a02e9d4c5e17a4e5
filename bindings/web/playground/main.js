// The playground's form, and the display of what its worker finds. The address keeps the form, so
// that a problem can be shared as a link.

/** @import { Choice, Job, Results } from "./worker.js" */

/** @type {Choice[]} */
const CHOICES = [
  { name: "WGSL", target: "wgsl" },
  { name: "CUDA", target: "cuda" },
  { name: "CUDA for an H100", target: "cuda", arch: "sm_90" },
  { name: "HIP", target: "hip" },
  { name: "OpenCL", target: "opencl" },
];

const OWN = `-- Keeps the lowest quarter of the frequencies.
return function(x, at)
  return where(at.index[1] < shape[1] // 4, x, 0)
end`;

/** @type {Record<string, Record<string, string>>} */
const EXAMPLES = {
  "A batch": { problem: "c2c f32 1024 batch=256" },
  "An image": { problem: "r2c f32 480x640" },
  "A prime length": { problem: "c2c f32 1009 batch=64" },
  "A cosine transform": { problem: "dct2 f32 8x8 batch=1024 norm=ortho" },
  "A convolution": { problem: "conv f32 48000 in-real filter=257 mode=same" },
  "A spectrogram": {
    problem: "r2c f32 512 signal=? hop=128 load=multiply store=decibels",
    extras: "signal=48000",
  },
  "Your own function": { problem: "r2c f32 2048 batch=16 store=own.lua" },
};

const form = document.forms[0];
const fields = /** @type {HTMLInputElement[]} */ ([...form.querySelectorAll("[name]")]);
const find = (/** @type {string} */ id) => /** @type {HTMLElement} */ (document.getElementById(id));
const files = /** @type {HTMLSelectElement} */ (find("files"));

/** @type {Worker | undefined} */
let worker;
/** @type {Results} */
let results = { kernels: {} };
let chosen = CHOICES[0].name;

/** @param {number} seconds */
function duration(seconds) {
  const [size, unit] = seconds >= 1 ? [1, "s"] : seconds >= 1e-3 ? [1e-3, "ms"] : [1e-6, "µs"];
  return `${Number((seconds / size).toPrecision(3))} ${unit}`;
}

/**
 * Fills in one of the figures, with a note below it.
 * @template T
 * @param {string} id
 * @param {T | Error | undefined} result
 * @param {(result: T) => string[]} describe Gives the figure, the note, and perhaps a class.
 */
function showFigure(id, result, describe) {
  const [figure, note, style = ""] = result instanceof Error
    ? ["–", result.message]
    : result
    ? describe(result)
    : ["…", ""];
  const small = Object.assign(document.createElement("small"), { textContent: note });
  find(id).replaceChildren(figure, small);
  find(id).className = style;
}

/** Leaves the text alone if it is the same, which keeps the reader's place and selection. */
function showText(/** @type {string} */ id, text = "") {
  if (find(id).textContent !== text) find(id).textContent = text;
}

/** @param {string} message Empty if nothing has failed. */
function showFailure(message) {
  find("status").textContent = message;
  find("status").className = message ? "failed" : "";
}

function showKernels() {
  const kernels = results.kernels[chosen];
  const made = kernels instanceof Error ? undefined : kernels;
  for (const button of find("targets").children) {
    button.ariaPressed = String(button.textContent === chosen);
  }
  showFigure("generation", kernels, ({ seconds, bytes }) => [
    duration(seconds),
    `${Math.ceil(bytes / 1000).toLocaleString("en")} kB of ${chosen}, tables and manifest`,
  ]);
  showText("schedule", made?.schedule);
  const names = made?.sources.map(([name]) => name) ?? [];
  if (names.join() !== [...files.options].map(({ text }) => text).join()) {
    files.replaceChildren(...names.map((name) => new Option(name)));
  }
  showText("source", made?.sources[files.selectedIndex][1]);
}

function show() {
  const outcomes = CHOICES.map(({ name }) => results.kernels[name]);
  showFailure(outcomes.every((each) => each instanceof Error) ? outcomes[1].message : "");
  showText("adapter", results.adapter || "this GPU");
  showFigure("time", results.time, ({ seconds, bytes }) => [
    duration(seconds),
    `${Number((bytes / seconds / 1e9).toPrecision(3))} GB/s of input and output`,
  ]);
  showFigure("error", results.verdict, ({ error, bound, ok }) => [
    error.toExponential(1),
    `relative; ${ok ? "within" : "over"} the bound of ${bound.toExponential(1)}`,
    ok ? "passed" : "failed",
  ]);
  showKernels();
}

/** Reads pairs such as "signal=48000, batch1 = 4". @param {string} text */
function extrasOf(text) {
  const pairs = text.replace(/\s*=\s*/g, "=").split(/[\s,;]+/).filter(Boolean);
  return Object.fromEntries(pairs.map((pair) => {
    const [, name, value] = pair.match(/^(\w+)=(.+)/) ?? [];
    if (Number.isFinite(Number(value))) return [name, Number(value)];
    throw new Error(`A launch argument is NAME=NUMBER, not '${pair}'.`);
  }));
}

function start() {
  worker?.terminate();
  results = { kernels: {} };
  show();
  const values = Object.fromEntries(fields.map(({ name, value }) => [name, value]));
  const changed = Object.entries(values).filter(([, value]) => value && value !== OWN);
  history.replaceState(null, "", `#${new URLSearchParams(changed)}`);
  try {
    /** @type {Job} */
    const job = {
      problem: values.problem,
      schedule: values.schedule.trim() || undefined,
      functions: { "own.lua": values.own },
      extras: extrasOf(values.extras),
      choices: CHOICES,
    };
    worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
    worker.onerror = () => showFailure("The generator did not start.");
    worker.onmessage = ({ data }) => {
      results = data;
      show();
    };
    worker.postMessage(job);
  } catch (error) {
    showFailure(/** @type {Error} */ (error).message);
  }
}

/** @param {Record<string, string>} values */
function fill(values) {
  for (const field of fields) field.value = values[field.name] ?? (field.name === "own" ? OWN : "");
  const usesMore = values.schedule || values.extras || values.problem.includes("own.lua");
  find("more").toggleAttribute("open", Boolean(usesMore));
  start();
}

/** @type {(textContent: string, onclick: () => void) => HTMLButtonElement} */
const button = (textContent, onclick) =>
  Object.assign(document.createElement("button"), { type: "button", textContent, onclick });

function followAddress() {
  const linked = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  fill(linked.problem ? linked : Object.values(EXAMPLES)[0]);
}

for (const [name, values] of Object.entries(EXAMPLES)) {
  find("examples").append(button(name, () => fill(values)));
}
for (const { name } of CHOICES) {
  find("targets").append(button(name, () => {
    chosen = name;
    showKernels();
  }));
}
files.onchange = showKernels;
form.addEventListener("submit", (event) => {
  event.preventDefault();
  start();
});
addEventListener("hashchange", followAddress);
followAddress();
