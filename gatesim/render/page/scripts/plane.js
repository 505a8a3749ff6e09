// The plane of two inputs: each first-layer gate's line, and the regions where outputs are on.

/** @import { Axis } from "./axes.js" */
import { axisAround, bitAxis, landmarks, realAxis } from "./axes.js";
import { bitsOf, claimColumn, evaluateColumns, NO_BIT } from "./columns.js";
import { $, $select, add, paintOptions, setText } from "./dom.js";
import { addDragging } from "./dragging.js";
import { hasOwnColumn, lessonColumn } from "./lessons.js";
import { isReal } from "./network.js";
import { clamp, range, toDouble } from "./numbers.js";
import {
  circuit,
  delays,
  firstGate,
  inputCount,
  isClocked,
  isRealGiven,
  target,
  UNWIRED,
} from "./payload.js";
import { gateLine, Plot, REGION_COLORS } from "./plot.js";
import { rowCount, rowMarks, sheet, wanted } from "./sheet.js";
import { design, now, panels, state, withItem } from "./state.js";

const MOST_TERMS = 3e6; // in one painting of the regions
const MOST_NAMED_LINES = 8;
const WRONG_COLOR = "#960000";
const plot = new Plot($("plane-plot"), 300);
const reals = range(inputCount).filter(isRealGiven);
const colors = circuit.outputs.map((_, k) => REGION_COLORS[k % REGION_COLORS.length]);
/** @type {HTMLInputElement[]} */
const boxes = [];

let free = [...new Set([...reals, ...range(inputCount)])].slice(0, 2);
/** @type {Axis[] | null} */
let axes = null;
let painted = { key: "", design };

const firstLayer = () =>
  design.network.at.flat().filter(({ reads }) => reads.every((node) => node < firstGate));
const here = () => free.map((node) => toDouble(now.values[node]));
const hatchedClaims = () => (isClocked || target || !free.every(isRealGiven) ? [] : design.claims);

/** Room for the present point, and for the target's points or else for the lines. */
function fittedAxes() {
  const spots = landmarks(firstLayer().map((gate) => gateLine(gate, free, now.values)));
  return free.map((node, k) => {
    if (!isRealGiven(node)) return bitAxis(node, circuit.off);
    return axisAround(node, [
      ...(target?.points ? sheet().given[node].numbers : spots.map((spot) => spot[k])),
      here()[k],
    ]);
  });
}

/** The point stays where it is. @param {number} factor */
function zoomBy(factor) {
  axes = plot.axes.map((axis, k) => {
    const [low, high] = [axis.low, axis.high].map((end) => here()[k] + (end - here()[k]) * factor);
    return isRealGiven(axis.node) && high - low > 1e-9 ? realAxis(axis.node, low, high) : axis;
  });
  showPlane();
}

function shadeRegions() {
  const { network, outputs } = design;
  const held = range(firstGate).map((node) =>
    free.includes(node) ? 0 : toDouble(now.values[node]),
  );
  const key = JSON.stringify([axes, boxes.map((box) => box.checked), held]);
  if (key === painted.key && design === painted.design) return;
  painted = { key, design };
  const gates = [network, ...hatchedClaims().map((claim) => claim.network)].flatMap(
    (each) => each.gates,
  );
  const terms = gates.reduce(
    (count, gate) => count + gate.reads.length + 4,
    firstGate + 8 * outputs.length,
  );
  const pixels = Math.floor(clamp(Math.sqrt(MOST_TERMS / terms), 40, 260));
  plot.shade(pixels, [...colors, WRONG_COLOR], (moving, count) => {
    const given = held.map(
      (value, node) => moving[node] ?? { numbers: new Float64Array(count).fill(value) },
    );
    const columns = evaluateColumns(network, given, count, { isRough: true });
    const regions = outputs.map((wire, k) => {
      if (!boxes[k].checked || wire.node === UNWIRED) return [];
      const { numbers } = columns[wire.node];
      return isReal(network, wire.node)
        ? numbers
        : bitsOf(network, columns, wire, count).map((bit) => bit % NO_BIT);
    });
    const hatching = new Uint8Array(count);
    for (const claim of hatchedClaims()) {
      claimColumn(network, columns, claim, count, true).forEach((holds, at) => {
        if (!holds && ((at % pixels) + Math.floor(at / pixels)) % 8 < 2) hatching[at] = 1;
      });
    }
    return [...regions, hatching];
  });
}

