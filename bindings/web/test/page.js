// Uses the example page and the playground in a frame, as a visitor would.
import { assert } from "./support.js";

/** @param {string} src */
async function visit(src) {
  const frame = Object.assign(document.createElement("iframe"), { src, width: 1200, height: 800 });
  await new Promise((resolve) => document.body.appendChild(frame).onload = resolve);
  const page = /** @type {Document} */ (frame.contentDocument);
  const find = (
    /** @type {string} */ id,
  ) => /** @type {HTMLInputElement & HTMLCanvasElement} */ (page.getElementById(id));

  /** @type {(what: string, isDone: () => unknown) => Promise<void>} */
  async function until(what, isDone) {
    for (let tries = 0; !isDone(); tries++) {
      const status = find("status");
      assert(status.className !== "failed" && tries < 1500, `${what}: ${status.textContent}`);
      await new Promise((resolve) => setTimeout(resolve, 100));
    }
  }
  return { page, find, until };
}

/** Stripes of two colours, whose mean is (100, 100, 30). @param {number} width @param {number} height */
function stripes(width, height) {
  const canvas = new OffscreenCanvas(width, height);
  const context = /** @type {OffscreenCanvasRenderingContext2D} */ (canvas.getContext("2d"));
  for (let x = 0; x < width; x++) {
    context.fillStyle = x % 4 < 2 ? "rgb(200 100 0)" : "rgb(0 100 60)";
    context.fillRect(x, 0, 1, height);
  }
  return canvas.convertToBlob();
}

/** @param {import("./support.js").Test} test */
export async function testExample(test) {
  const { page, find, until } = await visit("/example/index.html");
  const pixels = (/** @type {string} */ id) =>
    find(id).getContext("2d")?.getImageData(0, 0, find(id).width, find(id).height).data ?? [];
  const isUnfiltered = () => {
    const [original, filtered] = [pixels("original"), pixels("filtered")];
    return filtered.length === original.length && filtered.every((x, at) => x === original[at]);
  };
  /** @type {(name: string, content: BlobPart) => void} */
  const drop = (name, content) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([content], name));
    page.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
  };
  /** @type {(width: number, height: number) => Promise<void>} */
  const dropStripes = async (width, height) => {
    drop("stripes.png", await stripes(width, height));
    const verdict = `stripes.png passed the check at ${width} × ${height}`;
    await until("no verdict", () => find("status").textContent?.startsWith(verdict));
  };

  await test("the example page checks itself", async () => {
    await until("no verdict", () => find("status").className === "passed");
    await until("no spectrum", () => new Set(pixels("spectrum")).size > 100);
    assert(!isUnfiltered(), "the first picture is not filtered");
  });

  await test("a click on the spectrum cuts a notch", async () => {
    const [x, y] = [300 - 28, 225 + 74];
    const red = () => pixels("spectrum")[4 * (600 * y + x)];
    const before = red();
    const { left, top, width } = find("spectrum").getBoundingClientRect();
    const [clientX, clientY] = [left + width * x / 600, top + width * y / 600];
    find("spectrum").dispatchEvent(new MouseEvent("click", { clientX, clientY }));
    await until("the peak remains", () => red() < before / 4);
  });

  await test("with no filter the page shows the original", async () => {
    find("reset").click();
    await until("the pictures differ", isUnfiltered);
  });

  for (const [width, height] of [[1, 1], [67, 35], [2, 91]]) {
    await test(`the page takes an image of ${width} × ${height}`, async () => {
      await dropStripes(width, height);
      assert(isUnfiltered() && find("filtered").width === width, "the pictures differ");
    });
  }

  await test("the page filters a dropped image", async () => {
    await dropStripes(120, 21);
    find("blur").value = "80";
    find("blur").dispatchEvent(new Event("input"));
    const mean = [100, 100, 30, 255];
    await until(
      "the stripes remain",
      () => pixels("filtered").every((x, at) => x === mean[at % 4]),
    );
  });

  await test("the page names a file that is no image", async () => {
    drop("notes.txt", "no picture");
    await until("no complaint", () => find("status").textContent?.includes("notes.txt is not"));
  });
}

/** @param {import("./support.js").Test} test */
export async function testPlayground(test) {
  const { page, find, until } = await visit("/playground/index.html#problem=r2c+f32+6x10");
  const text = (/** @type {string} */ id) => find(id).textContent ?? "";
  const press = (/** @type {string} */ label) =>
    [...page.querySelectorAll("button")].find((each) => each.textContent === label)?.click();
  const type = (/** @type {string} */ problem) => {
    find("problem").value = problem;
    press("Generate");
  };
  const passes = () =>
    until("no verdict", () => {
      assert(!text("error").startsWith("–"), text("error"));
      return find("error").className === "passed";
    });

  await test("the playground shows a linked problem's schedule, time and error", async () => {
    await passes();
    assert(text("schedule").startsWith("r2c f32 6x10"), `the schedule is ${text("schedule")}`);
    assert(/^[\d.]+ [mµ]?s/.test(text("time")), `the time is ${text("time")}`);
    assert(parseFloat(text("error")) > 1e-9, `the error is ${text("error")}`);
  });

  await test("it shows the kernel for each target", () => {
    for (
      const [label, word] of [["CUDA", "__global__"], ["OpenCL", "kernel "], ["WGSL", "@compute"]]
    ) {
      press(label);
      assert(text("source").includes(word), `${label} lacks ${word}`);
    }
  });

  await test("it runs the visitor's own function", async () => {
    press("Your own function");
    await passes();
    assert(text("source").includes("store=own"), "the kernel does not name it");
  });

  await test("it says that WGSL has no f64, and shows the other targets", async () => {
    type("c2c f64 8");
    await until("no refusal", () => text("error").includes("no f64"));
    press("CUDA");
    assert(text("source").includes("double"), "there is no kernel");
  });

  await test("it shows a mistake as text", async () => {
    type("c2c 8 <b>bold</b>");
    await until("no complaint", () => text("status").includes("<b>bold</b>"));
  });
}
