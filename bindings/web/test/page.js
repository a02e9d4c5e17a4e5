// Runs the manual's example, and uses the example page in a frame as a visitor would.
import { assert, read } from "./support.js";

/** @param {import("./support.js").Test} test */
export async function testManual(test) {
  await test("the manual's example runs", async () => {
    const { device, spectrum } = await import(`${location.origin}/manual.js`);
    const values = new Float32Array((await read(device, spectrum)).buffer);
    const isRight = values.every((x, at) => Math.abs(x - (at % 1026 ? 0 : 1024)) < 1e-3);
    assert(isRight && values.length === 8 * 1026, "it is not the spectrum of ones");
  });
}

/** @param {import("./support.js").Test} test */
export async function testPage(test) {
  const frame = Object.assign(document.createElement("iframe"), {
    src: "/example/index.html",
    width: 1200,
    height: 800,
  });
  await new Promise((resolve) => document.body.appendChild(frame).onload = resolve);
  const find = (
    /** @type {string} */ id,
  ) => /** @type {HTMLInputElement & HTMLCanvasElement} */ (frame.contentDocument?.getElementById(
    id,
  ));

  /** @type {(what: string, isDone: () => unknown) => Promise<void>} */
  async function until(what, isDone) {
    for (let tries = 0; !isDone(); tries++) {
      const status = find("status");
      assert(status.className !== "failed" && tries < 600, `${what}: ${status.textContent}`);
      await new Promise((resolve) => setTimeout(resolve, 100));
    }
  }
  const pixels = (/** @type {string} */ id) =>
    find(id).getContext("2d")?.getImageData(0, 0, 512, 512).data ?? new Uint8ClampedArray();
  const isUnfiltered = () => {
    const original = pixels("original");
    return pixels("filtered").every((byte, at) => byte === original[at]);
  };
  /** @type {(name: string, content: BlobPart) => void} */
  const drop = (name, content) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([content], name));
    frame.contentDocument?.body.dispatchEvent(
      new DragEvent("drop", { dataTransfer, bubbles: true }),
    );
  };

  await test("the example page checks itself", async () => {
    await until("no verdict", () => find("status").className === "passed");
    await until("no spectrum", () => new Set(pixels("spectrum")).size > 100);
    assert(!isUnfiltered(), "the first picture is not filtered");
  });

  await test("a click on the spectrum cuts a notch", async () => {
    const red = () => pixels("spectrum")[4 * (512 * (256 + 84) + 256 - 24)];
    const before = red();
    const { left, top, width } = find("spectrum").getBoundingClientRect();
    const [clientX, clientY] = [left + width * (256 - 24) / 512, top + width * (256 + 84) / 512];
    find("spectrum").dispatchEvent(new MouseEvent("click", { clientX, clientY }));
    await until("the peak remains", () => red() < before / 4);
  });

  await test("with no filter the page shows the original", async () => {
    find("reset").click();
    await until("the pictures differ", isUnfiltered);
  });

  await test("the page filters a dropped image", async () => {
    const stripes = new OffscreenCanvas(512, 512);
    const context = /** @type {OffscreenCanvasRenderingContext2D} */ (stripes.getContext("2d"));
    for (let x = 0; x < 512; x++) {
      context.fillStyle = x % 4 < 2 ? "rgb(200 100 0)" : "rgb(0 100 60)";
      context.fillRect(x, 0, 1, 512);
    }
    drop("stripes.png", await stripes.convertToBlob());
    await until("no verdict", () => find("status").textContent?.startsWith("stripes.png passed"));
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
