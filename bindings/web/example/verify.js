// Holds some bins of an image's spectrum to the definition of the DFT.

/** Frequencies along each axis. Every pair of them is tried, in each channel. */
const PICKS = 4;

/** @type {(length: number, frequency: number) => number[][]} Cosines, then sines. */
const waveOf = (length, frequency) =>
  [Math.cos, Math.sin].map((part) =>
    Array.from({ length }, (_, at) => part(-2 * Math.PI * (frequency * at % length) / length))
  );

/** @type {(count: number) => number[]} Spread over the range, and clear of 0 if there is room. */
const picksBelow = (count) =>
  Array.from({ length: PICKS }, (_, i) => Math.floor(count * ((i + 1) * 0.618 % 1)));

/**
 * One frequency of each row of a channel, as its real and imaginary parts.
 * @type {(image: ImageData, channel: number, u: number) => number[][]}
 */
function rowBins({ width, height, data }, channel, u) {
  return waveOf(width, u).map((wave) =>
    Array.from({ length: height }, (_, y) => {
      let sum = 0;
      for (let x = 0; x < width; x++) sum += wave[x] * data[4 * (y * width + x) + channel];
      return sum;
    })
  );
}

/** @type {(a: number[], b: number[]) => number} */
const dot = (a, b) => a.reduce((sum, x, at) => sum + x * b[at], 0);

/**
 * The largest error in some bins, over the root mean square of all of them.
 * @param {ImageData} image
 * @param {Float32Array} spectrum
 */
export function verify(image, spectrum) {
  const { width, height, data } = image;
  const half = (width >> 1) + 1;
  const errors = [0, 1, 2].flatMap((channel) =>
    picksBelow(half).flatMap((u) => {
      const [re, im] = rowBins(image, channel, u);
      return picksBelow(height).map((v) => {
        const [cos, sin] = waveOf(height, v);
        const at = 2 * ((channel * height + v) * half + u);
        return Math.hypot(
          spectrum[at] - (dot(re, cos) - dot(im, sin)),
          spectrum[at + 1] - (dot(re, sin) + dot(im, cos)),
        );
      });
    })
  );
  // By Parseval's theorem, this is the root mean square of the bins.
  const typical = Math.sqrt(data.reduce((sum, x, at) => at % 4 < 3 ? sum + x * x : sum, 0) / 3);
  return { bins: errors.length, error: Math.max(...errors) / (typical || 1) };
}
