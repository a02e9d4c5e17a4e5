// The tests of bundles, which run in the browser.
import { testFusion } from "./fusion.js";
import { testMistakes } from "./mistakes.js";
import { testOverlap } from "./overlap.js";
import { testStored } from "./stored.js";
import { assert, read, report } from "./support.js";
import { testTransforms } from "./transforms.js";
import { testTyped } from "./typed.js";

const every = Number(new URL(import.meta.url).searchParams.get("every"));

await report(async (test, device) => {
  for (const folder of ["/bundles", "/shapeless"]) {
    /** @type {import("./support.js").Test} */
    const named = (name, body) => test(folder === "/bundles" ? name : `no shape: ${name}`, body);
    await testTransforms(named, device, folder, every);
    await testFusion(named, device, folder, every);
    await testMistakes(named, device, folder);
    await testOverlap(named, device, folder);
    await testTyped(named, device, folder);
  }
  await testStored(test, device);

  await test("the manual's example of a bundle runs", async () => {
    const { device, spectrum } = await import(`${location.origin}/manual.js`);
    const values = new Float32Array((await read(device, spectrum)).buffer);
    const isRight = values.every((x, at) => Math.abs(x - (at % 1026 ? 0 : 1024)) < 1e-3);
    assert(isRight && values.length === 8 * 1026, "it is not the spectrum of ones");
  });

  await test("running bundles loads nothing of the generator", () => {
    const loaded = performance.getEntriesByType("resource").map(({ name }) => name);
    assert(loaded.some((name) => name.endsWith("/plan.js")), "the browser lists no module");
    assert(!loaded.some((name) => /generat|wasm/.test(name)), "it was fetched");
  });

  if (every > 1) return "the other transforms # SKIP no FFTGEN_TEST_SLOW";
});
