// Where things stand on the board. Signals run from left to right, or down a narrow screen. Gates
// stand in layers until one is moved, and from then on each stays where it was put.

import { clamp, range } from "./numbers.js";
import { circuit, inputCount, isRealGiven } from "./payload.js";
import { design, state } from "./state.js";
import { JUST_READABLE, pictureFrame, READABLE } from "./viewport.js";

/** @typedef {[number, number]} Point */
/**
 * @typedef {object} Layout
 * @property {boolean} isUpright
 * @property {Point} size
 * @property {Point[]} nodes The centre of each input and gate.
 * @property {Point[]} outputs
 * @property {Point} portSize
 */

export const RADIUS = 35;
const LARGEST_ZOOM = 1.3;
const PITCH = 2 * RADIUS + 7;
const LAST_GAP = 0.6;
const NARROW = 560; // pixels
const MOST_WIRES_TO_BEND = 150;
export const LONGEST_LABEL = 12;

const longestPort = Math.max(
  ...circuit.given.map(
    ({ name }, node) => Math.min(name.length, LONGEST_LABEL) + (isRealGiven(node) ? 7 : 2),
  ),
  ...circuit.outputs.map(({ name }) => Math.min(name.length, LONGEST_LABEL) + 2),
);

/** @param {Point} a @param {Point} b */
export const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);

/** The point that lies so far from `a`, towards `b`. @param {Point} a @param {Point} b @param {number} length @returns {Point} */
export function towards(a, b, length) {
  const share = length / (distance(a, b) || 1);
  return [a[0] + share * (b[0] - a[0]), a[1] + share * (b[1] - a[1])];
}

/** Between x and y, and along and across the flow. @param {{isUpright: boolean}} layout @param {Point} pair @returns {Point} */
export const turned = ({ isUpright }, [a, b]) => (isUpright ? [b, a] : [a, b]);

/**
 * The gates in each layer. One with no wires yet waits in the first that has room for it.
 * @param {number} capacity How many gates fit side by side.
 */
function layersOf(capacity) {
  const { at, depths } = design.network;
  const gates = at.flat().map(({ node }) => node);
  const layers = range(Math.max(1, ...gates.map((node) => depths[node]))).map((k) =>
    gates.filter((node) => depths[node] === k + 1),
  );
  for (const node of gates.filter((each) => depths[each] === 0)) {
    const isRead = at.some(({ reads }) => reads.includes(node));
    const layer = layers.find(({ length }) => isRead || length < capacity);
    if (layer) layer.push(node);
    else layers.push([node]);
  }
  return layers.map((layer) => layer.sort((a, b) => a - b));
}

/** @returns {Layout} */
export function layOut() {
  const way = { isUpright: pictureFrame.offsetWidth < NARROW };
  const across = way.isUpright ? pictureFrame.offsetWidth : pictureFrame.offsetHeight;
  const layers = layersOf(Math.max(2, Math.floor(across / PITCH / JUST_READABLE)));
  /** @type {Point} */
  const portSize = [30 + 7 * longestPort, 32];
  const [portLength, portBreadth] = turned(way, portSize);
  const edge = portLength / 2 + 10;
  const needs = [
    2 * edge + portLength + layers.length * 2 * RADIUS + (layers.length + LAST_GAP) * 70,
    Math.max(
      ...layers.map((layer) => layer.length * PITCH),
      Math.max(inputCount, circuit.outputs.length) * (portBreadth + 8),
    ),
  ];
  pictureFrame.style.setProperty("--needed", `${needs[way.isUpright ? 0 : 1]}px`);
  const room = turned(way, [pictureFrame.offsetWidth, pictureFrame.offsetHeight]);
  const fit = Math.min(LARGEST_ZOOM, room[0] / needs[0], room[1] / needs[1]);
  // A board that must scroll one way leaves room for the scroll bar the other way.
  const [length, breadth] = room.map((side, k) =>
    Math.ceil(fit > JUST_READABLE + 0.01 ? side / fit : Math.max(needs[k], (side - 18) / READABLE)),
  );
  /** @param {number} along @param {number} k @param {number} count */
  const spot = (along, k, count) =>
    turned(way, [along, breadth / 2 + (k - (count - 1) / 2) * Math.min(breadth / count, 150)]);
  /** @type {Layout} */
  const layout = {
    ...way,
    portSize,
    size: turned(way, [length, breadth]),
    nodes: range(inputCount).map((k) => spot(edge, k, inputCount)),
    outputs: circuit.outputs.map((_, k) => spot(length - edge, k, circuit.outputs.length)),
  };
  // The wires into the outputs carry no weights, and need less room.
  const inner = length - 2 * edge - portLength;
  const gap = (inner - layers.length * 2 * RADIUS) / (layers.length + LAST_GAP);
  layers.forEach((layer, depth) => {
    const along = edge + portLength / 2 + (depth + 1) * (gap + 2 * RADIUS) - RADIUS;
    layer.forEach((node, k) => {
      const place = state.places[node];
      layout.nodes[node] = place ? pointOf(layout, place) : spot(along, k, layer.length);
    });
  });
  return layout;
}

