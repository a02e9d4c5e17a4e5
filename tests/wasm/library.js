// Holds the package's generator to the bundle that the native one wrote in the folder expected/.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { Bundle } from "fftgen";
import { emit, explain } from "fftgen/generator";

const files = await emit(["r2c 1080x1920", "c2c 1009 store=constants.lua"], {
  target: "all",
  functions: { "constants.lua": readFileSync("constants.lua", "utf8") },
});
assert.deepEqual([...files.keys()].sort(), readdirSync("expected").sort());
for (const [name, bytes] of files) assert(readFileSync(`expected/${name}`).equals(bytes), name);

assert.equal((await Bundle.load((name) => files.get(name))).problems.length, 2);
assert.match(await explain("c2c 4096", { target: "cuda", arch: "sm_90" }), /H100/);
await assert.rejects(emit("c2c 8", { target: "metal" }), /unknown target 'metal'/);
