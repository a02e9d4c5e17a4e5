// The transforms that the browser runs. The driver emits a bundle for each, named by its index.

/**
 * @typedef {object} Case
 * @property {string} problem
 * @property {string[]} [flags] For `fftgen emit`.
 * @property {number} [batch]
 * @property {number} [scale]
 * @property {Record<string, number>} [extras]
 * @property {boolean} [aligned] Planes start at multiples of 256 bytes, not one element past.
 * @property {number} [workspaceLimit]
 * @property {boolean} [ownWorkspace]
 * @property {number} [dispatches] The fewest that show that the case reaches what it is for.
 * @property {boolean} [hasSetup]
 */

const tiny = ["--arch", "tiny"];

/** @type {Case[]} */
export const cases = [
  // Kinds, lengths and ranks.
  { problem: "c2c f32 1 batch=5" },
  { problem: "c2c f32 2048", batch: 3, scale: -0.25 },
  { problem: "c2c f32 105 batch=41 inverse norm=ortho" },
  { problem: "c2c f32 67 batch=3", flags: ["--schedule", "rader(67:11x6)"] },
  { problem: "c2c f32 23 batch=3", flags: ["--schedule", "bluestein(23:8x6)"] },
  { problem: "c2c f32 4x3x5x2 batch=2x3 norm=forward" },
  { problem: "r2c f32 256 batch=3" },
  { problem: "r2c f32 12x15 batch=2" },
  { problem: "c2r f32 10x24 batch=3 norm=backward" },
  { problem: "c2r f32 45 batch=7" },

  // Layouts.
  { problem: "c2c f32 60 batch=3 planar in-place" },
  { problem: "r2c f32 6x16 batch=3 in-place" },
  { problem: "c2r f32 6x9 batch=3 planar" },
  { problem: "c2c f32 20 batch=7 in-strides=1,7 out-strides=1,9" },
  { problem: "c2c f32 6x8 batch=3 in-strides=0,-9,1 out-strides=-120,18,-2" },
  { problem: "r2c f32 40 batch=9 in-strides=16,1" },
  { problem: "r2c f32 16x16 batch=2 in-shape=10x3:12 out-shape=3+2x5" },
  { problem: "c2c f32 36 batch=2 in-real" },
  { problem: "c2c f32 24 batch=3 planar arena" },

  // Launch arguments.
  {
    problem: "c2c f32 12 batch=2x? in-strides=?,?,? out-strides=?,?,1",
    batch: 4,
    extras: {
      batch1: 3,
      in_stride0: 1,
      in_stride1: -60,
      in_stride2: 5,
      out_stride0: 50,
      out_stride1: 13,
    },
  },
  { problem: "r2c f32 12 batch=2x?", extras: { batch1: 5 } },
  { problem: "r2c f32 12 batch=3 in-place in-strides=?,1", extras: { in_stride0: 18 } },

  // Stored types. Where the stored words are whole, another variant runs.
  { problem: "c2c f16 30 batch=3" },
  { problem: "c2c bf16 15 batch=3 planar" },
  { problem: "c2r f16 16 batch=3 in-place" },
  { problem: "r2c f32 32 batch=3 in-type=i16" },
  { problem: "r2c f32 32 batch=3 in-type=i16", aligned: true },
  { problem: "r2c f32 15 batch=3 arena in-type=u8 out-type=f16" },
  { problem: "c2c f32 9 batch=5 in-type=i8 out-type=i16", scale: 100 },
  { problem: "c2c f32 9 batch=5 in-type=u16" },
  { problem: "c2c f32 9 batch=5 in-type=i32" },
  { problem: "c2r f32 6x5 batch=3 out-type=i8", scale: 30 },
  { problem: "c2r f32 18 batch=3 out-type=u8", scale: 60 },
  { problem: "c2r f32 18 batch=3 out-type=u8", scale: 60, aligned: true },

  // Several passes.
  { problem: "c2c f32 65536", dispatches: 2 },
  { problem: "c2c f32 1024 batch=3 inverse", flags: tiny, dispatches: 2 },
  {
    problem: "c2c f32 600 batch=2 planar in-place",
    flags: tiny,
    dispatches: 2,
    ownWorkspace: true,
  },
  { problem: "c2c f16 512 batch=2 arena", flags: tiny, dispatches: 2 },
  { problem: "r2c f32 24x40 batch=2 in-place", flags: tiny, dispatches: 2 },
  { problem: "c2r f32 8x10x12 batch=2", flags: tiny, dispatches: 2 },
  { problem: "r2c f32 2048 in-shape=1500 in-type=i16", flags: tiny, dispatches: 2 },
  { problem: "c2r f32 1125 batch=2", flags: tiny, dispatches: 2 },
  { problem: "c2c f32 263 batch=2", flags: tiny, dispatches: 3 },
  {
    problem: "c2c f32 32771",
    hasSetup: true,
  },

  // Rounds, for the workspace and for a binding's 128 MiB; and more than 65,535 blocks.
  { problem: "c2c f32 512 batch=7 in-place", flags: tiny, workspaceLimit: 9000, dispatches: 8 },
  { problem: "c2c f32 8 batch=3 in-strides=8500001,1", dispatches: 2 },
  { problem: "c2c f32 2 batch=65537", flags: ["--schedule", "2 threads=1 lines=1"] },
];

