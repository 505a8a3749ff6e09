// The truth table, or the target's points. Only the rows near the scroll position are elements.

/** @import { Sketch } from "./dom.js" */
/** @import { Value } from "./numbers.js" */
/** @import { Port } from "./payload.js" */
import { NO_BIT } from "./columns.js";
import { $, $input, classes, paint, setText, sketch } from "./dom.js";
import { cycleOwnCell, hasOwnColumn, lessonColumn } from "./lessons.js";
import { clamp, range } from "./numbers.js";
import { circuit, isBits, kit, target } from "./payload.js";
import {
  firstSheet,
  hasChanged,
  hasRows,
  holdsReals,
  misses,
  presentRow,
  rowCount,
  rowMarks,
  rowNoun,
  rowValues,
  sheet,
  visitRow,
  wanted,
} from "./sheet.js";
import { design, panels, state } from "./state.js";
import { bitsText, spelledBits, TAP } from "./text.js";

/** @typedef {{title: string, kind: string, cell: (row: number, values: Value[]) => Sketch}} Heading */

const ROW_HEIGHT = 32;
const MOST_DRAWN_ROWS = 48;
const MOST_GATE_COLUMNS = 4;
const frame = $("rows");
let listedRows = range(rowCount);
let [lastRow, lastDesign] = [-1, design];

/** @param {Port} port @param {string} kind @param {(row: number) => boolean} isFlagged @returns {Heading} */
const portHeading = ({ name, wires }, kind, isFlagged = () => false) => ({
  title: name,
  kind,
  cell: (row, values) =>
    sketch(
      "td",
      { class: classes({ [kind]: true, changed: isFlagged(row) }) },
      bitsText(design.network, wires, values),
    ),
});

/** The gates between inputs and outputs, and the column that the student fills in. @returns {Heading[]} */
function gateHeadings() {
  const node = state.selected;
  const inner = design.network.at
    .flat()
    .filter((gate) => design.outputs.every((output) => output.node !== gate.node));
  const chosen =
    kit && inner.length <= MOST_GATE_COLUMNS
      ? inner
      : inner.filter((gate) => gate.node === node && (kit || hasOwnColumn(node)));
  const headings = chosen.map((gate) =>
    portHeading({ name: gate.name, wires: [{ node: gate.node, dontCare: null }] }, "inner"),
  );
  if (!hasOwnColumn(node)) return headings;
  const [own, title] = [lessonColumn(node), `${design.network.names[node]}\nshould be`];
  /** @param {number} row */
  const cell = (row) => {
    const onclick = () => cycleOwnCell(node, row);
    const tabindex = row === focusRow() ? 0 : -1;
    return sketch("td", { class: "own" }, [
      sketch("button", { onclick, tabindex, title }, spelledBits([own[row]])),
    ]);
  };
  return [...headings, { title, kind: "own", cell }];
}

/** @returns {Heading[]} */
function headings() {
  const { inputs, delays, outputs, next } = circuit.ports;
  const [latest, first, marks] = [sheet(), firstSheet(), rowMarks()];
  const results = design.outputPorts.flatMap((port, at) => {
    if (delays.some(({ name }) => name === port.name)) return [];
    const bits = outputs[at].wires.map(({ output }) => Number(output));
    /** @param {number} row */
    const isFlagged = (row) =>
      bits.some((k) =>
        wanted ? misses(latest, k, row) : marks[row] && hasChanged(latest, first, k, row),
      );
    const heading = portHeading(port, "result", isFlagged);
    const columns = wanted && bits.map((k) => wanted?.[k] ?? []);
    if (!columns) return heading;
    /** @param {number} row */
    const cell = (row) =>
      sketch(
        "td",
        { class: "wanted" },
        spelledBits(columns.map((column) => column[row] ?? NO_BIT)),
      );
    return [
      heading,
      { title: outputs.length > 1 ? `${port.name}\ntarget` : "target", kind: "wanted", cell },
    ];
  });
  /** @param {Port} port @param {number} row */
  const hasMoved = ({ wires }, row) =>
    wires.some(
      ({ node }) => latest.columns[node].numbers[row] !== first.columns[node].numbers[row],
    );
  return [
    ...[...inputs, ...delays]
      .filter((port) => target?.points || isBits(port))
      .map((port) => portHeading(port, "given")),
    ...gateHeadings(),
    ...results,
    ...next.map((port) => portHeading(port, "result", (row) => hasMoved(port, row))),
  ];
}

/** @param {string} mark */
const isMarked = (mark) => mark === "✗" || mark === "≠";

/** The row at which the Tab key stops. */
const focusRow = () => (listedRows.includes(presentRow()) ? presentRow() : listedRows[0]);

