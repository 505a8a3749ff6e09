// The page's arithmetic on one row, for the circuit and for the checker of each `expect`.

/** @import { Exact, Value } from "./numbers.js" */
/** @import { Gate, Source, Wire } from "./payload.js" */
import {
  commonBottom,
  compare,
  exact,
  isExact,
  parseNumber,
  plus,
  times,
  toDouble,
  toExact,
} from "./numbers.js";
import { UNWIRED } from "./payload.js";

/**
 * A gate that is ready to run. Its numbers are also kept as whole numbers over one `scale`, for
 * exact sums, and as doubles.
 * @typedef {Gate & {scale: bigint, scaled: bigint[], doubles: number[], readsReal: boolean[]}} Unit
 */
/**
 * @typedef {object} Network
 * @property {Source} source
 * @property {Unit[]} gates Each after all that it reads.
 * @property {Unit[]} at The same by node. A deleted gate leaves a hole, as in each list below.
 * @property {string[]} names
 * @property {(number | null)[]} midpoints
 * @property {number[]} depths The most gates on a path from an input. A constant has 0.
 */
/** @typedef {{text: string, network: Network, reads: Wire[], result: number, index: number}} Claim */
/** @typedef {{inputs: string[], held: string[] | null}} Moment `held` is set if the user set a delay. */
/** @typedef {{values: Value[], broken: Claim[], isSet: boolean, isJudged: boolean}} Tick */

/** @type {Record<string, (total: number) => number>} */
export const ACTIVATIONS = {
  sigmoid: (total) => 1 / (1 + Math.exp(-total)),
  tanh: Math.tanh,
  relu: (total) => Math.max(total, 0),
  linear: (total) => total,
};

/** @param {Gate} gate */
export const isSmooth = (gate) => gate.activation !== "step";

/** @param {Network} network @param {number} node */
export const isReal = (network, node) => typeof network.midpoints[node] === "number";

/** @param {Gate} gate */
export const lastNumber = (gate) => gate.numbers[gate.reads.length];

/** @type {WeakMap<Gate, Unit>} */
const units = new WeakMap();

/** @param {Gate} gate @param {(number | null)[]} midpoints @returns {Unit} */
export function unitOf(gate, midpoints) {
  const known = units.get(gate);
  if (known) return known;
  const numbers = gate.numbers.map(exact);
  const scale = commonBottom(numbers);
  const unit = {
    ...gate,
    scale,
    scaled: numbers.map(([top, bottom]) => top * (scale / bottom)),
    doubles: numbers.map(toDouble),
    readsReal: gate.reads.map((node) => midpoints[node] !== null),
  };
  units.set(gate, unit);
  return unit;
}

/** @param {Source} source @param {Gate[]} gates They have no loop. @returns {Network} */
export function networkOf(source, gates = source.gates) {
  const names = source.given.map(({ name }) => name);
  const midpoints = source.given.map(({ midpoint }) => midpoint);
  /** @type {Network} */
  const network = { source, gates: [], at: [], names, midpoints, depths: names.map(() => 0) };
  for (let waiting = gates; waiting.length; ) {
    waiting = waiting.filter((gate) => {
      if (!gate.reads.every((node) => node in names)) return true;
      names[gate.node] = gate.name;
      midpoints[gate.node] = gate.midpoint;
      network.at[gate.node] = unitOf(gate, midpoints);
      network.gates.push(network.at[gate.node]);
      network.depths[gate.node] = 1 + Math.max(-1, ...gate.reads.map((n) => network.depths[n]));
      return false;
    });
  }
  return network;
}

/**
 * w·x, plus the bias if there is one and `withBias` is set. It is exact unless it reads a double.
 * @param {Unit} gate @param {Record<number, Value>} values @returns {Value}
 */
export function weightedSum(gate, values, withBias = true) {
  let whole = withBias && gate.rule === "bias" ? gate.scaled[gate.reads.length] : 0n;
  /** @type {Exact} */
  let fractions = [0n, gate.scale];
  /** @type {number | null} */
  let doubles = null;
  for (let k = 0; k < gate.reads.length; k++) {
    const [value, weight] = [values[gate.reads[k]], gate.scaled[k]];
    if (!gate.readsReal[k]) whole += value ? weight : gate.off ? -weight : 0n;
    else if (isExact(value)) fractions = plus(fractions, times([weight, gate.scale], value));
    else doubles = (doubles ?? 0) + gate.doubles[k] * value;
  }
  const sum = plus(fractions, [whole, gate.scale]);
  return doubles === null ? sum : doubles + toDouble(sum);
}