/** A place is kept as shares of the board, so it suits any screen. @param {Layout} layout @param {Point} point @returns {Point} */
export function placeOf(layout, point) {
  const [x, y] = point.map((at, k) => Math.round((1000 * at) / layout.size[k]) / 1000);
  return turned(layout, [x, y]);
}

/** @param {Layout} layout @param {Point} place */
function pointOf(layout, place) {
  const [x, y] = turned(layout, place);
  return onBoard(layout, [x * layout.size[0], y * layout.size[1]]);
}

/** @param {Layout} layout @param {Point} point @returns {Point} */
export function onBoard({ size }, point) {
  const [x, y] = point.map((at, k) => clamp(at, RADIUS + 6, size[k] - RADIUS - 10));
  return [x, y];
}

/** The spot that is furthest from all else, for a new gate among moved ones. @param {Layout} layout */
export function freePlace(layout) {
  const taken = [...layout.nodes.filter(Boolean), ...layout.outputs];
  /** @type {Point[]} */
  const places = range(63).map((k) => [0.26 + 0.06 * (k % 9), 0.2 + 0.1 * Math.floor(k / 9)]);
  /** @param {Point} place */
  const room = (place) =>
    Math.min(...taken.map((point) => distance(point, pointOf(layout, place))));
  return places.reduce((best, place) => (room(place) > room(best) ? place : best));
}

/** Where a node's wires leave it. @param {Layout} layout @param {number} node @returns {Point} */
export function dotOf(layout, node) {
  const [dx, dy] = turned(layout, [
    node < inputCount ? turned(layout, layout.portSize)[0] / 2 + 2 : RADIUS + 3,
    0,
  ]);
  return [layout.nodes[node][0] + dx, layout.nodes[node][1] + dy];
}

/** Where a wire meets an output. @param {Layout} layout @param {number} output @returns {Point} */
export function inletOf(layout, output) {
  const [dx, dy] = turned(layout, [turned(layout, layout.portSize)[0] / 2, 0]);
  return [layout.outputs[output][0] - dx, layout.outputs[output][1] - dy];
}

/** A point of a quadratic Bézier curve. @param {Point[]} curve @param {number} share @returns {Point} */
export function pointOn([start, bend, end], share) {
  const [x, y] = [0, 1].map(
    (k) => (1 - share) ** 2 * start[k] + 2 * share * (1 - share) * bend[k] + share ** 2 * end[k],
  );
  return [x, y];
}

/**
 * A wire's curve, which bends as little as it takes to pass the gates between its ends.
 * @param {Layout} layout @param {number} source @param {Point} end @param {number} wireCount
 * @returns {Point[]}
 */
export function route(layout, source, end, wireCount) {
  const start = dotOf(layout, source);
  const others = layout.nodes.filter(
    (point, node) => node >= inputCount && node !== source && point !== end,
  );
  const length = distance(start, end) || 1;
  /** @param {number} offset @returns {Point[]} */
  const curve = (offset) => [
    start,
    [
      (start[0] + end[0]) / 2 + (offset * (start[1] - end[1])) / length,
      (start[1] + end[1]) / 2 + (offset * (end[0] - start[0])) / length,
    ],
    end,
  ];
  /** @param {Point[]} points */
  const isClear = (points) =>
    range(11).every((k) => {
      const point = pointOn(points, (k + 1) / 12);
      const isInside = point.every((at, axis) => at > 8 && at < layout.size[axis] - 8);
      return isInside && others.every((other) => distance(point, other) > RADIUS + 8);
    });
  const offsets =
    wireCount > MOST_WIRES_TO_BEND ? [] : [0, 40, -40, 80, -80, 120, -120, 180, -180, 260, -260];
  return offsets.map(curve).find(isClear) ?? curve(0);
}
