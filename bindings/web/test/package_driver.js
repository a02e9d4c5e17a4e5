// usage: deno run -A package_driver.js PACKAGE CHROMIUM
// Tests an installed copy of the npm package in Chromium.
import { runTests, serveFile } from "./chromium.js";

const [installed, chromium] = Deno.args;
const manual = Deno.readTextFileSync(`${installed}/README.md`);
Deno.writeTextFileSync(
  "manual.js",
  `${manual.match(/^```js\n([^]*?)^```/m)?.[1]}export { spectrum };`,
);

await runTests(chromium, "/test/generated.js", (path) => {
  if (path === "/manual.js") return serveFile("manual.js");
  return serveFile(
    path.startsWith("/test/") ? `${import.meta.dirname}/..${path}` : installed + path,
  );
});
