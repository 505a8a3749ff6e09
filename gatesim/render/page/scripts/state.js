// All that the user has done, in one object. The browser keeps it, and every panel is drawn from
// it, so what is shown, what is computed and what is saved cannot drift apart.

/** @import { Claim, Moment, Network, Tick } from "./network.js" */
/** @import { Gate, Port, Wire } from "./payload.js" */
import { say } from "./dom.js";
import { networkOf, run } from "./network.js";
import { formatValue } from "./numbers.js";
import { circuit, firstGate, inputCount, UNWIRED } from "./payload.js";

/** @typedef {{output: number | null, own: string, rate: string}} Lesson What a gate is to learn. */
/** @typedef {{node: number, start: string[], updates: number}} Training Where the rule has got to. */
/**
 * @typedef {object} Tables A change names only the entries that it sets, and null removes one.
 * @property {Record<number, Gate | false>} gates Those that differ from the file. False is deleted.
 * @property {Record<number, number>} drivers Likewise, the node that drives each output.
 * @property {Record<number, [number, number]>} places Of moved gates, as shares of the board.
 * @property {Record<number, Lesson>} lessons
 * @property {Record<number, Moment>} ticks Those so far.
 */
/** @typedef {Moment & {selected: number, training: Training | null}} Singles */
/** @typedef {Partial<Singles> & {[K in keyof Tables]?: Record<number, Tables[K][number] | null>}} Patch */
/** @typedef {Tables & Singles & {fingerprint: string, opening: string, undo: Patch[], redo: Patch[]}} State */
/**
 * @typedef {object} Design The circuit as it now stands.
 * @property {Network} network
 * @property {(Wire & {name: string})[]} outputs
 * @property {Port[]} outputPorts
 * @property {Claim[]} claims Those whose wires all exist.
 */

const MOST_UNDO_STEPS = 300;
const TABLES = new Set(["gates", "drivers", "places", "lessons", "ticks"]);
export const STORAGE_KEY = `gatesim ${location.pathname}`;

const wiredGates = circuit.gates.filter((gate) => gate.reads.length);
/** @param {Gate} gate */
const isBlank = (gate) => gate.numbers.every((number) => number === "0");

/** @type {State} */
const fresh = {
  fingerprint: circuit.fingerprint,
  opening: JSON.stringify(circuit.opening),
  ...circuit.opening,
  selected: (wiredGates.find(isBlank) ?? wiredGates[0])?.node ?? firstGate,
  training: null,
  gates: {},
  drivers: {},
  places: {},
  lessons: {},
  ticks: {},
  undo: [], // each step is the change that takes another back
  redo: [],
};
const checkers = circuit.claims.map((claim) => networkOf(claim));

export let state = fresh;
export let isKept = true;
/** @type {Design} It is a new object only if a gate or a wire has changed. */
export let design = designOf(fresh);
export const original = design;
/** @type {Tick & {history: Tick[]}} The present tick, and all up to it. */
export let now;
/** @type {(() => void)[]} Functions that show the state. */
export const panels = [];
let designed = fresh;

/** @param {unknown} a @param {unknown} b */
export const same = (a, b) => JSON.stringify(a) === JSON.stringify(b);

/** @template Item @param {Item[]} list @param {number} at @param {Item} item */
export const withItem = (list, at, item) => list.map((old, k) => (k === at ? item : old));

/** @param {number} node @returns {Gate} */
export const gateAt = (node) => state.gates[node] || circuit.gates[node - firstGate];

export const hasEdits = () => Object.keys({ ...state.gates, ...state.drivers }).length > 0;

/** @param {State} edited @returns {Design} */
function designOf(edited) {
  const gates = {
    ...Object.fromEntries(circuit.gates.map((gate) => [gate.node, gate])),
    ...edited.gates,
  };
  const network = networkOf(
    circuit,
    Object.values(gates).filter((gate) => gate !== false),
  );
  /** @param {number | null} node */
  const exists = (node) => node !== null && node in network.names;
  const outputs = circuit.outputs.map((output, k) => ({
    ...output,
    node: edited.drivers[k] ?? output.node,
    dontCare: exists(output.dontCare) ? output.dontCare : null,
  }));
  /** @param {Wire} wire */
  const followed = (wire) => (typeof wire.output === "number" ? outputs[wire.output] : wire);
  const claims = circuit.claims.map(({ text, reads, result }, index) => {
    return { text, result, index, network: checkers[index], reads: reads.map(followed) };
  });
  return {
    network,
    outputs,
    outputPorts: circuit.ports.outputs.map(({ name, wires }) => ({
      name,
      wires: wires.map(followed),
    })),
    claims: claims.filter(({ reads }) => reads.every(({ node }) => exists(node))),
  };
}

