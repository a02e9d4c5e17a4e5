// Makes a bundle for a device. This and the generator are loaded only for a problem given as text.
import { emit, profileOf } from "../generator.js";
import { Bundle } from "./bundle.js";

/**
 * @param {GPUDevice} device
 * @param {string} problem
 * @param {import("./plan.js").PlanOptions} options
 */
export async function generateFor(device, problem, { schedule, functions }) {
  const files = await emit(problem, { arch: profileOf(device), schedule, functions });
  return Bundle.load((name) => files.get(name) ?? "");
}
