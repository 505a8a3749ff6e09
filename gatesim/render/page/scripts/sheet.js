// The circuit on every row of its table: the target's points, or else all rows of its bits.

/** @import { Column } from "./columns.js" */
/** @import { Claim } from "./network.js" */
/** @import { Design } from "./state.js" */
import { bitsOf, claimColumn, columnOf, evaluateColumns, NO_BIT, valueAt } from "./columns.js";
import { isReal, parseValues } from "./network.js";
import { exact, formatValue, range } from "./numbers.js";
import { circuit, firstGate, isClocked, isRealGiven, target, UNWIRED } from "./payload.js";
import { design, givenTexts, now, original, setValues } from "./state.js";

/**
 * @typedef {object} Sheet
 * @property {Design} design
 * @property {Column[]} given
 * @property {Column[]} columns By node.
 * @property {Uint8Array[]} bits By output.
 * @property {Uint8Array} breaks 1 on each row that breaks an `expect`.
 * @property {Claim[]} broken
 */

const points = target?.points;
const bitNodes = range(firstGate).filter((node) => !isRealGiven(node));
const pointKeys = points?.map((point) => point.map((text) => formatValue(exact(text))).join());
let visitedRow = 0;

export const hasRows = Boolean(points) || (circuit.hasTable && bitNodes.length > 0);
export const rowCount = points?.length ?? (circuit.hasTable ? 2 ** bitNodes.length : 0);
export const rowNoun = points ? "point" : "row";
/** Whether the table is only a slice, in which the real inputs stay at their present values. */
export const holdsReals = !points && bitNodes.length < firstGate;

/** A column that is written as 0, 1 and -. @param {string} letters */
export const bitsFrom = (letters) =>
  Uint8Array.from(range(rowCount), (row) =>
    ["0", "1"].includes(letters[row]) ? Number(letters[row]) : NO_BIT,
  );

/** What the target asks of each output. */
export const wanted = target?.wanted.map(bitsFrom);

/** @returns {Column[]} */
function givenColumns() {
  const rows = points?.map((point) => parseValues(design.network, point));
  return range(firstGate).map((node) => {
    if (rows) return columnOf(rows.map((row) => row[node]));
    if (isRealGiven(node)) return columnOf(Array(rowCount).fill(now.values[node]));
    const shift = bitNodes.length - 1 - bitNodes.indexOf(node);
    return { numbers: Float64Array.from(range(rowCount), (row) => (row >> shift) & 1) };
  });
}

/** @param {Design} of @param {Column[]} given @param {Column[]} [earlier] @returns {Sheet} */
function computed(of, given, earlier) {
  const columns = evaluateColumns(of.network, given, rowCount, { earlier });
  const breaks = new Uint8Array(rowCount);
  // With delays, a claim is only about the states that a run reaches, so rows are not judged.
  const broken = (isClocked || target ? [] : of.claims).filter((claim) => {
    const holds = claimColumn(of.network, columns, claim, rowCount);
    for (let row = 0; row < rowCount; row++) breaks[row] |= holds[row] ? 0 : 1;
    return holds.includes(0);
  });
  const bits = of.outputs.map((wire) => bitsOf(of.network, columns, wire, rowCount));
  return { design: of, given, columns, bits, breaks, broken };
}

/** @type {{reals: string, first: Sheet, latest: Sheet, marks: string[]} | undefined} */
let known;

function upToDate() {
  const reals = holdsReals
    ? givenTexts()
        .filter((_, node) => isRealGiven(node))
        .join()
    : "";
  if (known?.reals !== reals) {
    const first = computed(original, givenColumns());
    known = { reals, first, latest: first, marks: [] };
  }
  if (known.latest.design !== design || !known.marks.length) {
    known.latest = computed(design, known.first.given, known.latest.columns);
    known.marks = marksOf(known.latest, known.first);
  }
  return known;
}

/** The circuit as it stands. */
export const sheet = () => upToDate().latest;
/** The circuit as the page was made. */
export const firstSheet = () => upToDate().first;
/** For each row ✓, ✗, ≠ or nothing. */
export const rowMarks = () => upToDate().marks;

/**
 * Whether an output misses its target. As in `check`, a don't-care of the circuit gives 0.
 * @param {Sheet} of @param {number} output @param {number} row
 */
export function misses(of, output, row) {
  if (!wanted || wanted[output][row] === NO_BIT || of.design.outputs[output].node === UNWIRED)
    return false;
  return wanted[output][row] !== of.bits[output][row] % NO_BIT;
}

/** @param {Sheet} latest @param {Sheet} first @param {number} node @param {number} old @param {number} row */
const numberDiffers = (latest, first, node, old, row) =>
  !Object.is(latest.columns[node].numbers[row] + 0, first.columns[old].numbers[row] + 0);

/** @param {Sheet} latest @param {Sheet} first @param {number} output @param {number} row */
export function hasChanged(latest, first, output, row) {
  const [{ node }, { node: old }] = [latest.design.outputs[output], first.design.outputs[output]];
  if (old === UNWIRED) return false;
  if (latest.bits[output][row] !== first.bits[output][row]) return true;
  return isReal(latest.design.network, node) && numberDiffers(latest, first, node, old, row);
}

/**
 * Without a target, ✗ is a row that breaks an `expect`, and ≠ one that has changed, unless the
 * change mended it.
 * @param {Sheet} latest @param {Sheet} first
 */
function marksOf(latest, first) {
  const outputs = range(circuit.outputs.length);
  const isWired = latest.design.outputs.every(({ node }) => node !== UNWIRED);
  return range(rowCount).map((row) => {
    if (wanted) {
      if (outputs.some((output) => misses(latest, output, row))) return "✗";
      return isWired && wanted.some((column) => column[row] !== NO_BIT) ? "✓" : "";
    }
    if (latest.breaks[row]) return "✗";
    const differs =
      outputs.some((output) => hasChanged(latest, first, output, row)) ||
      circuit.delays.some(({ next }) => numberDiffers(latest, first, next, next, row));
    return differs && !first.breaks[row] ? "≠" : "";
  });
}

/** The row that the inputs are on, or −1 for a point that is not in the table. */
export function presentRow() {
  const key = givenTexts().join();
  if (pointKeys) return pointKeys[visitedRow] === key ? visitedRow : pointKeys.indexOf(key);
  return bitNodes.reduce((row, node) => 2 * row + Number(now.values[node]), 0);
}

/** The values of the inputs and the delays on a row. @param {number} row */
export const rowTexts = (row) => sheet().given.map((column) => formatValue(valueAt(column, row)));

/** A table may list a point twice, so the row itself is remembered. @param {number} row */
export function visitRow(row) {
  visitedRow = row;
  setValues(rowTexts(row));
}

/** The value of every node on a row. @param {number} row */
export const rowValues = (row) => sheet().columns.map((column) => valueAt(column, row));
