// Numbers, values and rules as people read them.

/** @import { Network } from "./network.js" */
/** @import { Value } from "./numbers.js" */
/** @import { Gate, Wire } from "./payload.js" */
import { asBit, isReal, isSmooth, lastNumber, wireValue } from "./network.js";
import { compare, formatNumber, isExact, parseNumber, toDouble } from "./numbers.js";
import { circuit, UNWIRED } from "./payload.js";

export const TAP = matchMedia("(pointer: coarse)").matches ? "tap" : "click";

/** @param {string} text */
export const minus = (text) => text.replaceAll("-", "−");

/** @param {number} double @param {number} count */
function withDigits(double, count) {
  if (!Number.isFinite(double)) return `${double}`;
  const [digits, exponent] = double.toExponential(count - 1).split("e");
  if (Number(exponent) >= -4 && Number(exponent) < 6)
    return `${Number(`${digits}e${exponent}`) || 0}`;
  return `${Number(digits)}e${exponent[0]}${exponent.slice(1).padStart(2, "0")}`;
}

/**
 * Six digits, as `trace` gives a double. A number that those would pass off as a round one, such
 * as 0.99999999, gets as many as it takes to tell them apart.
 * @param {Value} number
 */
export function rounded(number) {
  const double = toDouble(number);
  const round = withDigits(double, 3);
  for (let count = 6; count <= 17; count++) {
    const text = withDigits(double, count);
    if (text !== round) return minus(text);
  }
  const isInexact = isExact(number) && compare(number, parseNumber(round) ?? number);
  return minus(isInexact ? shortened(formatNumber(number)) : round);
}

/** @param {Value} number */
export const shown = (number) => (isExact(number) ? minus(formatNumber(number)) : rounded(number));
/** @param {Value} number */
export const brief = (number) => (shown(number).length > 11 ? rounded(number) : shown(number));
/** @param {string} text */
export const shortened = (text) =>
  text.length > 26 ? `${text.slice(0, 11)} … ${text.slice(-12)}` : text;
/** @param {string} text A number. */
export const added = (text) => (text[0] === "-" ? `− ${text.slice(1)}` : `+ ${text}`);
/** @param {string} text A number. */
export const signed = (text) => (/^-|^0$/.test(text) ? minus(text) : `+${text}`);
/** @param {string} text A number that is to be multiplied. */
export const bracketed = (text) => (/[−/]/.test(text) ? `(${text})` : text);
/** @param {number} count @param {string} noun */
export const counted = (count, noun) =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
/** @param {string[]} words */
export const listed = (words) => new Intl.ListFormat("en-GB").format(words);
/** @param {number} bit */
export const level = (bit, off = circuit.off) => (off ? ["−1", "+1"][bit] : `${bit}`);

/**
 * A real number, a bit at its level, or the number that a bus spells.
 * @param {Network} network @param {Wire[]} wires @param {Value[]} values
 */
export function valueText(network, wires, values, off = circuit.off, format = brief) {
  if (wires.some(({ node }) => node === UNWIRED)) return "?";
  if (wires.some((wire) => wireValue(network, wire, values) === null)) return "–";
  const own = wires.map(({ node }) => values[node]);
  if (wires.some(({ node }) => isReal(network, node))) return own.map(format).join(", ");
  return own.length > 1 ? `${BigInt(`0b${own.join("")}`)}` : level(Number(own[0]), off);
}

/** Bits in a row. Anything but 0 and 1 is a don't-care. @param {number[]} bits */
export function spelledBits(bits) {
  if (bits.length === 1) return bits[0] < 2 ? level(bits[0]) : "–";
  return bits.map((bit) => (circuit.off ? "−+" : "01")[bit] ?? "–").join("");
}

/**
 * As `valueText`, but a bus is spelled out bit by bit.
 * @param {Network} network @param {Wire[]} wires @param {Value[]} values
 */
export function bitsText(network, wires, values) {
  if (wires.length === 1) return valueText(network, wires, values);
  const letters = wires.map((wire) => {
    const value = wireValue(network, wire, values);
    if (value === null) return wire.node === UNWIRED ? "?" : "–";
    return (circuit.off ? "−+" : "01")[asBit(network, wire.node, value)];
  });
  return letters.join("");
}

/**
 * How many characters a port's value can take, so that what stands beside it need never move.
 * @param {Network} network @param {Wire[]} wires
 */
export function widestValue(network, wires) {
  if (isReal(network, wires[0].node)) return 11.5;
  return wires.length > 1 ? `${2n ** BigInt(wires.length)}`.length : 1.2 * level(1).length;
}

/** @param {Pick<Gate, "numbers" | "rule">} gate @param {string[]} factors */
export function sumText({ numbers, rule }, factors) {
  const terms = factors.map((factor, k) => `${added(numbers[k])}·${factor}`);
  if (rule === "bias") terms.push(added(numbers[factors.length]));
  return terms.join(" ").replace(/^\+ /, "").replace(/^− /, "−") || "0";
}

/** A sum with what the gate does to it: `… > 0`, `… < 2` or `tanh(…)`. @param {Gate} gate @param {string} sum */
export function ruleText(gate, sum, fires = true) {
  if (isSmooth(gate)) return `${gate.activation}(${sum})`;
  const [above, below] = gate.firesOnTie ? "≥<" : ">≤";
  return `${sum} ${fires ? above : below} ${gate.rule === "bias" ? 0 : minus(lastNumber(gate))}`;
}

/** A gate's rule without its weights, such as `Σ − 0.5 > 0`. @param {Gate} gate */
export function shortRule(gate) {
  const hasBias = gate.rule === "bias" && lastNumber(gate) !== "0";
  return shortened(ruleText(gate, hasBias ? `Σ ${added(lastNumber(gate))}` : "Σ"));
}
