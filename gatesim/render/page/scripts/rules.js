// The rules of `gatesim check`, as grading/rules.py holds the saved file to them.

/** @import { Unit } from "./network.js" */
import { bitsOf } from "./columns.js";
import { isSmooth } from "./network.js";
import { abs, compare, exact, formatNumber, range } from "./numbers.js";
import { circuit, firstGate, UNWIRED } from "./payload.js";
import { rowCount, sheet } from "./sheet.js";
import { design } from "./state.js";
import { counted, listed } from "./text.js";

/** @typedef {{label: string, breach: string}} Ruling The `breach` is empty if the rule is kept. */

/**
 * Whether each kind of stock gate fires when so many of its inputs are on. The other kinds are
 * circuits, which no single gate is.
 * @type {Record<string, (on: number, count: number) => boolean | null>}
 */
const KINDS = {
  AND: (on, count) => on === count,
  OR: (on) => on > 0,
  NAND: (on, count) => on < count,
  NOR: (on) => on === 0,
  MAJ: (on, count) => 2 * on > count,
  BUF: (on, count) => (count === 1 ? on === 1 : null),
  NOT: (on, count) => (count === 1 ? on === 0 : null),
};

/**
 * With so many inputs on, the sum lies between that of the lightest and that of the heaviest.
 * @param {string} kind @param {Unit} gate
 */
function isKind(kind, gate) {
  if (!(kind in KINDS) || isSmooth(gate) || gate.readsReal.includes(true)) return false;
  const count = gate.reads.length;
  const rising = gate.scaled.slice(0, count).sort((a, b) => Number(a - b));
  const limit = gate.rule === "bias" ? -gate.scaled[count] : gate.scaled[count];
  return [rising, [...rising].reverse()].every((weights) =>
    range(count + 1).every((on) => {
      const sum = weights.reduce(
        (total, weight, k) => total + weight * BigInt(k < on ? 1 : gate.off),
        0n,
      );
      return (sum > limit || (sum === limit && gate.firesOnTie)) === KINDS[kind](on, count);
    }),
  );
}

/** The first wire that does not go from one layer to the next, in words. A constant is in no layer. */
function skippedLayer() {
  const { gates, at, depths, names } = design.network;
  /** @param {number} node @param {number} layer */
  const isIn = (node, layer) => depths[node] === layer || at[node]?.reads.length === 0;
  /** @param {number} node */
  const place = (node) => (node < firstGate ? "an input" : `in layer ${depths[node]}`);
  for (const { node, name, reads } of gates) {
    const far = reads.find((source) => !isIn(source, depths[node] - 1));
    if (far !== undefined)
      return `${name} is ${place(node)} but reads ${names[far]}, which is ${place(far)}`;
  }
  const last = layerWidths().length;
  const early = design.outputs.find(({ node }) => node !== UNWIRED && !isIn(node, last));
  return early
    ? `the output ${early.name} is ${place(early.node)}, and the last layer is ${last}`
    : "";
}

function layerWidths() {
  const depths = design.network.gates.map(({ node }) => design.network.depths[node]);
  return range(Math.max(0, ...depths)).map((k) => depths.filter((depth) => depth === k + 1).length);
}

/** The outputs that a don't-care turns off somewhere, which is a gate's work. */
function maskedOutputs() {
  const { network, outputs } = design;
  const hasReals = network.midpoints.some((midpoint) => midpoint !== null);
  return outputs.filter(({ node, dontCare }) => {
    if (dontCare === null || node === UNWIRED) return false;
    if (hasReals) return true;
    const [own, isDontCare] = [node, dontCare].map((each) =>
      bitsOf(network, sheet().columns, { node: each, dontCare: null }, rowCount),
    );
    return own.some((bit, row) => bit && isDontCare[row]);
  });
}

/** @param {string} limit */
function heavyWeight(limit) {
  for (const { name, scaled, scale } of design.network.gates) {
    const heavy = scaled
      .slice(0, -1)
      .find((weight) => compare([abs(weight), scale], exact(limit)) > 0);
    if (heavy)
      return `${name} has a weight of size ${formatNumber([abs(heavy), scale])}, and the limit is ${limit}`;
  }
  return "";
}

/** @returns {Ruling[]} */
export function rulings() {
  const { maxGates, maxDepth, maxWeight, layered, layers, only, fromScratch } = circuit.rules;
  const { gates, depths } = design.network;
  const masked = maskedOutputs();
  const mask = masked.length ? `the don't-care on ${masked[0].name} does the work of a gate` : "";
  /** @type {Ruling[]} */
  const found = [];
  /** @param {string} label @param {string} breach */
  const rule = (label, breach) => found.push({ label, breach });
  /** @param {number} amount @param {number} limit @param {string} text */
  const excess = (amount, limit, text) =>
    amount > limit ? `${text}, and the limit is ${limit}${mask && ` (${mask})`}` : "";

  if (maxGates !== null) {
    const count = gates.length + masked.length;
    rule(
      `At most ${counted(maxGates, "gate")}`,
      excess(count, maxGates, `it has ${counted(count, "gate")}`),
    );
  }
  if (maxDepth !== null) {
    const depth = Math.max(
      ...design.outputs.map(({ node }) => depths[node] ?? 0),
      ...masked.flatMap(({ node, dontCare }) => [1 + depths[node], 1 + depths[Number(dontCare)]]),
    );
    rule(
      `Depth at most ${maxDepth}`,
      excess(depth, maxDepth, `a path to an output has ${counted(depth, "gate")}`),
    );
  }
  if (maxWeight !== null) rule(`Weights within ±${maxWeight}`, heavyWeight(maxWeight));
  if (layered) rule("No wire skips a layer", skippedLayer() || mask);
  if (layers.length) {
    const widths = layerWidths().join(", ");
    const breach = `the gates in each layer number ${widths || 0}, and must be ${layers.join(", ")}`;
    rule(`Gates in each layer: ${layers.join(", ")}`, widths === layers.join(", ") ? "" : breach);
  }
  if (only.length) {
    const odd = gates.find((gate) => gate.reads.length && !only.some((kind) => isKind(kind, gate)));
    rule(`Only ${listed(only)}`, odd ? `${odd.name} does not act as ${only.join(" or ")}` : mask);
  }
  // The saved file states every gate by its numbers.
  if (fromScratch) rule("From scratch", "");
  return found;
}