/** @param {number} count */
const spacer = (count) =>
  sketch("tbody", { "aria-hidden": true }, [
    sketch("tr", { style: `height: ${count * ROW_HEIGHT}px` }),
  ]);

function paintRows() {
  const [columns, marks, present, tabStop] = [headings(), rowMarks(), presentRow(), focusRow()];
  const middle = (frame.scrollTop + frame.clientHeight / 2) / ROW_HEIGHT;
  const first = clamp(
    8 * Math.round((middle - MOST_DRAWN_ROWS / 2) / 8),
    0,
    listedRows.length - MOST_DRAWN_ROWS,
  );
  const lines = listedRows.slice(first, first + MOST_DRAWN_ROWS).map((row) => {
    const values = rowValues(row);
    const attributes = {
      class: classes({ marked: isMarked(marks[row]) }),
      "data-row": row,
      "aria-current": row === present || null,
      tabindex: row === tabStop ? 0 : -1,
      onclick: () => visitRow(row),
    };
    return sketch("tr", attributes, [
      sketch("td", {}, marks[row]),
      ...columns.map(({ cell }) => cell(row, values)),
    ]);
  });
  const titles = columns.map(({ title, kind }) =>
    sketch("th", { class: kind, scope: "col" }, title),
  );
  paint(frame, [
    sketch("table", { "aria-rowcount": listedRows.length + 1 }, [
      sketch("thead", {}, [sketch("tr", {}, [sketch("th"), ...titles])]),
      spacer(first),
      sketch("tbody", { class: "rows" }, lines),
      spacer(listedRows.length - first - lines.length),
    ]),
  ]);
}

/** Scrolls the table alone, never the page, so nothing moves from under a finger. @param {number} row */
function reveal(row) {
  if (!listedRows.includes(row)) return;
  const top = listedRows.indexOf(row) * ROW_HEIGHT - frame.scrollTop;
  if (top >= 0 && top + 2 * ROW_HEIGHT <= frame.clientHeight) return;
  frame.scrollTop += top + ROW_HEIGHT - frame.clientHeight / 2;
  paintRows();
}

function revealChange() {
  const marks = rowMarks();
  const row = isMarked(marks[presentRow()]) ? presentRow() : marks.findIndex(isMarked);
  reveal(row);
  const cell = frame.querySelector(`[data-row="${row}"] .changed`);
  if (!(cell instanceof HTMLElement)) return;
  const left = cell.offsetLeft - frame.scrollLeft;
  if (left < 0 || left + cell.offsetWidth > frame.clientWidth)
    frame.scrollLeft += left - frame.clientWidth / 2;
}

function showSummary() {
  const [marks, { broken }] = [rowMarks(), sheet()];
  /** @param {string} mark */
  const count = (mark) => `${marks.filter((each) => each === mark).length} of ${rowCount}`;
  const notes = [
    broken.length &&
      `✗ Rows that break ${broken[0].text}${broken[1] ? " or others" : ""}: ${count("✗")}.`,
    marks.includes("≠") && `≠ Rows that have changed: ${count("≠")}.`,
    holdsReals && "Real values are held as they are now.",
  ];
  setText(
    $("changes"),
    notes.filter(Boolean).join(" ") || `To set the inputs, ${TAP} a ${rowNoun}.`,
  );
}

function showTable() {
  const marks = rowMarks();
  listedRows = range(rowCount).filter(
    (row) => !$input("only-marked").checked || isMarked(marks[row]),
  );
  paintRows();
  showSummary();
  if (presentRow() !== lastRow) reveal(presentRow());
  else if (design !== lastDesign) revealChange();
  [lastRow, lastDesign] = [presentRow(), design];
}

/** @param {KeyboardEvent} event */
function moveByKey(event) {
  const isOnCell = event.target instanceof HTMLButtonElement;
  const step = { ArrowDown: 1, ArrowUp: -1, Enter: isOnCell ? undefined : 0 }[event.key];
  const row = step === undefined ? step : listedRows[listedRows.indexOf(focusRow()) + step];
  if (row === undefined) return;
  event.preventDefault();
  visitRow(row);
  const next = frame.querySelector(`[data-row="${row}"] ${isOnCell ? "button" : ""}`);
  if (next instanceof HTMLElement) next.focus();
}

$("truth").hidden = !hasRows;
if (hasRows) {
  setText($("truth-title"), target?.points ? "Points" : "Truth table");
  frame.style.setProperty("--height", `${(rowCount + 1) * ROW_HEIGHT + 1}px`);
  $("or-changed").hidden = Boolean(target);
  $("only-marked").onchange = showTable;
  frame.onscroll = paintRows;
  frame.onkeydown = moveByKey;
  panels.push(showTable);
}
