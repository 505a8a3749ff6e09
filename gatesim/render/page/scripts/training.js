// Training the selected gate in place, with each update's arithmetic as `train --steps` gives it.

/** @import { Exact } from "./numbers.js" */
/** @import { PerceptronRule } from "./perceptron_rule.js" */
/** @import { Training } from "./state.js" */
import { NO_BIT } from "./columns.js";
import { $, $select, enable, paint, paintOptions, sketch } from "./dom.js";
import { entriesOf, setNumbers } from "./edits.js";
import { addNumberField } from "./field.js";
import {
  canLearn,
  hasLessons,
  lessonColumn,
  lessonOf,
  lessonPatch,
  presentTraining,
  ruleFor,
  trainedGate,
  UNCHOSEN,
} from "./lessons.js";
import { exact, formatNumber, plus, range } from "./numbers.js";
import { circuit, inputCount } from "./payload.js";
import { rowNoun, rowTexts } from "./sheet.js";
import { adjust, change, design, gateAt, panels, state } from "./state.js";
import { bracketed, brief, counted, level, minus, signed, sumText, TAP } from "./text.js";

// One click ends here at the latest, so that the page never hangs.
const [MOST_UPDATES, MOST_TERMS] = [20_000, 5e6];
const MOST_LISTED = 30;

/** @param {boolean} toTheEnd */
function train(toTheEnd) {
  const node = state.selected;
  const begun = presentTraining() ?? { node, start: gateAt(node).numbers, updates: 0 };
  const rule = ruleFor(begun);
  let updates = begun.updates + (rule.isDoneAfter(begun.updates) ? 0 : 1);
  const [lastUpdate, lastTerm] = [begun.updates + MOST_UPDATES, rule.work + MOST_TERMS];
  const goesOn = () => !rule.isDoneAfter(updates) && !rule.hasRepeatedAfter(updates);
  while (toTheEnd && goesOn() && updates < lastUpdate && rule.work < lastTerm) updates++;
  const training = { ...begun, updates };
  const inputs = updates ? rowTexts(rule.updates[updates - 1].example.row) : state.inputs;
  change({ gates: entriesOf(trainedGate(training)), training, inputs, selected: node });
  $("lesson").scrollTop = 0;
}

const readNames = () => gateAt(state.selected).reads.map((node) => design.network.names[node]);
const weightNames = () => [...readNames().map((name) => `w(${name})`), "bias"];

/** @param {Exact[]} x */
function inputTexts(x) {
  const { readsReal, off } = design.network.at[state.selected];
  return readsReal.map((isNumber, k) =>
    isNumber ? brief(x[k]) : level(Number(x[k][0] > 0n), off),
  );
}

/** @param {PerceptronRule} rule @param {number} made How many updates came before. */
function updateSketch(rule, made) {
  const { example, visit, sum } = rule.updates[made];
  const before = rule.weightsAfter(made).map(formatNumber);
  const factors = example.x.slice(0, -1).map((x) => bracketed(brief(x)));
  const row = inputTexts(example.x).map((text, k) => `${readNames()[k]}\u00a0=\u00a0${text}`);
  const step = signed(`${example.t < 0 ? "-" : ""}${lessonOf(state.selected).rate}`);
  const after = rule
    .weightsAfter(made + 1)
    .map((weight, k) => `${weightNames()[k]}\u00a0=\u00a0${brief(weight)}`);
  const lines = {
    row: `${row.join(", ")} should ${example.t > 0 ? "fire: t = +1" : "be off: t = −1"}`,
    sum: `${sumText({ numbers: before, rule: "bias" }, factors)} = ${brief(sum)}`,
    add: `${step}·(${example.x.map(brief).join(", ")})`,
    gives: after.join(", "),
  };
  return sketch("dl", { class: "update" }, [
    sketch(
      "dt",
      { class: "count" },
      `Update ${(made + 1).toLocaleString("en")}, in epoch ${rule.epochOf(visit).toLocaleString("en")}`,
    ),
    ...Object.entries(lines).flatMap(([name, text]) => [
      sketch("dt", {}, name),
      sketch("dd", { class: name }, text),
    ]),
  ]);
}

/**
 * The updates of a cycle cancel, so its rows that must fire add up to those that must not.
 * @param {PerceptronRule} rule @param {[number, number]} cycle
 */
function cycleTexts(rule, [from, to]) {
  const examples = rule.updates.slice(from, to).map(({ example }) => example);
  const [on, off] = [1, -1].map((t) => examples.filter((example) => example.t === t));
  const totals = on.map(({ x }) => x).reduce((sum, x) => sum.map((each, k) => plus(each, x[k])));
  const sum = sumText({ numbers: totals.map(formatNumber), rule: "threshold" }, weightNames());
  /** @param {typeof examples} some */
  const rows = (some) =>
    some.length > 4
      ? counted(some.length, rowNoun)
      : some.map(({ x }) => `(${inputTexts(x).join(", ")})`).join(" and ");
  const { firesOnTie, reads } = gateAt(state.selected);
  const [above, below] = firesOnTie ? "≥<" : ">≤";
  const readsAll = range(inputCount).every((node) => reads.includes(node));
  const remedy = readsAll ? "another gate" : "another wire, or another gate";
  return [
    `The weights repeat: after update ${to} they are as ${from ? `after update ${from}` : "at the start"}, so the rule would go round for ever.`,
    `Why? Add up the sums on ${rows(on)}, which must fire: ${sum} ${above} 0. The sums on ${rows(off)}, which must not, add up to the same, and must be ${below} 0. No weights can do both, so no line separates these ${rowNoun}s. It takes ${remedy}.`,
  ];
}

