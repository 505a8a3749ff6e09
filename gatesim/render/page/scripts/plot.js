// A square of the plane: shaded regions on a canvas, under lines, points and axes in SVG.

/** @import { Axis } from "./axes.js" */
/** @import { Column } from "./columns.js" */
/** @import { Sketch } from "./dom.js" */
/** @import { Unit } from "./network.js" */
/** @import { Value } from "./numbers.js" */
import { marginTerms, NO_BIT } from "./columns.js";
import { paint, sketch } from "./dom.js";
import { presentTraining, trainedGate } from "./lessons.js";
import { unitOf } from "./network.js";
import { clamp, toDouble } from "./numbers.js";
import { design } from "./state.js";
import { shortened } from "./text.js";

/** @typedef {{at: number[], bit: number, isWrong?: boolean}} Dot */

const MARGIN = { left: 40, top: 6, right: 6, bottom: 32 };
const MOST_LARGE_DOTS = 16;
const MOST_DOTS = 600; // more would hide the regions, so only some of them are drawn
export const CORNERS = [0, 1].flatMap((x) => [0, 1].map((y) => [x, y]));
export const REGION_COLORS = ["#FFCC33", "#56B4E9", "#009E73", "#CC79A7", "#D55E00"];

/**
 * Where a gate's sum meets its limit, as [a, b, c] for a·x + b·y + c = 0.
 * @param {Unit} gate @param {number[]} free The nodes x and y. @param {Value[]} values Of the others.
 */
export function gateLine(gate, free, values) {
  const { factors, constant } = marginTerms(gate);
  const held = gate.reads.map((node, k) =>
    free.includes(node) ? 0 : factors[k] * toDouble(values[node]),
  );
  return [
    ...free.map((node) => factors[gate.reads.indexOf(node)] ?? 0),
    held.reduce((a, b) => a + b, constant),
  ];
}

/** A fair share of some dots among `total`, and all of them if they are few. @param {Dot[]} dots @param {number} total */
function thinned(dots, total) {
  const share = Math.max(MOST_DOTS / total, 50 / dots.length);
  return dots.filter((_, k) => Math.floor((k + 1) * share) > Math.floor(k * share));
}

export class Plot {
  /** @param {Element} host @param {number} size In the SVG's own units, which sets how large the text looks. */
  constructor(host, size) {
    this.side = size - MARGIN.left - MARGIN.right;
    this.svg = /** @type {Element} */ (host.querySelector("svg"));
    this.svg.setAttribute("viewBox", `0 0 ${size} ${size}`);
    this.area = /** @type {HTMLElement} */ (host.querySelector(".area"));
    this.canvas = /** @type {HTMLCanvasElement} */ (host.querySelector("canvas"));
    const [left, top, side] = [MARGIN.left, MARGIN.top, this.side].map(
      (length) => `${(100 * length) / size}%`,
    );
    Object.assign(this.area.style, { left, top, width: side, height: side });
    /** @type {Axis[]} */
    this.axes = [];
    /** @type {Sketch[]} */
    this.shapes = [];
  }

  /** A point's share of the way across and down. @param {number[]} point */
  shares(point) {
    const [across, up] = this.axes.map(({ low, high }, k) => (point[k] - low) / (high - low));
    return [across, 1 - up];
  }

  /** @param {number[]} shares */
  pointAt([across, down]) {
    return this.axes.map(({ low, high }, k) => low + (high - low) * (k ? 1 - down : across));
  }

  /** @param {number[]} shares */
  place([across, down]) {
    return [MARGIN.left + across * this.side, MARGIN.top + down * this.side];
  }

  /** Begin a picture, which `finish` shows. @param {Axis[]} axes */
  clear(axes) {
    this.axes = axes;
    const { left, top } = MARGIN;
    const [bottom, middle] = [top + this.side, this.side / 2];
    const turns = [
      `translate(${left + middle} ${bottom + 29})`,
      `translate(10 ${top + middle}) rotate(-90)`,
    ];
    this.shapes = [
      ...axes[0].marks.flatMap(([at, text]) => {
        const [x] = this.place(this.shares([at, 0]));
        return [
          sketch("path", { class: "grid", d: `M${x},${top}V${bottom}` }),
          sketch("text", { x, y: bottom + 14 }, text),
        ];
      }),
      ...axes[1].marks.flatMap(([at, text]) => {
        const [, y] = this.place(this.shares([0, at]));
        const number = sketch("text", { x: left - 4, y: y + 4, "text-anchor": "end" }, text);
        return [sketch("path", { class: "grid", d: `M${left},${y}h${this.side}` }), number];
      }),
      ...turns.map((transform, k) =>
        sketch("text", { class: "axis", transform }, shortened(design.network.names[axes[k].node])),
      ),
    ];
  }

  finish() {
    paint(this.svg, this.shapes);
  }

  /**
   * @param {number} pixels On each side.
   * @param {string[]} colors
   * @param {(given: Column[], count: number) => ArrayLike<number>[]} strengths How much of each
   *   colour is on each pixel, from 0 to 1, given the columns of the axes' nodes.
   */
  shade(pixels, colors, strengths) {
    const count = pixels * pixels;
    /** @type {Column[]} */
    const given = [];
    this.axes.forEach(({ node, low, high }, k) => {
      const numbers = new Float64Array(count);
      for (let at = 0; at < count; at++) {
        const step = k ? pixels - 1 - Math.floor(at / pixels) : at % pixels;
        numbers[at] = low + ((high - low) * (step + 0.5)) / pixels;
      }
      given[node] = { numbers };
    });
    const image = new ImageData(pixels, pixels);
    const { data } = image;
    data.fill(255);
    strengths(given, count).forEach((column, k) => {
      const inks = [1, 3, 5].map(
        (at) => 1 - Number.parseInt(colors[k].slice(at, at + 2), 16) / 255,
      );
      for (let at = 0; at < column.length; at++) {
        const share = 0.5 * clamp(column[at] || 0, 0, 1);
        for (let band = 0; share && band < 3; band++) data[4 * at + band] *= 1 - share * inks[band];
      }
    });
    Object.assign(this.canvas, { width: pixels, height: pixels })
      .getContext("2d")
      ?.putImageData(image, 0, 0);
  }

