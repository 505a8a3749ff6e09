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
const TAG_SHARES = [0.55, 0.42, 0.68, 0.3, 0.8, 0.2, 0.9];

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

/** @typedef {Link & {weight: string, curve: Point[], gap: number}} Course A wire as it is drawn. */

/** @param {Layout} layout @returns {Course[]} */
function coursesOf(layout) {
  const intoGates = design.network.at.flat().flatMap(({ node, reads, numbers }) =>
    reads.map((source, k) => ({
      source,
      gate: node,
      weight: numbers[k],
      end: layout.nodes[node],
      gap: RADIUS,
    })),
  );
  const intoOutputs = design.outputs.flatMap(({ node }, output) =>
    node === UNWIRED
      ? []
      : { source: node, output, weight: "", end: inletOf(layout, output), gap: 0 },
  );
  return [...intoGates, ...intoOutputs].map((link, _, all) => ({
    ...link,
    curve: route(layout, link.source, link.end, all.length),
  }));
}

/** @param {Link} link */
const isChosen = ({ source, gate, output }) =>
  hand.chosen?.source === source && hand.chosen.gate === gate && hand.chosen.output === output;

/** @param {Course} course @param {string} kind @returns {Attributes} */
function wireAttributes(course, kind) {
  const { source, gate, output, weight } = course;
  return {
    ...lit(kind, strengthOf(source, circuit.off), { chosen: isChosen(course) }),
    "data-sign": weight ? (weight[0] === "-" ? -1 : Number(weight !== "0")) : null,
    "data-link": JSON.stringify({ source, gate, output }),
  };
}

/**
 * A spot on each wire for its weight: clear of the gates and other weights and, if it can be, of
 * other wires, to which it might seem to belong.
 * @param {Layout} layout @param {Course[]} courses
 */
function tagSpots(layout, courses) {
  const traces = courses.map(({ curve }) => range(24).map((k) => pointOn(curve, k / 24)));
  /** @type {Point[]} */
  const taken = [];
  courses.forEach(({ curve: [start, bend, end], gap }, at) => {
    const spots = TAG_SHARES.map((share) => pointOn([start, bend, towards(end, bend, gap)], share));
    /** Above 1 where a weight covers nothing. @param {Point} spot */
    const room = (spot) =>
      Math.min(
        ...taken.map(([x, y]) => Math.max(Math.abs(x - spot[0]) / 30, Math.abs(y - spot[1]) / 19)),
        ...layout.nodes.flatMap((centre) => distance(centre, spot) / (RADIUS + 12)),
      );
    const free = spots.filter((spot) => room(spot) > 1);
    const plain = free.find((spot) =>
      traces.every((trace, k) => k === at || trace.every((point) => distance(spot, point) > 19)),
    );
    taken.push(plain ?? free[0] ?? spots.sort((a, b) => room(b) - room(a))[0]);
  });
  return taken;
}

/** A wire's weight and, if it is chosen, the button that cuts it. @param {Course} course @param {Point} spot */
function tagSketch(course, spot) {
  const text =
    course.weight && `${/^-|^0$/.test(course.weight) ? "" : "+"}${brief(exact(course.weight))}`;
  const width = text ? 12 + 6.2 * text.length : 0;
  const cut = {
    class: "cut",
    "data-cut": "",
    transform: movedTo([text ? width / 2 + 14 : 0, 0]),
    ...button("Cut this wire"),
  };
  return sketch("g", { ...wireAttributes(course, "wire tag"), transform: movedTo(spot) }, [
    sketch("rect", { x: -width / 2, y: -9, width, height: 18, rx: 6 }),
    label(text, 4, 11, width),
    isChosen(course) &&
      sketch("g", cut, [
        sketch("circle", { r: 12 }),
        sketch("path", { d: "M-4,-4L4,4M4,-4L-4,4" }),
      ]),
  ]);
}

/** Hundreds of arrows would be a blot, and slow to draw. So these share a line for on and one for off. @param {Course[]} courses */
const faintSketches = (courses) =>
  [false, true].map((isOn) => {
    const some = courses.filter(({ source }) => strengthOf(source, circuit.off) > 0 === isOn);
    const d = some.map(
      ({ curve: [start, bend, end] }) => `M${coordinates(start)}Q${coordinates(bend, end)}`,
    );
    return sketch("path", {
      class: classes({ faint: true, on: isOn, crowd: courses.length > 4 * MOST_TAGS }),
      d: d.join(""),
    });
  });

/** @param {Layout} layout */
const dontCareSketches = (layout) =>
  design.outputs.flatMap(({ dontCare }, output) => {
    if (dontCare === null) return [];
    const [line, head] = arrowShapes(route(layout, dontCare, inletOf(layout, output), 0), 0);
    return sketch("g", { class: "wire edge", "data-sign": 0 }, [line, head]);
  });

/** The wires, the weights that lie over them, and the chosen one's, which lies over all. @param {Layout} layout */
function wireSketches(layout) {
  const all = coursesOf(layout);
  /** @param {Course} course */
  const isFaint = ({ gate }) =>
    all.length > MOST_TAGS && gate !== undefined && gate !== state.selected;
  const courses = all.filter((course) => !isFaint(course));
  const tags = tagSpots(layout, courses).map((spot, k) => tagSketch(courses[k], spot));
  const arrows = courses.map((course) =>
    sketch("g", wireAttributes(course, "wire edge"), arrowShapes(course.curve, course.gap)),
  );
  return {
    wires: [...faintSketches(all.filter(isFaint)), ...arrows, ...dontCareSketches(layout)],
    tags: tags.filter((_, k) => courses[k].weight && !isChosen(courses[k])),
    chosen: tags[courses.findIndex(isChosen)],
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
