// The picture of a circuit that can be built: its ports, gates and wires, and their values.

/** @import { Attributes } from "./dom.js" */
/** @import { Layout, Point } from "./layout.js" */
/** @import { Unit } from "./network.js" */
import { classes, paint, sketch } from "./dom.js";
import {
  distance,
  dotOf,
  inletOf,
  LONGEST_LABEL,
  layOut,
  pointOn,
  RADIUS,
  route,
  towards,
} from "./layout.js";
import { isReal, weightedSum, wireValue } from "./network.js";
import { exact, range } from "./numbers.js";
import { circuit, inputCount, UNWIRED } from "./payload.js";
import { design, now, state } from "./state.js";
import { brief, shortRule, valueText } from "./text.js";
import { picture, strengthOf } from "./viewport.js";

/** @typedef {{source: number, gate?: number, output?: number}} Link A wire into a gate or an output. */

const MOST_TAGS = 48; // with more wires, only the selected gate's show their weights
const TAG_SHARES = [0.55, 0.42, 0.68, 0.3, 0.8, 0.2];

/** What the user is in the middle of. None of it is kept. */
export const hand = {
  /** @type {Layout | null} */
  layout: null,
  /** @type {number | null} The node from which a wire is being drawn. */
  source: null,
  /** @type {Point | null} Where that wire ends for now. */
  tip: null,
  /** @type {{node: number, at: Point} | null} */
  carried: null,
  /** @type {Link | null} */
  chosen: null,
};

/** @param {Point[]} points */
const coordinates = (...points) =>
  points.map((point) => point.map((at) => at.toFixed(1))).join(" ");
/** @param {Point} point */
const movedTo = (point) => `translate(${coordinates(point)})`;
/** @param {string} name */
const clipped = (name) =>
  name.length > LONGEST_LABEL ? `${name.slice(0, LONGEST_LABEL - 1)}…` : name;

/** A line of text, made smaller if it must be. @param {string} text @param {number} y @param {number} size @param {number} room */
const label = (text, y, size, room, kind = "") =>
  sketch(
    "text",
    { y, class: kind, "font-size": Math.min(size, room / (0.53 * text.length)).toFixed(1) },
    text,
  );

/** @param {string} kind @param {number} strength @param {Record<string, unknown>} more @returns {Attributes} */
const lit = (kind, strength, more = {}) => ({
  class: classes({ [kind]: true, on: strength > 0, below: strength < 0, ...more }),
  style: `--strength: ${Math.abs(strength)}`,
});

/** @param {string} name @returns {Attributes} */
const button = (name) => ({ role: "button", tabindex: 0, "aria-label": name });

/** @param {Layout} layout @param {number} node */
const dot = (layout, node) =>
  sketch(
    "g",
    {
      class: classes({ "dot grip": true, active: hand.source === node }),
      "data-dot": node,
      transform: movedTo(dotOf(layout, node)),
      ...button(`Draw a wire from ${design.network.names[node]}`),
    },
    [
      sketch("circle", {
        class: "reach",
        r: 16,
        cx: layout.isUpright ? 0 : 7,
        cy: layout.isUpright ? 7 : 0,
      }),
      sketch("circle", { r: 6.5 }),
    ],
  );

/** @param {Layout} layout @param {string} text */
const portShapes = ({ portSize: [width, height] }, text) => [
  sketch("rect", { x: -width / 2, y: -height / 2, width, height, rx: 9 }),
  label(text, 4.5, 13, width - 14),
];

/** @param {Layout} layout @param {number} node */
function inputSketch(layout, node) {
  const { network } = design;
  const text = `${clipped(network.names[node])} = ${valueText(network, [{ node, dontCare: null }], now.values)}`;
  const asSwitch = isReal(network, node)
    ? {}
    : { id: `input${node}`, "aria-pressed": now.values[node] === 1 };
  const attributes = {
    ...lit("node input grip", strengthOf(node, circuit.off)),
    ...button(`Input ${text}`),
    ...asSwitch,
  };
  return sketch(
    "g",
    { ...attributes, "data-node": node, transform: movedTo(layout.nodes[node]) },
    portShapes(layout, text),
  );
}