/** Each has a bundle of its name. */
export const fused = {
  cosine: "dct2 f32 30",
  causal: "conv f32 50 batch=4 in-real filter=50 mode=causal channels=2",
  overlapped: "conv f32 300 batch=4 in-real filter=9 mode=causal period=32 channels=2",
  spectrogram: "r2c f32 16 signal=? hop=6 pad=reflect load=multiply store=power",
  blocks: "r2c f32 6 batch=2 out-strides=2,1 out-blocks=2:4",
  own: 'r2c f32 8 batch=5 load="not in-place/ramp.lua"',
};

/** These are only compiled and launched, so that Tint sees every kind. */
export const compiled = [
  "dct1 f32 9",
  "dct3 f32 12 norm=ortho",
  "dct4 f32 15",
  "dst1 f32 7",
  "dst2 f32 10 inverse",
  "dst3 f32 9",
  "dst4 f32 16",
  "dct2 f32 6x8",
  "corr f32 12 filter=5 mode=same",
  "conv f32 8x6 filter=3x3 mode=circular",
  "conv f32 6x10 in-real filter=2x3 mode=valid",
  "c2c f32 8 signal=30 hop=3 pad=zeros store=fftshift,decibels",
  "c2c f32 12 in-blocks=4:9 load=multiply_complex store=magnitude",
];

export const ramp = `
local weights, shift = extra.real_array("weights"), extra.integer("shift")
local gain = extra.real("gain", 1.5)
return function(x, at) return x * gain * weights[at.transform + shift] end`;

/** Planes that may interleave in one buffer. */
export const interleaved = {
  late: "c2c f32 3 batch=2x? arena in-strides=?,?,? out-strides=?,?,?",
  planar: "c2r f32 8 batch=4 planar in-place arena in-strides=16,1",
  planarRows: "c2r f32 8 batch=1x2 planar in-place arena",
  blocks: "c2c f32 4 batch=2 arena in-blocks=2:8 in-strides=4,1",
  signal: "r2c f32 4 signal=? hop=2 arena in-strides=2",
};

/** The bundle that mistakes are made with, for `tiny`. */
export const mistaken = {
  plain: "c2c f32 16 batch=4",
  inPlace: "c2c f32 512 in-place",
  arena: "c2c f32 512 in-place arena",
  apart: "c2c f32 16 arena",
  columns: "c2c f32 4 batch=8 out-strides=1,8",
  late: "c2c f32 4 batch=2x? out-strides=?,?,1",
  lateInPlace: "c2r f32 8 batch=2 in-place in-strides=?,1 out-strides=?,1",
  padded: "c2c f32 8 in-place in-shape=4",
  single: "c2c f32 4 in-strides=?",
};

/** The bundle for `plan.run`. */
export const typed = {
  plain: "c2c f32 4",
  halves: "c2c f16 4",
  planar: "c2c f32 4 planar in-place",
  realInPlace: "r2c f32 4 batch=2 in-place",
  arena: "c2r f32 4 planar arena",
  backward: "c2c f32 4 in-strides=-1 out-strides=-1",
  pixels: "r2c f32 2x2 batch=3 in-type=u8 in-strides=1,8,4",
  toPixels: "c2r f32 2x2 batch=3 norm=backward out-type=u8 out-strides=1,8,4",
  packed: "c2c f32 2 in-type=i4 out-type=i32 store=multiply:2",
  camera: "dht,dct2 f32 2x1 in-type=u16 out-type=u16",
  frames: "r2c f32 2 signal=? hop=1 load=multiply",
  convolution: "conv f32 4 in-real filter=2",
};
