// A user's program, which is only compiled. Each marked line must be an error.
import { Bundle, Plan } from "fftgen";
import { emit, explain, profileOf } from "fftgen/generator";
import { bench, check } from "fftgen/measure";

declare const device: GPUDevice;
declare const buffer: GPUBuffer;

const plan = await Plan.create(device, "r2c f32 1024", { functions: {}, workspaceLimit: 1 << 20 });
export const spectrum: Float32Array = await plan.run(new Float32Array(1024), { batch: 1 });
export const pixels = await plan.run<Uint8Array<ArrayBuffer>>([1, 2]);
plan.bind({ in: buffer, out: { buffer, offset: 8 } }).encode(device.createCommandEncoder());
await Plan.create(device, await Bundle.load("kernels"), "r2c f32 1024");
export const files: Map<string, Uint8Array> = await emit(["8", "16"], { arch: profileOf(device) });
export const description: string = await explain("8", { target: "cuda" });
export const error: number = (await check(device, "8")).error;
export const seconds: number = (await bench(device, "8")).seconds;

// @ts-expect-error: a problem is text
await Plan.create(device, 1024);
// @ts-expect-error: there is no such option
await plan.run([1], { norm: "ortho" });
// @ts-expect-error: bind takes buffers
plan.bind({ in: new Float32Array(8) });
// @ts-expect-error: the result is no string
export const text: string = await plan.run([1]);