/** @param {Training} training */
function progressSketches(training) {
  const [rule, { updates }] = [ruleFor(training), training];
  const listedUpdates = range(Math.min(updates, MOST_LISTED)).map((back) =>
    updateSketch(rule, updates - 1 - back),
  );
  if (rule.isDoneAfter(updates)) {
    const text = updates
      ? `Done: after ${counted(updates, "update")}, no ${rowNoun} is wrong.`
      : `No ${rowNoun} is wrong, so there is nothing to learn.`;
    return [sketch("p", { class: "ending good" }, text), ...listedUpdates];
  }
  if (rule.cycle && rule.hasRepeatedAfter(updates)) {
    const [fact, reason] = cycleTexts(rule, rule.cycle);
    return [
      sketch("p", { class: "ending wrong" }, fact),
      sketch("p", { class: "why" }, reason),
      ...listedUpdates,
    ];
  }
  if (rule.work < MOST_TERMS && updates < MOST_UPDATES) return listedUpdates;
  const text = `No end yet. Perhaps no line separates these ${rowNoun}s: “gatesim train” can prove that.`;
  return [sketch("p", { class: "ending" }, text), ...listedUpdates];
}

/** Why the gate cannot be trained yet, if it cannot. @param {number} node */
function obstacle(node) {
  if (!design.network.at[node]) return "A gate can learn its weights here, by the perceptron rule.";
  const { name, reads } = gateAt(node);
  if (!canLearn(node)) return "The perceptron rule is for step gates, and this is a smooth unit.";
  if (!reads.length) return `Give ${name} a wire first.`;
  if (lessonColumn(node).some((bit) => bit !== NO_BIT)) return "";
  if (lessonOf(node).output === UNCHOSEN)
    return `Choose what ${name} should learn. It feeds other gates, so it may need a column of your own.`;
  if (lessonOf(node).output !== null) return `Nothing is asked of that output on any ${rowNoun}.`;
  return `Say what ${name} should give: ${TAP} the cells of its column in the table. It skips those that stay “–”.`;
}

function ruleHint() {
  const tie = gateAt(state.selected).firesOnTie ? "fires" : "is off";
  const zero =
    circuit.ties === null ? "A sum of 0 is always wrong." : `On a sum of 0 the gate ${tie}.`;
  const threshold =
    gateAt(state.selected).rule === "threshold" ? " The bias is minus the threshold." : "";
  return minus(
    `Each step finds the next wrong ${rowNoun}, and adds rate·t·(x, 1) to the weights and the bias. Here t is +1 if the gate should fire, and -1 if not. ${zero}${threshold}`,
  );
}

/** @param {string} rate @param {boolean} isNewStep */
const setRate = (rate, isNewStep) =>
  (isNewStep ? change : adjust)(lessonPatch(state.selected, { rate }));
const showRate = addNumberField($("rate-room"), {
  id: "rate",
  name: "rate",
  read: () => lessonOf(state.selected).rate,
  write: setRate,
  objection: (text) => (exact(text)[0] > 0n ? "" : "It must be above 0"),
});

function showTraining() {
  const [node, training] = [state.selected, presentTraining()];
  const [why, { output }] = [obstacle(node), lessonOf(node)];
  const choices = [...circuit.outputs.map(({ name }) => `the output ${name}`), "my own column"];
  if (output === UNCHOSEN) paintOptions("learns", [...choices, "choose…"], choices.length);
  else paintOptions("learns", choices, output ?? circuit.outputs.length);
  $("training-controls").toggleAttribute("disabled", !canLearn(node));
  showRate();
  // These stay on at the end, since a disabled button would lose the keyboard's place.
  for (const id of ["step", "finish"]) enable(id, !why);
  paint(
    $("lesson"),
    training ? progressSketches(training) : [sketch("p", { class: "hint" }, why || ruleHint())],
  );
}

$("training").hidden = !hasLessons;
if (hasLessons) {
  $("step").onclick = () => train(false);
  $("finish").onclick = () => train(true);
  $("zero").onclick = () =>
    setNumbers(
      state.selected,
      gateAt(state.selected).numbers.map(() => "0"),
    );
  $("learns").onchange = () => {
    const at = $select("learns").selectedIndex;
    change(lessonPatch(state.selected, { output: at < circuit.outputs.length ? at : null }));
  };
  panels.push(showTraining);
}