  /** Where a line meets the frame, and the direction of its side that fires. @param {number[]} line */
  crossing([a, b, c]) {
    /** @param {number[]} corner */
    const margin = (corner) => this.pointAt(corner).reduce((sum, at, k) => sum + at * [a, b][k], c);
    const corners = [0, 2, 3, 1].map((k) => CORNERS[k]);
    const ends = corners.flatMap((from, k) => {
      const to = corners[(k + 1) % 4];
      if (margin(from) > 0 === margin(to) > 0) return [];
      const share = margin(from) / (margin(from) - margin(to));
      return [this.place(from.map((at, axis) => at + share * (to[axis] - at)))];
    });
    if (ends.length !== 2 || !ends.flat().every(Number.isFinite)) return null;
    return {
      ends,
      angle: Math.atan2(margin([0, 1]) - margin([0, 0]), margin([1, 0]) - margin([0, 0])),
    };
  }

  /**
   * A named or chosen line has an arrow towards the side that fires, a share `along` the way. A
   * gate that is learning also shows where its line was before the last update.
   * @param {Unit} gate @param {Value[]} values
   */
  addGateLine(gate, values, { name = "", along = 0.36, isChosen = false }) {
    const free = this.axes.map(({ node }) => node);
    const training = presentTraining();
    if (training?.node === gate.node && training.updates) {
      const before = unitOf(trainedGate(training, training.updates - 1), design.network.midpoints);
      const ends = this.crossing(gateLine(before, free, values))?.ends;
      if (ends) this.shapes.push(sketch("path", { class: "before", d: `M${ends[0]}L${ends[1]}` }));
    }
    const crossing = this.crossing(gateLine(gate, free, values));
    if (!crossing) return;
    const { ends, angle } = crossing;
    const foot = ends[0].map((at, k) => at + along * (ends[1][k] - at));
    const transform = `translate(${foot}) rotate(${(angle * 180) / Math.PI})`;
    const text = shortened(name);
    const [dx, dy, half] = [Math.cos(angle), Math.sin(angle), 3.2 * text.length];
    const x = clamp(foot[0] + dx * (11 + half), MARGIN.left + half, MARGIN.left + this.side - half);
    const y = clamp(foot[1] + dy * 17 + 4, MARGIN.top + 11, MARGIN.top + this.side - 3);
    this.shapes.push(
      sketch("g", { class: isChosen ? "line chosen" : "line" }, [
        sketch("path", { d: `M${ends[0]}L${ends[1]}` }),
        (isChosen || name !== "") && sketch("polygon", { points: "0,-4.5 8,0 0,4.5", transform }),
        sketch("text", { x, y }, text),
      ]),
    );
  }

  /** A few are circles of their own. Many are drawn as one path for each kind. @param {Dot[]} dots */
  addPoints(dots) {
    const distinct = new Map(dots.map((dot) => [`${dot.at} ${dot.bit} ${dot.isWrong}`, dot]));
    const inView = [...distinct.values()].filter(({ at }) =>
      this.axes.every(({ low, high }, k) => low <= at[k] && at[k] <= high),
    );
    const placed = [false, true]
      .flatMap((isWrong) =>
        thinned(
          inView.filter((dot) => Boolean(dot.isWrong) === isWrong),
          inView.length,
        ),
      )
      .map((dot) => ({ ...dot, at: this.place(this.shares(dot.at)) }));
    /** @param {number} bit */
    const kind = (bit) => `point ${["off", "on", "free"][bit]}`;
    const wrong = placed.filter(({ isWrong }) => isWrong);
    if (placed.length <= MOST_LARGE_DOTS) {
      this.shapes.push(
        ...placed.map(({ at: [cx, cy], bit }) =>
          sketch("circle", { class: kind(bit), cx, cy, r: 5.5 }),
        ),
        ...wrong.map(({ at: [x, y] }) =>
          sketch("text", { class: "wrong", x: x + 14, y: y - 7 }, "✗"),
        ),
      );
      return;
    }
    const radius = clamp(this.side / Math.sqrt(placed.length) / 5, 1.2, 3.5);
    /** @param {Dot[]} some @param {number} r */
    const circles = (some, r) =>
      some.map(({ at: [x, y] }) => `M${x - r},${y}a${r},${r} 0 1 0 0,-0.01z`).join("");
    this.shapes.push(
      sketch("path", { class: "missed", d: circles(wrong, 1.9 * radius) }),
      ...[0, 1, NO_BIT].map((bit) =>
        sketch("path", {
          class: `${kind(bit)} small`,
          d: circles(
            placed.filter((dot) => dot.bit === bit),
            radius,
          ),
        }),
      ),
    );
  }

  /** Marks the present row. @param {number[]} point */
  addRing(point) {
    const [cx, cy] = this.place(this.shares(point));
    if (Number.isFinite(cx + cy))
      this.shapes.push(sketch("circle", { class: "here", cx, cy, r: 9.5 }));
  }
}