/** @param {Layout} layout @param {number} output */
function outputSketch(layout, output) {
  const [{ network }, wire] = [design, design.outputs[output]];
  const text = `${clipped(wire.name)} = ${valueText(network, [wire], now.values)}`;
  const strength =
    wireValue(network, wire, now.values) === null ? 0 : strengthOf(wire.node, circuit.off);
  const attributes = {
    ...lit("node output grip", strength, { loose: wire.node === UNWIRED }),
    ...button(`Output ${text}`),
  };
  return sketch(
    "g",
    { ...attributes, "data-output": output, transform: movedTo(layout.outputs[output]) },
    portShapes(layout, text),
  );
}

/** @param {Layout} layout @param {Unit} gate */
function gateSketch(layout, gate) {
  const { node, name } = gate;
  const value = valueText(design.network, [{ node, dontCare: null }], now.values);
  const result = `Σ = ${brief(weightedSum(gate, now.values, false))} → ${value}`;
  const attributes = {
    ...lit("node gate grip", strengthOf(node, circuit.off), { selected: node === state.selected }),
    ...button(`Gate ${name}: ${result}`),
  };
  return sketch("g", { ...attributes, "data-node": node, transform: movedTo(layout.nodes[node]) }, [
    sketch("circle", { class: "halo", r: RADIUS + 4.5 }),
    sketch("circle", { r: RADIUS }),
    label(clipped(name), -11, 13, 52, "name"),
    label(shortRule(gate), 4, 10.5, 60),
    label(result, 18, 10, 54, "name"),
  ]);
}

/** @param {Point[]} curve @param {number} gap How far short of its end the arrow's tip is. */
function arrowShapes([start, bend, end], gap) {
  const [tip, foot] = [towards(end, bend, gap), towards(end, bend, gap + 9)];
  const [dx, dy] = [0.45 * (tip[1] - foot[1]), 0.45 * (foot[0] - tip[0])];
  const d = `M${coordinates(start)}Q${coordinates(bend, foot)}`;
  return [
    sketch("path", { d }),
    sketch("polygon", {
      points: coordinates(tip, [foot[0] + dx, foot[1] + dy], [foot[0] - dx, foot[1] - dy]),
    }),
    sketch("path", { class: "reach", d }),
  ];
}

