// `plan.run`, on transforms so short that their results are worked out here by hand.
import { Bundle, Plan } from "../fftgen.js";
import { typed } from "./cases.js";
import { assert, assertNear, raises, wrong } from "./support.js";

const RAMP = [1, 0, 2, 0, 3, 0, 4, 0];
const SPECTRUM = [10, 0, -2, 2, -2, 0, -2, -2];

/**
 * @param {import("./support.js").Test} test
 * @param {GPUDevice} device
 * @param {string} folder Where the bundles are.
 */
export async function testTyped(test, device, folder) {
  const bundle = await Bundle.load(`${folder}/typed`);
  const plans = /** @type {Record<keyof typeof typed, Plan>} */ (Object.fromEntries(
    await Promise.all(
      Object.entries(typed).map(async ([name, text]) => [
        name,
        await Plan.create(device, bundle, text),
      ]),
    ),
  ));
  const { plain, convolution } = plans;

  await test("run takes any list of numbers, and gives a Float32Array", async () => {
    const view = new Float32Array([9, ...RAMP, 9]).subarray(1, 9);
    for (const input of [RAMP, view, new Float64Array(RAMP), new Int16Array(RAMP)]) {
      const output = await plain.run(input);
      assert(output instanceof Float32Array, `it gave a ${output.constructor.name}`);
      assertNear(output, SPECTRUM);
    }
  });

  await test("run takes a batch and a scale", async () => {
    const doubled = SPECTRUM.map((x) => 2 * x);
    assertNear(await plain.run([...RAMP, ...RAMP], { batch: 2, scale: 2 }), [
      ...doubled,
      ...doubled,
    ]);
    assertNear(await plain.run([], { batch: 0 }), []);
  });

  await test("runs may overlap, and their arrays be reused at once", async () => {
    const [input, filter] = [new Float32Array(8), new Float32Array(2)];
    const runs = [1, 2, 3].map((size) => {
      input[0] = filter[0] = size;
      return Promise.all([plain.run(input), convolution.run(input.subarray(0, 4), { filter })]);
    });
    (await Promise.all(runs)).forEach(([spectrum, filtered], at) => {
      assertNear(spectrum, RAMP.map((x) => x ? at + 1 : 0));
      assertNear(filtered, [(at + 1) ** 2, 0, 0, 0, 0]);
    });
  });

  await test("run gives halves as a Float16Array", async () => {
    const output = await plans.halves.run(RAMP);
    assert(output instanceof Float16Array, `it gave a ${output.constructor.name}`);
    assertNear(output, SPECTRUM);
  });

  await test("run takes and gives planar sides as two arrays", async () => {
    /** @type {Float32Array<ArrayBuffer>[]} */
    const [re, im] = await plans.planar.run([[1, 2, 3, 4], [0, 0, 0, 0]]);
    assertNear([...re, ...im], [10, -2, -2, -2, 0, 2, 0, -2]);
    assertNear(await plans.arena.run([[10, -2, -2], [0, 2, 0]]), [4, 8, 12, 16]);
  });

  await test("run follows strides, with or without the last padding", async () => {
    const rows = [1, 2, 3, 4, 9, 9, 1, 1, 1, 1];
    for (const input of [rows, [...rows, 9, 9]]) {
      assertNear(await plans.realInPlace.run(input), [10, 0, -2, 2, -2, 0, 4, 0, 0, 0, 0, 0]);
    }
    assertNear(await plans.backward.run([4, 0, 3, 0, 2, 0, 1, 0]), [-2, -2, -2, 0, -2, 2, 10, 0]);
  });

  await test("run takes a canvas's pixels there and back", async () => {
    const pixels = Uint8ClampedArray.from({ length: 16 }, (_, at) => at % 4 < 3 ? 15 * at : 0);
    assertNear(await plans.toPixels.run(await plans.pixels.run(pixels)), [...pixels], 0);
  });

  await test("run takes packed samples and wide integers, which saturate", async () => {
    const options = { batch: 2, extras: { out_factor: [1, 1, 1e10, 1e10] } };
    const spectra = await plans.packed.run(Uint8Array.of(0x7e, 0x81, 0x7e, 0x81), options);
    const least = -(2 ** 31);
    assertNear(spectra, [-1, -1, 15, -3, least, least, 2 ** 31 - 1, least], 0);
    assertNear(await plans.camera.run(Uint16Array.of(40000, 20000)), [65535, 40000], 0);
  });

  await test("run takes extras as arrays, and a filter", async () => {
    const extras = { signal: 3, in_factor: [1, 10] };
    assertNear(await plans.frames.run([1, 2, 3], { extras }), [21, 0, -19, 0, 32, 0, -28, 0], 1e-4);
    assertNear(await convolution.run([1, 2, 3, 4], { filter: [1, -1] }), [1, 1, 1, 1, -4]);
  });

  /** @type {[{name: string}, string, () => unknown][]} */
  const mistakes = [
    [RangeError, "takes 8 for a batch of 1, two for each complex", () => plain.run([1, 2, 3, 4])],
    [RangeError, "has 16 numbers", () => plain.run([...RAMP, ...RAMP])],
    [TypeError, "not this ArrayBuffer", () => plain.run(wrong(new ArrayBuffer(32)))],
    [TypeError, "or a list of numbers", () => plain.run(wrong(RAMP.map(String)))],
    [TypeError, "must be a Uint8Array", () => plans.pixels.run(new Float32Array(16))],
    [TypeError, "not this Uint16Array", () => plans.halves.run(new Uint16Array(8))],
    [TypeError, "[real, imaginary]", () => plans.planar.run(RAMP)],
    [TypeError, "unknown option 'norm'", () => plain.run(RAMP, wrong({ norm: "ortho" }))],
    [TypeError, "takes no filter", () => plain.run(RAMP, { filter: [1] })],
    [TypeError, "needs the option `filter`", () => convolution.run([1, 2, 3, 4])],
    [RangeError, "the filter has 3 numbers", () => convolution.run(RAMP, { filter: [1, 2, 3] })],
    [
      RangeError,
      "`in_factor`",
      () => plans.frames.run([1, 2], { extras: { signal: 2, in_factor: RAMP } }),
    ],
  ];
  for (const [type, words, body] of mistakes) {
    await test(`run refuses: ${words}`, () => raises(type, words, body));
  }
}
