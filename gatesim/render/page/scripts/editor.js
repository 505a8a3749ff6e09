// The selected gate: its name, its wires and numbers, its sum on this row and its line.

/** @import { Unit } from "./network.js" */
import { axisAround, bitAxis } from "./axes.js";
import { evaluateColumns, NO_BIT } from "./columns.js";
import { $, $input, $select, add, paint, paintOptions, setText, sketch } from "./dom.js";
import {
  connect,
  deleteGate,
  disconnect,
  drive,
  renameGate,
  setNumbers,
  swapRule,
} from "./edits.js";
import { addNumberField } from "./field.js";
import { canLearn, lessonColumn, presentTraining } from "./lessons.js";
import { asBit, gateOutput, isSmooth, weightedSum } from "./network.js";
import { range, toDouble } from "./numbers.js";
import { circuit, firstGate, kit, UNWIRED } from "./payload.js";
import { CORNERS, Plot, REGION_COLORS } from "./plot.js";
import { rowCount, sheet } from "./sheet.js";
import { adjust, design, now, panels, same, state, withItem } from "./state.js";
import { bracketed, level, minus, ruleText, shown, sumText } from "./text.js";

const LONG_NUMBER = 9; // characters; such a gate's boxes get a whole row each
const plot = new Plot($("gate-plot"), 150);
let built = "";
/** @type {(() => void)[]} */
let fields = [];

const selected = () => design.network.at[state.selected];
const inOrder = () => design.network.at.flat();

/** @param {Unit} gate */
function buildFields(gate) {
  const { names } = design.network;
  $("numbers").replaceChildren();
  $("numbers").classList.toggle(
    "long",
    gate.numbers.some((text) => text.length > LONG_NUMBER),
  );
  fields = [...gate.reads.map((source) => `weight of ${names[source]}`), gate.rule].map((name, k) =>
    addNumberField($("numbers"), {
      id: `number${k}`,
      name,
      read: () => selected().numbers[k],
      write: (text, isNewStep) =>
        setNumbers(gate.node, withItem(selected().numbers, k, text), isNewStep),
    }),
  );
  if (!kit) return;
  gate.reads.forEach((source, k) => {
    const title = `Cut the wire from ${names[source]}`;
    const onclick = () => {
      disconnect(source, gate.node);
      $("gate").focus({ preventScroll: true });
    };
    add($("numbers").children[k], "button", {
      className: "quiet",
      textContent: "✕",
      title,
      ariaLabel: title,
      onclick,
    });
  });
  if (isSmooth(gate)) return;
  const title = `Use a ${gate.rule === "bias" ? "threshold" : "bias"} instead`;
  const onclick = () => {
    swapRule(gate.node);
    $("swap").focus();
  };
  const last = $("numbers").children[gate.reads.length];
  add(last, "button", {
    id: "swap",
    className: "quiet",
    textContent: "⇄",
    title,
    ariaLabel: title,
    onclick,
  });
}

/** A switch for each wire that could lead into the gate, and for each output. @param {Unit} gate */
function showWiring({ node, reads }) {
  /** @param {string} name @param {boolean} isOn @param {() => void} onclick */
  const toggle = (name, isOn, onclick) =>
    sketch("button", { class: "chip", "aria-pressed": isOn, onclick }, name);
  const sources = design.network.names.flatMap((name, source) => {
    const isRead = reads.includes(source);
    return source === node
      ? []
      : toggle(name, isRead, () => (isRead ? disconnect : connect)(source, node));
  });
  paint($("sources"), sources);
  paint(
    $("driven"),
    design.outputs.map((output, k) =>
      toggle(output.name, output.node === node, () =>
        drive(k, output.node === node ? UNWIRED : node),
      ),
    ),
  );
}

/** @param {Unit} gate */
function showSums(gate) {
  const output = now.values[gate.node];
  const factors = gate.reads.map((node, k) =>
    bracketed(
      gate.readsReal[k] ? shown(now.values[node]) : minus(`${now.values[node] || gate.off}`),
    ),
  );
  const total = shown(weightedSum(gate, now.values));
  const outcome = isSmooth(gate)
    ? `, and ${ruleText(gate, total)} = ${shown(output)}`
    : `${ruleText(gate, "", output === 1)}, so it ${output ? "fires" : "is off"}`;
  setText($("rule-name"), isSmooth(gate) ? "Gives" : "Fires when");
  setText(
    $("rule"),
    ruleText(
      gate,
      sumText(
        gate,
        gate.reads.map((node) => design.network.names[node]),
      ),
    ),
  );
  setText($("sum"), `${sumText(gate, factors)} = ${total}${outcome}`);
  $("own-levels").hidden = gate.off === circuit.off;
  setText(
    $("own-levels"),
    `Its sub-circuit reads each bit as ${level(0, gate.off)} or ${level(1, gate.off)}.`,
  );
}

