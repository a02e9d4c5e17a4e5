// usage: deno run -A driver.js FFTGEN CHROMIUM EVERY
// Emits the tests' bundles into the current folder, and tests the module on them in Chromium. Of the
// transforms it takes one in EVERY.
import { cases, compiled, fused, interleaved, mistaken, ramp, typed } from "./cases.js";
import { runTests, serveFile } from "./chromium.js";

const [fftgen, chromium, every] = Deno.args;
const root = new URL("..", import.meta.url);

/** @param {string} folder @param {string[]} words */
function emit(folder, ...words) {
  const args = ["emit", ...words, "--target", "wgsl", "--wisdom", "none", "-o", folder];
  if (new Deno.Command(fftgen, { args, stderr: "inherit" }).outputSync().success) return;
  console.log(`Bail out! cannot emit ${words.join(" ")}`);
  Deno.exit(1);
}

cases.forEach(({ problem, flags = [] }, index) => {
  if (index % Number(every) === 0) emit(`bundles/${index}`, problem, ...flags);
});
Deno.mkdirSync("not in-place");
Deno.writeTextFileSync("not in-place/ramp.lua", ramp);
for (const [name, problem] of Object.entries(fused)) emit(`bundles/${name}`, problem);
Deno.writeTextFileSync("compiled.txt", compiled.join("\n"));
emit("bundles/compiled", "--list", "compiled.txt");
Deno.writeTextFileSync("interleaved.txt", Object.values(interleaved).join("\n"));
emit("bundles/interleaved", "--list", "interleaved.txt");
Deno.writeTextFileSync("mistaken.txt", Object.values(mistaken).join("\n"));
emit("bundles/mistaken", "--list", "mistaken.txt", "--arch", "tiny");
emit("bundles/typed", ...Object.values(typed));

const manual = Deno.readTextFileSync(new URL("../../docs/web.md", root));
emit("kernels", manual.match(/fftgen emit "(.*)" --target wgsl -o kernels/)?.[1] ?? "");
const example = manual.match(/^```js\n(import { Bundle[^]*?)^```/m)?.[1];
Deno.writeTextFileSync("manual.js", `${example}export { device, spectrum };`);

/**
 * /shapeless/ has the bundles of /bundles/, with manifests as release 0.1 wrote them.
 * @param {string} path
 */
function serve(path) {
  if (/^\/shapeless\/.*\/manifest\.json$/.test(path)) {
    const manifest = JSON.parse(Deno.readTextFileSync(path.replace("/shapeless", "bundles")));
    for (const plan of manifest.plans) delete plan.shape;
    return Response.json(manifest);
  }
  if (path.startsWith("/shapeless/")) return serveFile(path.replace("/shapeless", "bundles"));
  if (path.startsWith("/releases/")) return serveFile(new URL(`../../tests${path}`, root));
  const isEmitted = /^\/(bundles\/|kernels\/|manual\.js)/.test(path);
  return serveFile(isEmitted ? `.${path}` : new URL(`.${path}`, root));
}

await runTests(chromium, `/test/browser.js?every=${every}`, serve);
