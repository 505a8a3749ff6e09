// The same arithmetic on many rows at once, for the table and the plane. Doubles decide a row
// wherever rounding cannot matter, and network.js decides the rest.

/** @import { Claim, Network, Unit } from "./network.js" */
/** @import { Value } from "./numbers.js" */
/** @import { Wire } from "./payload.js" */
import { ACTIVATIONS, asBit, claimInput, gateOutput, isReal, isSmooth } from "./network.js";
import { abs, range, toDouble } from "./numbers.js";
import { UNWIRED } from "./payload.js";

/**
 * @typedef {object} Column A node's value on each row.
 * @property {Float64Array} numbers
 * @property {Value[]} [values] What those round, if they do.
 * @property {number} [largest] The size of the largest, once it is needed.
 * @property {Unit} [gate] It still holds as long as this gate reads these same columns.
 * @property {Column[]} [reads]
 */

export const NO_BIT = 2;

/** @param {Value[]} values @returns {Column} */
export const columnOf = (values) => ({ numbers: Float64Array.from(values, toDouble), values });

/** @param {Column} column @param {number} row */
export const valueAt = (column, row) => (column.values ?? column.numbers)[row];

/** @param {Column} column */
function largest(column) {
  column.largest ??= column.numbers.reduce((most, number) => Math.max(most, Math.abs(number)), 0);
  return column.largest;
}

/**
 * How far a gate's sum is above its limit, as a factor for each of its columns and a constant.
 * @param {Unit} gate @param {number[]} numbers The gate's, or a multiple of them.
 */
export function marginTerms(gate, numbers = gate.doubles) {
  let constant = numbers[gate.reads.length] * (gate.rule === "bias" ? 1 : -1);
  const factors = gate.readsReal.map((readsReal, k) => {
    if (readsReal || !gate.off) return numbers[k];
    constant -= numbers[k];
    return 2 * numbers[k];
  });
  return { factors, constant };
}

/** @param {Column[]} reads @param {ReturnType<typeof marginTerms>} terms @param {number} count */
function sums(reads, { factors, constant }, count) {
  const totals = new Float64Array(count);
  reads.forEach(({ numbers }, k) => {
    const factor = factors[k];
    for (let row = 0; row < count; row++) totals[row] += factor * numbers[row];
  });
  for (let row = 0; row < count; row++) totals[row] += constant;
  return totals;
}

/**
 * A margin that is larger than this has the right sign, however it was rounded.
 * @param {Unit} gate @param {Column[]} reads
 */
function roundingBound(gate, reads) {
  const sizes = gate.doubles.map(
    (number, k) =>
      (Math.abs(number) + 1e-290) * (gate.readsReal[k] ? largest(reads[k]) + 1e-290 : 3),
  );
  return sizes.reduce((a, b) => a + b) * (sizes.length + 4) * 2 ** -50;
}

/** @param {Unit} gate @param {Column[]} reads @param {number} count @param {boolean} isRough */
function gateColumn(gate, reads, count, isRough) {
  /** @type {Value[]} */
  const values = [];
  /** @param {number} row */
  const exactly = (row) => {
    for (let k = 0; k < reads.length; k++) values[gate.reads[k]] = valueAt(reads[k], row);
    return gateOutput(gate, values);
  };
  const size = gate.scaled.reduce((sum, number) => sum + abs(number), gate.scale);
  const isWhole = !gate.readsReal.includes(true) && size < 2n ** 51n;
  const readsDoubles = reads.every((column, k) => gate.readsReal[k] && !column.values);
  if (gate.activation === "product" || (isSmooth(gate) && !(isRough || isWhole || readsDoubles))) {
    return columnOf(range(count).map(exactly));
  }
  const numbers = sums(
    reads,
    marginTerms(gate, isWhole ? gate.scaled.map(Number) : gate.doubles),
    count,
  );
  if (isSmooth(gate)) {
    const [activation, scale] = [ACTIVATIONS[gate.activation], isWhole ? Number(gate.scale) : 1];
    return { numbers: numbers.map((total) => activation(total / scale)) };
  }
  const isSure = isWhole || isRough;
  const bound = isSure ? 0 : roundingBound(gate, reads);
  const tie = Number(gate.firesOnTie);
  for (let row = 0; row < count; row++) {
    const margin = numbers[row];
    if (Math.abs(margin) > bound) numbers[row] = margin > 0 ? 1 : 0;
    else numbers[row] = isSure ? tie : toDouble(exactly(row));
  }
  return { numbers };
}

/**
 * The column of every node. Where it `isRough`, as for a picture, a bit may be given any number.
 * @param {Network} network @param {Column[]} given @param {number} count
 * @param {{earlier?: Column[], isRough?: boolean}} options `earlier` is a result to reuse.
 */
export function evaluateColumns(network, given, count, { earlier = [], isRough = false } = {}) {
  const columns = [...given];
  for (const gate of network.gates) {
    const [reads, old] = [gate.reads.map((node) => columns[node]), earlier[gate.node]];
    const stillHolds = old?.gate === gate && reads.every((read, k) => read === old.reads?.[k]);
    columns[gate.node] = stillHolds
      ? old
      : { ...gateColumn(gate, reads, count, isRough), gate, reads };
  }
  return columns;
}

/**
 * A wire as a bit on each row, or NO_BIT where it does not matter or has no driver.
 * @param {Network} network @param {Column[]} columns @param {Wire} wire @param {number} count
 * @returns {Uint8Array}
 */
export function bitsOf(network, columns, { node, dontCare }, count) {
  if (node === UNWIRED) return new Uint8Array(count).fill(NO_BIT);
  const [column, midpoint] = [columns[node], network.midpoints[node] ?? 0.5];
  const bits = new Uint8Array(count);
  for (let row = 0; row < count; row++) {
    const number = column.numbers[row];
    bits[row] =
      number === midpoint ? asBit(network, node, valueAt(column, row)) : Number(number > midpoint);
  }
  if (dontCare === null) return bits;
  const isDontCare = bitsOf(network, columns, { node: dontCare, dontCare: null }, count);
  return bits.map((bit, row) => (isDontCare[row] ? NO_BIT : bit));
}

/**
 * 1 on each row where a claim holds.
 * @param {Network} network @param {Column[]} columns @param {Claim} claim @param {number} count
 */
export function claimColumn(network, columns, claim, count, isRough = false) {
  const given = claim.reads.map((wire, k) => {
    const column = columns[wire.node];
    if (wire.dontCare === null && isReal(network, wire.node) === isReal(claim.network, k))
      return column;
    const bits = bitsOf(network, columns, wire, count);
    const read = (/** @type {number} */ row) =>
      bits[row] === NO_BIT ? null : valueAt(column, row);
    return columnOf(range(count).map((row) => claimInput(network, claim, k, read(row))));
  });
  return evaluateColumns(claim.network, given, count, { isRough })[claim.result].numbers;
}