/** Each wire, and above all wires their weights. @param {Layout} layout */
function wireSketches(layout) {
  const { network, outputs } = design;
  const links = [
    ...network.at
      .flat()
      .flatMap((gate) =>
        gate.reads.map((source, k) => ({ source, gate: gate.node, weight: gate.numbers[k] })),
      ),
    ...outputs.flatMap(({ node }, output) => (node === UNWIRED ? [] : { source: node, output })),
  ];
  /** @type {Point[]} */
  const taken = [];
  /** @param {Point} point */
  const isFree = (point) =>
    taken.every(([x, y]) => Math.abs(x - point[0]) > 30 || Math.abs(y - point[1]) > 19) &&
    layout.nodes.every((centre) => distance(centre, point) > RADIUS + 12);
  const curves = links.map((/** @type {Link} */ { source, gate, output }) => {
    const end = gate === undefined ? inletOf(layout, Number(output)) : layout.nodes[gate];
    return route(layout, source, end, links.length);
  });
  const courses =
    links.length > MOST_TAGS
      ? []
      : curves.map((curve) => range(24).map((k) => pointOn(curve, k / 24)));
  const drawn = links.map(
    (/** @type {Link & {weight?: string}} */ { source, gate, output, weight }, at) => {
      const curve = curves[at];
      const isChosen =
        hand.chosen?.source === source &&
        hand.chosen.gate === gate &&
        hand.chosen.output === output;
      const isFaint = links.length > MOST_TAGS && gate !== undefined && gate !== state.selected;
      const sign = weight && (weight[0] === "-" ? -1 : Number(weight !== "0"));
      /** @param {string} kind */
      const attributes = (kind) => ({
        ...lit(kind, strengthOf(source, circuit.off), { chosen: isChosen, faint: isFaint }),
        "data-sign": sign,
        "data-link": JSON.stringify({ source, gate, output }),
      });
      const gap = gate === undefined ? 0 : RADIUS;
      // Hundreds of arrowheads would be a blot, and slow to draw.
      const wire = sketch(
        "g",
        attributes("wire edge"),
        arrowShapes(curve, gap).slice(0, isFaint ? 1 : 3),
      );
      if (isFaint || !(weight || isChosen)) return { wire };
      const spots = TAG_SHARES.map((share) =>
        pointOn([curve[0], curve[1], towards(curve[2], curve[1], gap)], share),
      );
      /** @param {Point} point Where wires cross, a weight could belong to either. */
      const isPlain = (point) =>
        courses.every(
          (course, k) => k === at || course.every((other) => distance(point, other) > 13),
        );
      const spot = spots.filter(isFree).find(isPlain) ?? spots.find(isFree) ?? spots[0];
      taken.push(spot);
      const text = weight ? `${sign === 1 ? "+" : ""}${brief(exact(weight))}` : "";
      const width = text ? 12 + 6.2 * text.length : 0;
      const cutAt = movedTo([text ? width / 2 + 14 : 0, 0]);
      const tag = sketch("g", { ...attributes("wire tag"), transform: movedTo(spot) }, [
        sketch("rect", { x: -width / 2, y: -9, width, height: 18, rx: 6 }),
        label(text, 4, 11, width),
        isChosen &&
          sketch(
            "g",
            { class: "cut", "data-cut": "", transform: cutAt, ...button("Cut this wire") },
            [sketch("circle", { r: 12 }), sketch("path", { d: "M-4,-4L4,4M4,-4L-4,4" })],
          ),
      ]);
      return { wire, tag, isChosen };
    },
  );
  const dontCares = outputs.flatMap(({ dontCare }, output) =>
    dontCare === null
      ? []
      : sketch(
          "g",
          { class: "wire edge", "data-sign": 0 },
          arrowShapes(route(layout, dontCare, inletOf(layout, output), 0), 0).slice(0, 2),
        ),
  );
  const tags = drawn.flatMap(({ tag, isChosen }) => (tag && !isChosen ? tag : []));
  return {
    wires: [...drawn.map(({ wire }) => wire), ...dontCares],
    tags,
    chosen: drawn.find(({ isChosen }) => isChosen)?.tag,
  };
}

/** @param {Layout} layout */
const invitation = ({ size }) =>
  sketch(
    "g",
    { class: "invitation", "data-add": "", transform: movedTo([size[0] / 2, size[1] / 2]) },
    [sketch("circle", { r: RADIUS + 6 }), label("+", 2, 28, 60), label("Add a gate", 18, 11, 70)],
  );

export function showBoard() {
  const layout = layOut();
  hand.layout = layout;
  if (hand.carried) layout.nodes[hand.carried.node] = hand.carried.at;
  const gates = design.network.at.flat();
  const { wires, tags, chosen } = wireSketches(layout);
  const from = hand.source !== null && hand.tip && dotOf(layout, hand.source);
  picture.setAttribute("viewBox", `0 0 ${layout.size.join(" ")}`);
  picture.classList.toggle("wiring", hand.source !== null);
  paint(picture, [
    sketch("g", {}, wires),
    sketch("g", {}, tags),
    sketch(
      "g",
      {},
      range(inputCount).flatMap((node) => [inputSketch(layout, node), dot(layout, node)]),
    ),
    sketch(
      "g",
      {},
      gates.length
        ? gates.flatMap((gate) => [gateSketch(layout, gate), dot(layout, gate.node)])
        : [invitation(layout)],
    ),
    sketch(
      "g",
      {},
      design.outputs.map((_, output) => outputSketch(layout, output)),
    ),
    sketch("g", {}, [
      chosen,
      from && hand.tip && sketch("path", { class: "draft", d: `M${coordinates(from, hand.tip)}` }),
    ]),
  ]);
}