/** The gate in the plane of its own two wires. While it learns, the points are its lesson's. @param {Unit} gate */
function showLine(gate) {
  const { network } = design;
  const here = gate.reads.map((node) => toDouble(now.values[node]));
  const isTaught = canLearn(gate.node) && Boolean(presentTraining());
  const columns = isTaught ? gate.reads.map((node) => sheet().columns[node].numbers) : [[1], [1]];
  plot.clear(
    gate.reads.map((node, k) =>
      gate.readsReal[k]
        ? axisAround(node, [0, ...columns[k], here[k]], 3)
        : bitAxis(node, gate.off),
    ),
  );
  plot.shade(96, REGION_COLORS, (given, count) => [
    evaluateColumns({ ...network, gates: [gate] }, given, count, { isRough: true })[gate.node]
      .numbers,
  ]);
  plot.addGateLine(gate, now.values, { isChosen: true });
  if (isTaught) {
    const [lesson, outputs] = [lessonColumn(gate.node), sheet().columns[gate.node].numbers];
    const rows = range(rowCount).filter((row) => lesson[row] !== NO_BIT);
    plot.addPoints(
      rows.map((row) => ({
        at: columns.map((column) => column[row]),
        bit: lesson[row],
        isWrong: lesson[row] !== outputs[row],
      })),
    );
  } else if (gate.readsReal.includes(true)) {
    plot.addPoints([{ at: here, bit: asBit(network, gate.node, now.values[gate.node]) }]);
  } else {
    /** @param {number[]} at */
    const output = (at) => gateOutput(gate, { [gate.reads[0]]: at[0], [gate.reads[1]]: at[1] });
    plot.addPoints(CORNERS.map((at) => ({ at, bit: asBit(network, gate.node, output(at)) })));
  }
  plot.addRing(here);
  plot.finish();
}

function showEditor() {
  const gate = selected();
  $("editor").classList.toggle("empty", !gate);
  if (!gate) return;
  const { names } = design.network;
  const shape = JSON.stringify([
    gate.node,
    gate.rule,
    gate.reads,
    gate.reads.map((node) => names[node]),
  ]);
  if (built !== shape) buildFields(gate);
  built = shape;
  paintOptions(
    "gate",
    inOrder().map(({ name }) => name),
    inOrder().indexOf(gate),
  );
  const first = circuit.gates[gate.node - firstGate];
  fields.forEach((refresh, k) => {
    refresh();
    $(`number${k}`).classList.toggle(
      "edited",
      same(first?.reads, gate.reads) && gate.numbers[k] !== first.numbers[k],
    );
  });
  if (kit) showWiring(gate);
  showSums(gate);
  $("gate-plot").hidden = gate.reads.length !== 2;
  $("gate-plot").classList.toggle(
    "in-plane",
    !$("plane").hidden && gate.reads.every((node) => node < firstGate),
  );
  if (getComputedStyle($("gate-plot")).display !== "none") showLine(gate);
}

function addRenaming() {
  const box = $input("name");
  let node = state.selected;
  /** @param {boolean} isOpen */
  const open = (isOpen) => $("editor").classList.toggle("renaming", isOpen);
  $("rename").onclick = () => {
    open(true);
    [node, box.value] = [state.selected, selected().name];
    box.select();
    box.focus();
  };
  box.onblur = () => {
    open(false);
    renameGate(node, box.value.trim() || design.network.names[node]);
  };
  box.onkeydown = (event) => {
    if (event.key === "Escape") box.value = design.network.names[node];
    if (event.key !== "Escape" && event.key !== "Enter") return;
    event.preventDefault();
    $("rename").focus();
  };
}

$("gate").onchange = () => adjust({ selected: inOrder()[$select("gate").selectedIndex].node });
$("delete").onclick = () => {
  deleteGate(state.selected);
  if (!selected()) $("add").focus();
};
addRenaming();
$("editor").hidden = !kit && !circuit.gates.length;
panels.push(showEditor);
