// The tests of the npm package that run in the browser: problems given as text, and the two pages.
import { Plan } from "../fftgen.js";
import { bench, check } from "../measure.js";
import { testExample, testPlayground } from "./page.js";
import { assert, assertNear, raises, report, wrong } from "./support.js";

const functions = {
  "gain.lua": `local gain, offset = extra.real("gain"), extra.integer("offset", 2)
    return function(x, at) return x * gain + offset * at.index[1] end`,
};

/** @type {[string, import("../measure.js").Options?][]} */
const CHECKED = [
  ["r2c f32 30x42 batch=2 in-place"],
  ["c2c f16 67 planar arena"],
  ["c2r f32 6x5 batch=3 out-type=i8 in-strides=0,-3,1"],
  ["c2c f32 600", { schedule: "20x30 axes=0 / axes=0" }],
  ["dct2 f32 12 norm=ortho"],
  ["conv f32 300 batch=2 in-real filter=9 mode=same channels=2"],
  ["r2c f32 16 signal=? hop=6 load=multiply store=decibels", { extras: { signal: 500 } }],
  ["c2r f32 16 signal=100 hop=4 sum=window"],
  ["c2c f32 10 batch=100000 load=gain.lua", { functions }],
];

/** @param {import("./support.js").Test} test @param {GPUDevice} device */
async function testPlans(test, device) {
  await test("the manual's first example runs", async () => {
    const { spectrum } = await import(`${location.origin}/manual.js`);
    assertNear(spectrum, Array.from({ length: 1026 }, (_, at) => at === 10 ? 512 : 0), 1e-3);
  });

  await test("a plan is made from text, with the caller's function", async () => {
    const plan = await Plan.create(device, "R2C 4 load=gain.lua", { functions });
    assert(plan.problem === "r2c f32 4 load=gain.lua", `it is for ${plan.problem}`);
    assertNear(await plan.run([1, 0, 0, 0], { extras: { gain: 3 } }), [15, 0, -1, 4, -1, 0]);
  });

  await test("a plan keeps to its device's limits", async () => {
    const limits = { maxComputeInvocationsPerWorkgroup: 16, maxComputeWorkgroupStorageSize: 512 };
    const small = new Proxy(device, {
      get(_, key) {
        if (key !== "limits") return Reflect.get(device, key).bind?.(device) ?? device.queue;
        return new Proxy(limits, {
          get: (_, name) => Reflect.get(limits, name) ?? Reflect.get(device.limits, name),
        });
      },
    });
    assert((await check(small, "c2c f32 256")).ok, "it failed its check");
  });

  /** @type {[{name: string}, string, () => unknown][]} */
  const mistakes = [
    [RangeError, "did you mean 'inverse'", () => Plan.create(device, "c2c 8 invers")],
    [RangeError, "no f64", () => Plan.create(device, "c2c f64 8")],
    [RangeError, "holds a zero", () => Plan.create(device, "c2c 8\0 inverse")],
    [RangeError, "schedule '3x3'", () => Plan.create(device, "c2c 8", { schedule: "3x3" })],
    [TypeError, "unknown option 'batch'", () => Plan.create(device, "c2c 8", wrong({ batch: 2 }))],
    [
      TypeError,
      "a Lua text",
      () => Plan.create(device, "8", wrong({ functions: { f: Math.sin } })),
    ],
    [Error, "in the option `functions`", () => Plan.create(device, "c2c 8 load=lost.lua")],
    [Error, "f:2: ", () => Plan.create(device, "8 load=f", { functions: { f: "\nreturn y" } })],
    [
      Error,
      "does a loop never end",
      () => Plan.create(device, "8 load=f", { functions: { f: "while true do end" } }),
    ],
  ];
  for (const [type, words, body] of mistakes) {
    await test(`Plan.create refuses: ${words}`, () => raises(type, words, body));
  }
}

/** @param {import("./support.js").Test} test @param {GPUDevice} device */
async function testMeasuring(test, device) {
  for (const [problem, options] of CHECKED) {
    await test(`check passes ${problem}`, async () => {
      const { error, bound, ok } = await check(device, problem, options);
      assert(ok && error > 0, `the error is ${error}, and the bound ${bound}`);
    });
  }

  await test("check fails a kernel that is wrong", async () => {
    const compile = device.createShaderModule;
    device.createShaderModule = (source) =>
      compile.call(device, { ...source, code: source.code.replaceAll("0.7071067", "0.7071967") });
    const { error, ok } = await check(device, "c2c f32 8", { schedule: "8" })
      .finally(() => device.createShaderModule = compile);
    assert(!ok && error > 1e-5 && error < 1e-3, `the error is ${error}`);
  });

  await test("bench runs the whole batch", async () => {
    const { seconds, bytes } = await bench(device, "conv f32 10 batch=3 in-real filter=3");
    assert(seconds > 0 && bytes === 3 * 4 * (10 + 12), `${bytes} bytes took ${seconds} s`);
  });
}

await report(async (test, device) => {
  await testPlans(test, device);
  await testMeasuring(test, device);
  await testExample(test);
  await testPlayground(test);
});