export const unwiredOutputs = () => design.outputs.filter(({ node }) => node === UNWIRED);

export function show() {
  if (state.gates !== designed.gates || state.drivers !== designed.drivers)
    design = designOf(state);
  designed = state;
  if (!design.network.at[state.selected]) {
    state = { ...state, selected: design.network.gates.at(-1)?.node ?? firstGate };
  }
  const history = run(design.network, design.claims, [...Object.values(state.ticks), state]);
  now = { ...history[history.length - 1], history };
  for (const panel of panels) panel();
}

/** @param {Patch} patch @returns {State} */
function patched(patch) {
  /** @type {Record<string, any>} */
  const next = { ...state };
  for (const [key, value] of Object.entries(patch)) {
    const entries =
      TABLES.has(key) && Object.entries({ ...next[key], .../** @type {object} */ (value) });
    next[key] = entries ? Object.fromEntries(entries.filter(([, entry]) => entry !== null)) : value;
  }
  return /** @type {State} */ (next);
}

/** The change that would take this one back. @param {Patch} patch @returns {Patch} */
function inverse(patch) {
  /** @type {Record<string, any>} */
  const before = state;
  const entries = Object.entries(patch).map(([key, value]) => {
    if (!TABLES.has(key)) return [key, before[key]];
    return [
      key,
      Object.fromEntries(Object.keys(value ?? {}).map((at) => [at, before[key][at] ?? null])),
    ];
  });
  return Object.fromEntries(entries);
}

/** The change that empties a table. @param {object} table */
export const emptied = (table) => Object.fromEntries(Object.keys(table).map((key) => [key, null]));

/** A browser that is short of room may still hold the work without its history. */
function keep() {
  isKept = [state, { ...state, undo: [], redo: [] }].some((kept) => {
    try {
      localStorage.setItem(STORAGE_KEY, JSON.stringify(kept));
      return true;
    } catch {
      return false;
    }
  });
}

/** @param {State} next */
function become(next) {
  state = next;
  say("");
  keep();
  show();
}

/** A change that Undo passes over: of the row on show, say, or one more key of an entry. @param {Patch} patch */
export const adjust = (patch) => become(patched(patch));

/** @param {Patch} patch */
export function change(patch) {
  const undo = [...state.undo, inverse(patch)].slice(-MOST_UNDO_STEPS);
  become({ ...patched(patch), undo, redo: [] });
}

/** Those that would change something, which an entry that was refused does not. @param {"undo" | "redo"} way */
export function stepsOf(way) {
  const steps = [...state[way]];
  /** @param {Patch} step */
  const isIdle = ({ selected, training, ...rest }) =>
    same(rest, inverse(rest)) && (!training || same(training, state.training));
  while (steps.length && isIdle(steps[steps.length - 1])) steps.pop();
  return steps;
}

/** @param {"undo" | "redo"} way */
export function travel(way) {
  const [steps, back] = [
    stepsOf(way),
    /** @type {"undo" | "redo"} */ (way === "undo" ? "redo" : "undo"),
  ];
  const step = steps.pop();
  if (step) become({ ...patched(step), [way]: steps, [back]: [...state[back], inverse(step)] });
}

/** Edits belong to the circuit that they were made to. A new row to open on replaces only the row. */
export function restore() {
  try {
    const kept = JSON.parse(localStorage.getItem(STORAGE_KEY) ?? "null");
    if (kept?.fingerprint === fresh.fingerprint) {
      state =
        kept.opening === fresh.opening
          ? kept
          : { ...kept, ...circuit.opening, opening: fresh.opening };
    }
  } catch {
    isKept = false;
  }
  show();
}

/** The present values of the inputs and then of the delays. */
export const givenTexts = () => now.values.slice(0, firstGate).map(formatValue);

/** Give inputs or delays new values. The run so far stays. @param {Record<number, string>} texts By node. */
export function setValues(texts) {
  const inputs = state.inputs.map((text, node) => texts[node] ?? text);
  const before = givenTexts().slice(inputCount);
  const held = before.map((text, k) => texts[inputCount + k] ?? text);
  if (same(held, before)) return adjust({ inputs });
  const unset = run(design.network, [], [...Object.values(state.ticks), { inputs, held: null }]);
  const usual = unset[unset.length - 1].values.slice(inputCount, firstGate).map(formatValue);
  change({ inputs, held: same(held, usual) ? null : held });
}

/** @param {number} node */
export const flip = (node) => setValues({ [node]: now.values[node] ? "0" : "1" });
