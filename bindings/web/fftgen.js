// Fourier transforms on the caller's WebGPU device, buffers and command encoder. It needs the folder
// fftgen/ beside it. docs/web.md is the manual.
// SPDX-License-Identifier: MIT
export { Bundle } from "./fftgen/bundle.js";
export { Plan } from "./fftgen/plan.js";

/**
 * @typedef {import("./fftgen/arrays.js").Place} Place
 * @typedef {import("./fftgen/arrays.js").Buffers} Buffers
 * @typedef {import("./fftgen/shape.js").Shape} Shape
 * @typedef {import("./fftgen/plan.js").Launch} Launch
 * @typedef {import("./fftgen/plan.js").PlanOptions} PlanOptions
 * @typedef {import("./fftgen/typed.js").RunOptions} RunOptions
 */
