// The axes of a plot, and how much of the plane they take in.

import { range } from "./numbers.js";
import { level, minus } from "./text.js";

/** @typedef {{node: number, low: number, high: number, marks: [number, string][]}} Axis */

const MOST_CROSSING_LINES = 8;

/** @param {number} node @param {number} off @returns {Axis} */
export const bitAxis = (node, off) => ({
  node,
  low: -0.5,
  high: 1.5,
  marks: [0, 1].map((bit) => [bit, level(bit, off)]),
});

/** The least of 1, 2, 5, 10, 20 and so on, or of their tenths, that is no less than `size`. @param {number} size */
export function roundStep(size) {
  const unit = 10 ** Math.floor(Math.log10(size));
  return ([1, 2, 5].find((factor) => factor * unit >= size) ?? 10) * unit;
}

/** @param {number} node @param {number} low @param {number} high @returns {Axis} */
export function realAxis(node, low, high, mostMarks = 7) {
  const step = roundStep((high - low) / mostMarks);
  const places = range(mostMarks + 1).map((k) => (Math.ceil(low / step) + k) * step);
  return {
    node,
    low,
    high,
    marks: places.filter((at) => at <= high).map((at) => [at, minus(`${+at.toPrecision(12)}`)]),
  };
}

/** @param {number} node @param {number[]} numbers @param {number} [mostMarks] */
export function axisAround(node, numbers, mostMarks) {
  const finite = numbers.filter((number) => Math.abs(number) < 1e100);
  const [low, high] = [Math.min(finite[0] ?? 0, ...finite), Math.max(finite[0] ?? 0, ...finite)];
  const room = (high - low || 4) / (finite.length > 20 ? 10 : 4);
  return realAxis(node, low - room, high + room, mostMarks);
}

/**
 * The origin, each line where it passes the origin, and the usual crossings.
 * @param {number[][]} lines Each as [a, b, c] for a·x + b·y + c = 0.
 */
export function landmarks(lines) {
  const feet = lines.map(([a, b, c]) => [a, b].map((slope) => (-c * slope) / (a * a + b * b)));
  const crossings = lines
    .slice(0, MOST_CROSSING_LINES)
    .flatMap(([a, b, c], k) =>
      lines
        .slice(0, k)
        .map(([d, e, f]) => [b * f - c * e, c * d - a * f].map((top) => top / (a * e - b * d))),
    );
  /** @param {number[][]} points */
  const typical = (points) => {
    const sizes = points.map((point) => Math.hypot(...point));
    const sorted = sizes.filter((size) => size > 0 && size < Infinity).sort((a, b) => a - b);
    return points.filter((_, k) => sizes[k] <= 5 * sorted[(sorted.length - 1) >> 1]);
  };
  return [[0, 0], ...typical(feet), ...typical([...feet, ...crossings])];
}
