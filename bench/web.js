// usage: node bench/web.js PACKAGE LIST
// Times the npm package's generator for WGSL, once on each problem of a list that needs no f64. The
// times are those of the calling thread, which Node 24 and later can tell.
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import process from "node:process";
import { pathToFileURL } from "node:url";

const [folder, list] = process.argv.slice(2);
const { emit } = await import(pathToFileURL(resolve(folder, "generator.js")).href);

/** @param {string} problem */
async function milliseconds(problem) {
  const start = process.threadCpuUsage();
  await emit(problem);
  const { user, system } = process.threadCpuUsage(start);
  return Math.round((user + system) / 1000);
}

const FIRST = "r2c f32 1080x1920";
console.log(`${await milliseconds(FIRST)} ms for ${FIRST}, with the loading of the module`);
const problems = readFileSync(list, "utf8").split("\n")
  .map((line) => line.replace(/#.*/, "").trim())
  .filter((line) => line && !line.includes("f64"));
const timed = [];
for (const problem of problems) timed.push({ problem, time: await milliseconds(problem) });
timed.sort((a, b) => a.time - b.time);
for (const share of [0.5, 0.9, 1]) {
  const { problem, time } = timed[Math.ceil(share * timed.length) - 1];
  console.log(`${time} ms or less for ${100 * share}% of ${timed.length} problems: ${problem}`);
}
