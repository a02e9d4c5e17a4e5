// The default picture: a landscape, spoilt by two sets of stripes.

const [WIDTH, HEIGHT] = [600, 450];

/** Cycles a pixel, across and down. */
export const STRIPES = [[61 / WIDTH, 26 / HEIGHT], [-28 / WIDTH, 74 / HEIGHT]];

export function drawScene() {
  const context = /** @type {OffscreenCanvasRenderingContext2D} */ (
    new OffscreenCanvas(WIDTH, HEIGHT).getContext("2d")
  );
  const sky = context.createLinearGradient(0, 0, 0, 0.7 * HEIGHT);
  ["#33407f", "#b8648a", "#d7ae6e"].forEach((colour, at) => sky.addColorStop(at / 2, colour));
  context.fillStyle = sky;
  context.fillRect(0, 0, WIDTH, HEIGHT);
  context.fillStyle = "#d7d2b4";
  context.beginPath();
  context.arc(0.68 * WIDTH, 0.4 * HEIGHT, 0.11 * HEIGHT, 0, 2 * Math.PI);
  context.fill();

  ["#8a5f86", "#5c4a78", "#3c3a60", "#292c42"].forEach((colour, ridge) => {
    context.fillStyle = colour;
    context.beginPath();
    context.moveTo(0, HEIGHT);
    for (let x = 0; x <= WIDTH; x++) {
      let height = 0.54 + 0.115 * ridge;
      for (let pitch = 1; pitch < 40; pitch *= 2.3) {
        height += 0.05 / pitch * Math.sin(pitch * (8 * x / WIDTH + 2.1 * ridge + 1));
      }
      context.lineTo(x, height * HEIGHT);
    }
    context.lineTo(WIDTH, HEIGHT);
    context.fill();
  });
  context.fillStyle = "#d7d7d7";
  context.font = `bold ${HEIGHT / 7}px sans-serif`;
  context.fillText("fftgen", 0.07 * WIDTH, 0.2 * HEIGHT);

  const image = context.getImageData(0, 0, WIDTH, HEIGHT);
  for (let at = 0; at < WIDTH * HEIGHT; at++) {
    const [x, y] = [at % WIDTH, Math.floor(at / WIDTH)];
    const waves = STRIPES.map(([u, v]) => Math.cos(2 * Math.PI * (u * x + v * y)));
    const shift = 27 * waves[0] + 12 * waves[1];
    for (let channel = 0; channel < 3; channel++) image.data[4 * at + channel] += shift;
  }
  return image;
}
