// Each way to change the circuit. One that would leave no sound circuit is refused with its reason.

/** @import { Gate } from "./payload.js" */
/** @import { Patch } from "./state.js" */
import { refuse, say } from "./dom.js";
import { lastNumber } from "./network.js";
import { exact, formatNumber, negated } from "./numbers.js";
import { circuit, firstGate, kit, UNWIRED } from "./payload.js";
import { adjust, change, design, emptied, gateAt, same, state, withItem } from "./state.js";
import { shortened } from "./text.js";

const NAME = /^[\p{L}_][\p{L}\p{N}_]{0,39}$/u;

/** A training run is about one circuit, so an edit ends it. @param {Patch} patch */
const edit = (patch) => change({ selected: state.selected, training: null, ...patch });

/** @param {number} node */
const nameOf = (node) => design.network.names[node];

/** The entries of `state.gates` for these gates. @param {Gate[]} gates */
export const entriesOf = (...gates) =>
  Object.fromEntries(
    gates.map((gate) => [
      gate.node,
      same(gate, circuit.gates[gate.node - firstGate]) ? null : gate,
    ]),
  );

/** @param {number} output @param {number} node */
const driverEntry = (output, node) => ({
  [output]: node === circuit.outputs[output].node ? null : node,
});

/** @param {number} node @param {string[]} numbers @param {boolean} isNewStep */
export function setNumbers(node, numbers, isNewStep = true) {
  const patch = { gates: entriesOf({ ...gateAt(node), numbers }), selected: node, training: null };
  (isNewStep ? change : adjust)(patch);
}

/** State a gate's bias as a threshold, or the reverse. @param {number} node */
export function swapRule(node) {
  const gate = gateAt(node);
  const rule = gate.rule === "bias" ? "threshold" : "bias";
  const numbers = withItem(
    gate.numbers,
    gate.reads.length,
    formatNumber(negated(exact(lastNumber(gate)))),
  );
  edit({
    gates: entriesOf({ ...gate, rule, numbers, firesOnTie: circuit.ties ?? rule === "threshold" }),
  });
}

/** Why a gate cannot have this name, if it cannot. @param {number} node @param {string} name */
function nameObjection(node, name) {
  if (!NAME.test(name))
    return "a name has up to 40 letters, digits and _, and starts with no digit";
  const wires = [
    ...design.network.names.flatMap((other, at) => ({ name: other, node: at })),
    ...design.outputs,
    ...(kit?.aliases ?? []),
  ];
  const isTaken = wires.some(
    (wire) => (wire.name === name && wire.node !== node) || wire.name.startsWith(`${name}[`),
  );
  if (!isTaken) return "";
  const isOutput = design.outputs.some((output) => output.name === name);
  return isOutput
    ? "only the gate that drives an output may share its name"
    : "another wire has that name";
}

/** @param {number} node */
function freshName(node) {
  let number = 1;
  while (nameObjection(node, `g${number}`)) number++;
  return `g${number}`;
}

/** @param {number} node @param {string} name */
export function renameGate(node, name) {
  if (name === nameOf(node)) return;
  const objection = nameObjection(node, name);
  if (objection)
    return refuse(`${nameOf(node)} cannot be called “${shortened(name)}”: ${objection}.`);
  change({ gates: entriesOf({ ...gateAt(node), name }), selected: node });
}

/** @param {[number, number] | null} place Where it stands, unless the board is to choose. */
export function addGate(place) {
  if (design.network.gates.length >= (kit?.mostGates ?? 0)) {
    return refuse(
      `The workbench holds ${kit?.mostGates} gates. Save the circuit, and go on in its file.`,
    );
  }
  const node = Math.max(firstGate + circuit.gates.length, design.network.names.length);
  /** @type {Gate} */
  const gate = {
    node,
    name: freshName(node),
    reads: [],
    numbers: ["0"],
    rule: "bias",
    firesOnTie: circuit.ties ?? false,
    activation: "step",
    off: circuit.off,
    midpoint: null,
  };
  edit({ gates: entriesOf(gate), places: { [node]: place }, selected: node });
}

/** @param {Gate} gate @param {number} source @returns {Gate} */
function withoutWire(gate, source) {
  const at = gate.reads.indexOf(source);
  return {
    ...gate,
    reads: gate.reads.filter((_, k) => k !== at),
    numbers: gate.numbers.filter((_, k) => k !== at),
  };
}

/** @param {number} node */
export function deleteGate(node) {
  const readers = design.network.gates.filter((gate) => gate.reads.includes(node));
  const cut = readers.map((gate) => withoutWire(gateAt(gate.node), node));
  const driven = design.outputs.flatMap((output, k) =>
    output.node === node ? [driverEntry(k, UNWIRED)] : [],
  );
  const name = nameOf(node);
  edit({
    gates: { ...entriesOf(...cut), [node]: circuit.gates[node - firstGate] ? false : null },
    drivers: Object.assign({}, ...driven),
    places: { [node]: null },
    lessons: { [node]: null },
  });
  say(`${name} is deleted. Undo brings it back.`);
}

/**
 * The nodes on a path of wires, if there is one.
 * @param {number} from @param {number} to
 */
function pathBetween(from, to) {
  const paths = new Map([[from, [from]]]);
  for (const { node, reads } of design.network.gates) {
    const before = reads.map((source) => paths.get(source)).find(Boolean);
    if (before) paths.set(node, [...before, node]);
  }
  return paths.get(to);
}

/** A new wire has a weight of 1. @param {number} source @param {number} node */
export function connect(source, node) {
  const [gate, loop] = [gateAt(node), pathBetween(node, source)];
  if (gate.reads.includes(source)) {
    return refuse(
      `${gate.name} already reads ${nameOf(source)}. Change that wire's weight instead.`,
    );
  }
  if (loop) {
    const path = [...loop, node].map(nameOf).join(" → ");
    return refuse(
      `That wire would close a loop, ${path}. Then ${gate.name} would need its own output to work out its output.`,
    );
  }
  const numbers = [...gate.numbers.slice(0, -1), "1", lastNumber(gate)];
  edit({ gates: entriesOf({ ...gate, reads: [...gate.reads, source], numbers }), selected: node });
}

/** @param {number} source @param {number} node */
export const disconnect = (source, node) =>
  edit({ gates: entriesOf(withoutWire(gateAt(node), source)), selected: node });

/** A gate that had the output's name must give it up. @param {number} output @param {number} node It may be UNWIRED. */
export function drive(output, node) {
  const { name, node: old } = design.outputs[output];
  if (node === old) return;
  if (nameOf(old) === name && old < firstGate)
    return refuse(`The output ${name} is the input of that name.`);
  const renamed = nameOf(old) === name ? [{ ...gateAt(old), name: freshName(old) }] : [];
  edit({ drivers: driverEntry(output, node), gates: entriesOf(...renamed) });
  for (const gate of renamed)
    say(`The gate ${name} no longer drives that output, so it is now ${gate.name}.`);
}

export function startOver() {
  const { gates, drivers, places, lessons } = state;
  edit({
    gates: emptied(gates),
    drivers: emptied(drivers),
    places: emptied(places),
    lessons: emptied(lessons),
  });
  say("The circuit is as it was at first. Undo brings your work back.");
}
