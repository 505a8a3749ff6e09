// What a gate is to learn: an output's column, or one that the student fills in.

/** @import { Exact } from "./numbers.js" */
/** @import { Gate } from "./payload.js" */
/** @import { Lesson, Training } from "./state.js" */
import { claimColumn, NO_BIT, valueAt } from "./columns.js";
import { isSmooth } from "./network.js";
import { exact, formatNumber, negated, range, toExact } from "./numbers.js";
import { circuit, isClocked, UNWIRED } from "./payload.js";
import { PerceptronRule } from "./perceptron_rule.js";
import { bitsFrom, firstSheet, hasRows, holdsReals, rowCount, sheet, wanted } from "./sheet.js";
import { change, design, gateAt, original, state } from "./state.js";

export const UNCHOSEN = -1;
export const hasLessons = hasRows && !holdsReals && !isClocked;

/** The value of a lone output that keeps every `expect`, where only one does. */
function expectedColumn() {
  const { network, outputs, claims } = original;
  const [{ node }] = outputs;
  const [whenOff, whenOn] = [0, 1].map((bit) => {
    const columns = Object.assign([...firstSheet().columns], {
      [node]: { numbers: new Float64Array(rowCount).fill(bit) },
    });
    const holds = claims.map((claim) => claimColumn(network, columns, claim, rowCount));
    return range(rowCount).map((row) => holds.every((column) => column[row]));
  });
  return Uint8Array.from(whenOn, (holds, row) => (holds === whenOff[row] ? NO_BIT : Number(holds)));
}

/** @type {Uint8Array[] | undefined} */
let outputColumns = wanted;

/** With no target, an output should be what `expect` says or else what it was at first. */
function columnsOfOutputs() {
  const isExpected =
    original.claims.length && original.outputs.length === 1 && original.outputs[0].node !== UNWIRED;
  outputColumns ??= isExpected ? [expectedColumn()] : firstSheet().bits;
  return outputColumns;
}

/** @param {number} node */
const drivenOutput = (node) => design.outputs.findIndex((output) => output.node === node);

/** Of a gate that feeds only other gates, nothing is known to be asked. @param {number} node @returns {Lesson} */
export function lessonOf(node) {
  const isHidden =
    drivenOutput(node) < 0 && design.network.gates.some(({ reads }) => reads.includes(node));
  return (
    state.lessons[node] ?? {
      output: isHidden ? UNCHOSEN : Math.max(0, drivenOutput(node)),
      own: "",
      rate: "1",
    }
  );
}

/** @param {number} node @param {Partial<Lesson>} changes */
export const lessonPatch = (node, changes) => ({
  lessons: { [node]: { ...lessonOf(node), ...changes } },
  selected: node,
  training: null,
});

/** What the gate should give on each row. @param {number} node */
export function lessonColumn(node) {
  const { output, own } = lessonOf(node);
  return output === null || output === UNCHOSEN ? bitsFrom(own) : columnsOfOutputs()[output];
}

/** @param {number} node */
export const canLearn = (node) =>
  hasLessons && node in design.network.at && !isSmooth(gateAt(node));

/** Whether the student fills in this gate's column. @param {number} node */
export const hasOwnColumn = (node) => canLearn(node) && lessonOf(node).output === null;

/** From don't-care to on, to off, and back. @param {number} node @param {number} row */
export function cycleOwnCell(node, row) {
  const own = lessonOf(node).own.padEnd(rowCount, "-");
  const next = "10-"["-10".indexOf(own[row])];
  change(lessonPatch(node, { own: own.slice(0, row) + next + own.slice(row + 1) }));
}

/** The rule takes a threshold for minus the bias. @param {Gate} gate @param {Exact[]} numbers */
const swapped = (gate, numbers) =>
  numbers.map((number, k) =>
    gate.rule === "threshold" && k === gate.reads.length ? negated(number) : number,
  );

/** @type {{key: string, rule: PerceptronRule} | undefined} */
let lastRule;

/** The run behind a training, which is worked out again after a reload. @param {Training} training */
export function ruleFor({ node, start }) {
  const [gate, lesson] = [design.network.at[node], lessonOf(node)];
  const key = JSON.stringify([
    start,
    lesson,
    { ...state.gates, [node]: { ...gateAt(node), numbers: [] } },
  ]);
  if (lastRule?.key === key) return lastRule.rule;
  const [column, { columns }] = [lessonColumn(node), sheet()];
  const examples = range(rowCount).flatMap((row) => {
    if (column[row] === NO_BIT) return [];
    const x = gate.reads.map(
      (source, k) => valueAt(columns[source], row) || (gate.readsReal[k] ? 0 : gate.off),
    );
    return { row, x: [...x, 1].map(toExact), t: column[row] ? 1 : -1 };
  });
  const tie = circuit.ties === null ? 0 : gate.firesOnTie ? 1 : -1;
  lastRule = {
    key,
    rule: new PerceptronRule(examples, swapped(gate, start.map(exact)), exact(lesson.rate), tie),
  };
  return lastRule.rule;
}

/** The gate after so many of a training's updates. @param {Training} training @returns {Gate} */
export function trainedGate(training, updates = training.updates) {
  const gate = gateAt(training.node);
  return {
    ...gate,
    numbers: swapped(gate, ruleFor(training).weightsAfter(updates)).map(formatNumber),
  };
}

/** The training of the gate on show, if it has begun. */
export const presentTraining = () =>
  state.training?.node === state.selected ? state.training : null;
