// Each mistake must raise the right exception, with its cause. Edited manifests reach the parts of
// the bundle format that the generator's WGSL does not.
import { Bundle, Plan } from "../fftgen.js";
import { mistaken } from "./cases.js";
import { assert, raises, read, storage, submit, wrong } from "./support.js";

/**
 * @param {import("./support.js").Test} test
 * @param {GPUDevice} device
 * @param {string} folder Where the bundles are.
 */
export async function testMistakes(test, device, folder) {
  const source = `${folder}/mistaken`;

  /** @type {(name: string) => Promise<ArrayBuffer>} */
  const file = async (name) => (await fetch(`${source}/${name}`)).arrayBuffer();

  /** @type {(edit: (manifest: Bundle["manifest"]) => unknown) => Promise<Bundle>} */
  async function edited(edit) {
    const { manifest } = await Bundle.load(source);
    edit(manifest);
    return Bundle.load((name) => name === "manifest.json" ? JSON.stringify(manifest) : file(name));
  }

  const bundle = await Bundle.load(source);
  const [plain, inPlace, arena, apart, columns, late, lateInPlace, padded, single] = await Promise
    .all(
      Object.values(mistaken).map((problem) => Plan.create(device, bundle, problem)),
    );
  const [a, b, small] = [16384, 16384, 508].map((size) => storage(device, size));
  const uniform = device.createBuffer({ size: 512, usage: GPUBufferUsage.UNIFORM });
  const at = (/** @type {number} */ offset) => ({ buffer: a, offset });
  const both = { in: a, out: b };
  const extras = { batch1: 2, out_stride0: 8, out_stride1: 4 };
  /** @type {(edit: Parameters<typeof edited>[0]) => Promise<Plan>} */
  const planWith = async (edit) => Plan.create(device, await edited(edit), mistaken.plain);
  /**
   * @type {(change: (name: string, bytes: ArrayBuffer) => BufferSource | string) => Promise<Plan>}
   */
  const planFrom = async (change) =>
    Plan.create(
      device,
      await Bundle.load(async (name) => change(name, await file(name))),
      mistaken.plain,
    );

  /** @type {[{name: string}, string, () => unknown][]} */
  const mistakes = [
    [TypeError, "comes from a URL", () => Bundle.load(wrong(undefined))],
    [Error, "/nowhere/manifest.json: status 404", () => Bundle.load("/nowhere/")],
    [Error, "not the manifest", () => Bundle.load(() => "<!doctype html>")],
    [Error, "format version 2", () => edited((m) => m.version = 2)],
    [
      Error,
      "stale or damaged",
      () => planFrom((name, bytes) => name.endsWith(".wgsl") ? "" : bytes),
    ],
    [
      Error,
      "'../0/manifest.json' cannot name a file",
      () => planWith((m) => m.plans[0].variants[0].launches[0].source = "../0/manifest.json"),
    ],
    [Error, "no WGSL kernels", () => planWith((m) => m.plans.forEach((p) => p.target = "cuda"))],
    [
      GPUPipelineError,
      "absent",
      () => planWith((m) => m.plans[0].variants[0].launches[0].kernel = "absent"),
    ],
    [
      RangeError,
      "maxComputeWorkgroupStorageSize of 99999",
      () => planWith((m) => m.plans[0].variants[0].requires.shared = 99999),
    ],
    [TypeError, "must be a GPUDevice", () => Plan.create(wrong(navigator.gpu), bundle)],
    [TypeError, "from Bundle.load", () => Plan.create(device, wrong(bundle.manifest))],
    [RangeError, "name a problem", () => Plan.create(device, bundle)],
    [
      RangeError,
      "no kernels for c2c f32 17: the bundle has c2c",
      () => Plan.create(device, bundle, "c2c f32 17"),
    ],
    [
      RangeError,
      "workspaceLimit of 4096",
      () => Plan.create(device, bundle, mistaken.inPlace, { workspaceLimit: 64 }),
    ],
    [TypeError, "bind takes", () => plain.bind(wrong(a))],
    [TypeError, "unknown key 'output'", () => plain.bind(wrong({ in: a, output: b }))],
    [TypeError, "unknown key 'in_imag'", () => plain.bind({ ...both, in_imag: small })],
    [TypeError, "unknown plane 'out_imag'", () => plain.span("out_imag")],
    [TypeError, "`out` must be a GPUBuffer", () => plain.bind({ in: a })],
    [
      TypeError,
      "`in` must be a GPUBuffer",
      () => plain.bind({ in: wrong(new Float32Array(128)), out: b }),
    ],
    [TypeError, "lacks the STORAGE usage", () => plain.bind({ in: a, out: uniform })],
    [
      RangeError,
      "it has 508 bytes, and the launch spans bytes 0 to 512",
      () => plain.bind({ in: a, out: small }),
    ],
    [RangeError, "`in` is too small", () => plain.bind({ ...both, batch: 129 })],
    [
      TypeError,
      "unknown key of `in` 'byteOffset'",
      () => plain.bind({ in: wrong({ buffer: a, byteOffset: 8 }), out: b }),
    ],
    [
      RangeError,
      "the size of `out` is 504, and must be at least 512",
      () => plain.bind({ in: a, out: { buffer: b, size: 504 } }),
    ],
    [TypeError, "unknown key 'count'", () => plain.span("in", wrong({ count: 2 }))],
    [TypeError, "shape must be {batch, extras}", () => plain.workspaceBytes(wrong(2))],
    [
      TypeError,
      "extras must be an object",
      () => plain.bind({ ...both, extras: wrong(new Map()) }),
    ],
    [RangeError, "not aligned to 8", () => plain.bind({ in: at(4), out: b })],
    [RangeError, "the batch is -1", () => plain.bind({ ...both, batch: -1 })],
    [TypeError, "the batch must be an integer", () => plain.bind({ ...both, batch: 1.5 })],
    [TypeError, "scale must be a number", () => plain.bind({ ...both, scale: wrong("2") })],
    [RangeError, "`in` and `out` overlap", () => plain.bind({ in: a, out: a })],
    [TypeError, "needs the word arena", () => plain.bind({ in: a, out: at(1024) })],
    [RangeError, "`in` and `out` overlap", () => apart.bind({ in: a, out: at(120) })],
    [TypeError, "`out` must be given in the buffer of `in`", () => apart.bind(both)],
    [TypeError, "`workspace` must be given in the buffer", () => arena.bind({ in: a })],
    [RangeError, "`workspace` overlap", () => arena.bind({ in: a, workspace: at(4080) })],
    [TypeError, "must be the same address", () => inPlace.bind(both)],
    [RangeError, "`workspace` is too small", () => inPlace.bind({ in: a, workspace: small })],
    [RangeError, "output overlaps itself", () => columns.bind({ ...both, batch: 9 })],
    [TypeError, "lacks the extra 'batch1'", () => late.bind(both)],
    [
      TypeError,
      "unknown extra 'batch2'",
      () => late.bind({ ...both, extras: { ...extras, batch2: 1 } }),
    ],
    [RangeError, "batch1 is 0", () => late.bind({ ...both, extras: { ...extras, batch1: 0 } })],
    [
      RangeError,
      "output overlaps itself",
      () => late.bind({ ...both, extras: { ...extras, batch1: 3 } }),
    ],
    [
      RangeError,
      "bytes -64 to",
      () => late.bind({ ...both, extras: { ...extras, out_stride0: -8 } }),
    ],
    [
      RangeError,
      "items of the batch overlap",
      () => lateInPlace.bind({ in: a, extras: { in_stride0: 4 } }),
    ],
    [
      RangeError,
      "not a whole number",
      () => lateInPlace.bind({ in: a, extras: { out_stride0: 11 } }),
    ],
    [
      RangeError,
      "same batch strides",
      () => lateInPlace.bind({ in: a, extras: { in_stride0: 5, out_stride0: 12 } }),
    ],
    [RangeError, "both sides need the same batch strides", () => padded.bind({ in: a, batch: 2 })],
    [
      RangeError,
      "needs batch= to run several",
      () => single.bind({ ...both, batch: 2, extras: { in_stride0: 2 } }),
    ],
    [TypeError, "lacks the extra 'in_stride0'", () => lateInPlace.bind({ in: a })],
    [TypeError, "takes a GPUCommandEncoder", () => plain.bind(both).encode(wrong(device.queue))],
  ];
  for (const [type, words, body] of mistakes) {
    await test(`${type.name}: ${words}`, () => raises(type, words, body));
  }

  await test("an empty batch does nothing", () => {
    assert(submit(device, plain.bind({ in: small, out: b, batch: 0 })) === 0, "a kernel ran");
  });

  await test("span gives a plane's bytes", () => {
    const { first, end } = late.span("out", { batch: 3, extras: { ...extras, out_stride0: -8 } });
    assert(first === -128 && end === 64, `it gave ${first} to ${end}`);
  });

  await test("a launch outlives the growth of the kept workspace, and runs twice", async () => {
    const launch = inPlace.bind({ in: a });
    inPlace.bind({ in: b, batch: 4 });
    device.queue.writeBuffer(a, 0, new Float32Array(1024).fill(1, 2, 3));
    submit(device, launch);
    submit(device, launch);
    const twice = new Float32Array((await read(device, a)).buffer);
    assert(Math.abs(twice[2 * 511] - 512) < 1e-3, `the impulse came back as ${twice[2 * 511]}`);
  });

  await test("a variant that the device cannot run is passed over", async () => {
    const plan = await planWith(({ plans: [{ variants }] }) =>
      variants.unshift({ ...variants[0], requires: { threads: 4096 }, launches: [] })
    );
    assert(submit(device, plan.bind(both)) === 1, "the first variant ran");
  });

  await test("chunk bounds a round", async () => {
    const plan = await planWith((m) => m.plans[0].variants[0].chunk = "3");
    assert(submit(device, plan.bind({ ...both, batch: 7 })) === 3, "there were not 3 rounds");
  });

  await test("clear zeroes the start of the workspace", async () => {
    const clearing = await edited(({ plans: [, { variants: [variant] }] }) => {
      variant.launches.push({ ...variant.launches[0], blocks: "0", clear: "8 * count" });
    });
    const plan = await Plan.create(device, clearing, mistaken.inPlace);
    device.queue.writeBuffer(a, 0, Float32Array.from({ length: 1024 }, (_, i) => Math.sqrt(i)));
    submit(device, plan.bind({ in: a, workspace: b }));
    const left = new Float32Array((await read(device, b)).buffer);
    assert(!left[0] && !left[1] && left[2], `the workspace starts ${left.slice(0, 3)}`);
  });

  await test("formulas follow C", async () => {
    const copy = await edited(() => {});
    const plan = await Plan.create(device, copy, mistaken.plain);
    const value = (/** @type {string} */ formula) => {
      copy.manifest.plans[0].planes.in.first = formula;
      return plan.span("in").first;
    };
    const answers = {
      "20 - 3 - 2 * (1 + 3) % 5": 14,
      "-7 / 2 * 10 + -7 % 2": -31,
      "min(3, max(-1, -2)) - -4": 3,
      "(1 < 2 == 2 >= 2) + (3 <= 2) + (3 > 2) + (1 != 1)": 2,
      "1 || 1 / 0 && 0": 1,
      "0 && 1 % 0 || 7": 1,
      "9007199254740993 - 9007199254740992": 1,
    };
    for (const [formula, answer] of Object.entries(answers)) {
      assert(value(formula) === answer, `${formula} gave ${value(formula)}`);
    }
    await raises(RangeError, "divides by zero", () => value("1 / 0"));
    await raises(RangeError, "overflows", () => value("4294967296 * 2147483648"));
    for (const formula of ["", "1 +", "(1", "1 2", "min(1)", "unknown", "1 & 1"]) {
      await raises(Error, "malformed", () => value(formula));
    }
  });

  await test("a destroyed plan is refused", async () => {
    const launch = plain.bind(both);
    plain.destroy();
    await raises(Error, "has been destroyed", () => plain.bind(both));
    await raises(Error, "has been destroyed", () => submit(device, launch));
  });
}