/** The table's rows as points, and what a filled one means. */
function addRows() {
  const [{ given, bits, columns }, marks] = [sheet(), rowMarks()];
  const shaded = range(boxes.length).filter((k) => boxes[k].checked);
  const own = hasOwnColumn(state.selected) ? lessonColumn(state.selected) : null;
  const lesson = own?.some((bit) => bit !== NO_BIT) ? own : null;
  const sources = lesson ? [lesson] : shaded.map((k) => (wanted ?? bits)[k]);
  /** @param {number} row */
  const bitOn = (row) =>
    [1, 0].find((bit) => sources.some((column) => column[row] === bit)) ?? NO_BIT;
  /** @param {number} row */
  const isWrong = (row) =>
    lesson
      ? lesson[row] !== NO_BIT && lesson[row] !== columns[state.selected].numbers[row]
      : marks[row] === "✗";
  plot.addPoints(
    range(rowCount).map((row) => ({
      at: free.map((node) => given[node].numbers[row]),
      bit: bitOn(row),
      isWrong: isWrong(row),
    })),
  );
  if (lesson) return `● ${design.network.names[state.selected]} should fire.`;
  return wanted ? "● should be on." : "● is on.";
}

function showPlane() {
  if (!axes || axes.some(({ low, high }, k) => here()[k] < low || here()[k] > high))
    axes = fittedAxes();
  plot.clear(axes);
  shadeRegions();
  firstLayer().forEach((gate, k, all) => {
    const isChosen = gate.node === state.selected;
    const name = isChosen || all.length <= MOST_NAMED_LINES ? gate.name : "";
    plot.addGateLine(gate, now.values, {
      name,
      isChosen,
      along: [0.36, 0.62, 0.14, 0.86, 0.5][k % 5],
    });
  });
  const filled = target?.points || !reals.length ? addRows() : "Drag the point.";
  if (!reals.length) plot.addRing(here());
  plot.finish();
  const [left, top] = plot.shares(here()).map((share) => `${100 * clamp(share, 0, 1)}%`);
  Object.assign($("handle").style, { left, top });
  for (const k of [0, 1])
    paintOptions(`axis${k}`, design.network.names.slice(0, inputCount), free[k]);
  const wrong = hatchedClaims().length
    ? " Hatching is wrong."
    : plot.svg.querySelector(".missed")
      ? " Red is wrong."
      : "";
  const slice = inputCount > 2 ? " Lines and shading hold the other inputs as they are now." : "";
  setText($("plane-hint"), `${filled} ▸ is the side that fires.${wrong}${slice}`);
}

function addControls() {
  circuit.outputs.forEach(({ name }, k) => {
    const label = add($("regions"), "label");
    const checked = k < (target ? 1 : REGION_COLORS.length);
    boxes.push(
      add(label, "input", { type: "checkbox", autocomplete: "off", checked, onchange: showPlane }),
    );
    add(label, "span", { className: "swatch" }).style.background = `${colors[k]}80`;
    label.append(`${name} is on`);
  });
  for (const k of [0, 1]) {
    $(`axis${k}`).onchange = () => {
      const node = $select(`axis${k}`).selectedIndex;
      [free, axes] = [free[1 - k] === node ? [free[1], free[0]] : withItem(free, k, node), null];
      showPlane();
    };
  }
  $("axes").hidden = inputCount === 2;
  $("plane-zoom").hidden = $("handle").hidden = !reals.length;
  $("plane-in").onclick = () => zoomBy(1 / 2);
  $("plane-out").onclick = () => zoomBy(2);
  $("plane-fit").onclick = () => {
    axes = null;
    showPlane();
  };
}

$("plane").hidden = !(reals.length ? inputCount >= 2 : inputCount === 2 && !delays.length);
if (!$("plane").hidden) {
  addControls();
  addDragging(plot);
  panels.push(showPlane);
}
