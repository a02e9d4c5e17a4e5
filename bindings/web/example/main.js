// The page's controls.
import { createFilter, MOST_NOTCHES } from "./filter.js";
import { drawScene, STRIPES } from "./scene.js";

/** The most error in a bin, over the root mean square of the bins. */
const TOLERANCE = 1e-5;

const [original, spectrum, filtered] = document.querySelectorAll("canvas");
const [blur, edges, chooser] = document.querySelectorAll("input");
const [reset] = document.querySelectorAll("button");
const status = /** @type {HTMLElement} */ (document.getElementById("status"));

/** @param {"" | "passed" | "failed"} outcome @param {string} text */
function report(outcome, text) {
  status.className = outcome;
  status.textContent = text;
}

/** @param {HTMLCanvasElement} canvas @param {ImageData} image */
function show(canvas, image) {
  [canvas.width, canvas.height] = [image.width, image.height];
  canvas.getContext("2d")?.putImageData(image, 0, 0);
}

/** An image file's pixels, on white. @param {File} file */
async function readImage(file) {
  const image = await createImageBitmap(file).catch(() => {
    throw new Error(`${file.name} is not an image that this browser can read.`);
  });
  const context = /** @type {OffscreenCanvasRenderingContext2D} */ (
    new OffscreenCanvas(image.width, image.height).getContext("2d")
  );
  context.fillStyle = "white";
  context.fillRect(0, 0, image.width, image.height);
  context.drawImage(image, 0, 0);
  return context.getImageData(0, 0, image.width, image.height);
}

/** A photograph's spectrum passes WebGPU's default limits, so this asks for the largest buffers. */
async function openDevice() {
  const adapter = await navigator.gpu?.requestAdapter();
  if (!adapter) throw new Error("This page needs WebGPU, and to be served by https or localhost.");
  const { maxBufferSize, maxStorageBufferBindingSize } = adapter.limits;
  const device = await adapter.requestDevice({
    requiredLimits: { maxBufferSize, maxStorageBufferBindingSize },
  });
  device.onuncapturederror = ({ error }) => report("failed", error.message);
  device.lost.then(({ message }) => report("failed", `The GPU was lost: ${message}`));
  return device;
}

async function start() {
  const scene = drawScene();
  show(original, scene);
  const device = await openDevice();
  /** @type {Awaited<ReturnType<typeof createFilter>> | undefined} */
  let filter;
  /** @type {number[][]} */
  let notches = [];

  // Jobs take turns, so an image is never replaced in the middle of a frame.
  let turn = Promise.resolve();
  /** @param {() => Promise<void>} job */
  const enqueue = (job) => turn = turn.then(job).catch((error) => report("failed", error.message));

  async function draw() {
    const images = await filter?.apply({
      highest: blur.valueAsNumber ? 2 ** (-blur.valueAsNumber / 14) : Infinity,
      lowest: (2 ** (edges.valueAsNumber / 14) - 1) / 512,
      notches,
    });
    images?.forEach((image, at) => show([spectrum, filtered][at], image));
  }

  // At most one frame waits, so that a slow GPU does not fall behind the sliders.
  let isWaiting = false;
  function redraw() {
    if (isWaiting) return;
    isWaiting = true;
    enqueue(() => {
      isWaiting = false;
      return draw();
    });
  }

  /** @param {string} name @param {ImageData} image @param {number[][]} firstNotches */
  async function load(name, image, firstNotches) {
    const size = `${image.width} × ${image.height}`;
    report("", `Generating kernels for ${size}…`);
    const next = await createFilter(device, image).catch((error) => {
      throw new Error(`${name} cannot be transformed. ${error.message}`);
    });
    filter?.destroy();
    [filter, notches] = [next, firstNotches];
    show(original, image);
    await draw();
    const { bins, error, changed } = filter.verdict;
    const outcome = error <= TOLERANCE && changed === 0 ? "passed" : "failed";
    report(
      outcome,
      `${name} ${outcome} the check at ${size}: ${bins} bins are within ` +
        `${error.toExponential(1)} of a direct DFT, relative to the spectrum's RMS, and a round ` +
        `trip changes ${changed} of ${
          (3 * image.width * image.height).toLocaleString("en")
        } bytes.`,
    );
  }

  /** @param {File | undefined} file */
  function open(file) {
    if (file) enqueue(async () => load(file.name, await readImage(file), []));
  }

  blur.oninput = edges.oninput = redraw;
  reset.onclick = () => {
    blur.value = edges.value = "0";
    notches = [];
    redraw();
  };
  spectrum.onclick = ({ offsetX, offsetY }) => {
    const notch = [offsetX / spectrum.clientWidth - 0.5, offsetY / spectrum.clientHeight - 0.5];
    notches = [...notches, notch].slice(-MOST_NOTCHES);
    redraw();
  };
  chooser.onchange = () => open(chooser.files?.[0]);
  document.ondragover = (event) => event.preventDefault();
  document.ondrop = (event) => {
    event.preventDefault();
    open(event.dataTransfer?.files[0]);
  };
  enqueue(() => load("This picture", scene, [STRIPES[0]]));
}

start().catch((error) => report("failed", error.message));