/** @param {Unit} gate @param {Record<number, Value>} values @returns {Value} */
function product(gate, values) {
  const factors = gate.reads.flatMap((node, k) =>
    Array(gate.doubles[k]).fill(
      gate.readsReal[k] ? values[node] : toExact(values[node] || gate.off),
    ),
  );
  return factors.every(isExact)
    ? factors.reduce(times)
    : factors.map(toDouble).reduce((a, b) => a * b);
}

/** @param {Unit} gate @param {Record<number, Value>} values @returns {Value} */
export function gateOutput(gate, values) {
  if (gate.activation === "product") return product(gate, values);
  const total = weightedSum(gate, values);
  if (isSmooth(gate)) return ACTIVATIONS[gate.activation](toDouble(total));
  const limit = gate.rule === "bias" ? 0n : gate.scaled[gate.reads.length];
  const side = compare(total, [limit, gate.scale]);
  return Number(side > 0 || (side === 0 && gate.firesOnTie));
}

/** The value of every node. @param {Network} network @param {Value[]} given */
export function evaluate(network, given) {
  const values = [...given];
  for (const gate of network.gates) values[gate.node] = gateOutput(gate, values);
  return values;
}

/** @param {Network} network @param {number} node @param {Value} value */
export function asBit(network, node, value) {
  const midpoint = network.midpoints[node];
  return Number(midpoint === null ? value : compare(value, toExact(midpoint)) > 0);
}

/**
 * An output's value, or null where it does not matter or has no wire.
 * @param {Network} network @param {Wire} wire @param {Value[]} values
 */
export const wireValue = (network, { node, dontCare }, values) =>
  node === UNWIRED || (dontCare !== null && asBit(network, dontCare, values[dontCare]))
    ? null
    : values[node];

/**
 * The values of the nodes from `first` on. A delay may hold a double that has overflowed.
 * @param {Network} network @param {string[]} texts @returns {Value[]}
 */
export const parseValues = (network, texts, first = 0) =>
  texts.map((text, k) => (isReal(network, first + k) && parseNumber(text)) || Number(text));

/** @param {Network} network @param {Value[]} values */
export const nextState = (network, values) =>
  network.source.delays.map(({ next }, k) =>
    isReal(network, network.source.inputCount + k)
      ? values[next]
      : asBit(network, next, values[next]),
  );

/** @param {Network} network */
function startOf(network) {
  const { delays, inputCount } = network.source;
  return parseValues(
    network,
    delays.map(({ start }) => start),
    inputCount,
  );
}

/**
 * What a claim takes for its input `k`, which is 0 from an output that does not matter.
 * @param {Network} network @param {Claim} claim @param {number} k @param {Value | null} value
 */
export function claimInput(network, claim, k, value) {
  if (value === null) return 0;
  return isReal(claim.network, k) ? value : asBit(network, claim.reads[k].node, value);
}

/**
 * A claim speaks only of runs from the file's start, so none is judged once a delay has been set.
 * @param {Network} network @param {Claim[]} claims @param {Moment[]} moments @returns {Tick[]}
 */
export function run(network, claims, moments) {
  let held = startOf(network);
  let isJudged = true;
  const claimsHeld = claims.map((claim) => startOf(claim.network));
  return moments.map((moment) => {
    if (moment.held) held = parseValues(network, moment.held, network.source.inputCount);
    isJudged &&= !moment.held;
    const values = evaluate(network, [...parseValues(network, moment.inputs), ...held]);
    held = nextState(network, values);
    const broken = claims.filter((claim, at) => {
      const read = claim.reads.map((wire, k) =>
        claimInput(network, claim, k, wireValue(network, wire, values)),
      );
      const own = evaluate(claim.network, [...read, ...claimsHeld[at]]);
      claimsHeld[at] = nextState(claim.network, own);
      return isJudged && !own[claim.result];
    });
    return { values, broken, isSet: Boolean(moment.held), isJudged };
  });
}
