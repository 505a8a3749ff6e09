// Exact arithmetic, as everywhere in gatesim. Only a smooth unit's value is a double.

/** @typedef {[top: bigint, bottom: bigint]} Exact A fraction with a positive bottom. */
/** @typedef {Exact | number} Value What a wire carries. A bit is the number 0 or 1. */

/** @param {bigint} n */
export const abs = (n) => (n < 0n ? -n : n);

/** @param {Value} value @returns {value is Exact} */
export const isExact = (value) => Array.isArray(value);

/** @param {bigint} a @param {bigint} b */
export function gcd(a, b) {
  while (b) [a, b] = [b, a % b];
  return abs(a);
}

/** The least bottom that these fractions can share. @param {Exact[]} numbers */
export const commonBottom = (numbers) =>
  numbers.reduce((common, [, bottom]) => (common / gcd(common, bottom)) * bottom, 1n);

/** @param {Exact} number @returns {Exact} */
function lowestTerms([top, bottom]) {
  const divisor = gcd(top, bottom);
  return [top / divisor, bottom / divisor];
}

/** @param {Exact} a @param {Exact} b @returns {Exact} */
export const plus = (a, b) =>
  a[1] === b[1] ? [a[0] + b[0], a[1]] : lowestTerms([a[0] * b[1] + b[0] * a[1], a[1] * b[1]]);

/** @param {Exact} a @param {Exact} b @returns {Exact} */
export const times = (a, b) => [a[0] * b[0], a[1] * b[1]];

/** @param {Exact} number @returns {Exact} */
export const negated = ([top, bottom]) => [-top, bottom];

/** @param {Value} number */
export function toDouble(number) {
  if (!isExact(number)) return number;
  const [top, bottom] = number;
  if (abs(top) < 2n ** 53n && bottom < 2n ** 53n) return Number(top) / Number(bottom);
  const places = 30 + `${bottom}`.length;
  return Number(`${(top * 10n ** BigInt(places)) / bottom}e-${places}`);
}

/** @param {Value} number It must be finite. @returns {Exact} */
export function toExact(number) {
  if (isExact(number)) return number;
  let [top, bottom] = [number, 1n];
  for (; !Number.isInteger(top); top *= 2) bottom *= 2n;
  return [BigInt(top), bottom];
}

/** The sign of a − b. @param {Value} a @param {Exact} b */
export function compare(a, b) {
  if (!isExact(a) && !Number.isFinite(a)) return Math.sign(a);
  const [top, bottom] = toExact(a);
  return Math.sign(Number(top * b[1] - b[0] * bottom));
}

/** @param {string} text @returns {Exact | null} */
function parseDecimal(text) {
  const parts = /^([+-]?)(?=[.,]?\d)(\d*)(?:[.,](\d*))?(?:e([+-]?\d{1,4}))?$/i.exec(text.trim());
  if (!parts) return null;
  const [, sign, whole, places = "", exponent = "0"] = parts;
  const [top, shift] = [BigInt(sign + whole + places), BigInt(Number(exponent) - places.length)];
  return shift < 0n ? [top, 10n ** -shift] : [top * 10n ** shift, 1n];
}

/**
 * Reads 2, -0.5, 1,5, 1e-3 and 1/3, and gives null for anything else.
 * @param {string} text @returns {Exact | null}
 */
export function parseNumber(text) {
  const [a, b = [1n, 1n], ...rest] = text.replace(/[−–]/g, "-").split("/").map(parseDecimal);
  if (!a || !b?.[0] || rest.length) return null;
  return [a[0] * b[1] * (b[0] < 0n ? -1n : 1n), a[1] * abs(b[0])];
}

/** A number that gatesim or `formatNumber` wrote. @param {string} text */
export const exact = (text) => /** @type {Exact} */ (parseNumber(text));

/** Text that reads back as the same number: a decimal if there is one, else 1/3. @param {Exact} number */
export function formatNumber(number) {
  const [top, bottom] = lowestTerms(number);
  if (bottom === 1n) return `${top}`;
  const places = bottom.toString(2).length;
  const scaled = abs(top) * 10n ** BigInt(places);
  if (scaled % bottom) return `${top}/${bottom}`;
  const digits = `${scaled / bottom}`.padStart(places + 1, "0");
  const decimal = `${digits.slice(0, -places)}.${digits.slice(-places).replace(/0+$/, "")}`;
  return (top < 0n ? "-" : "") + decimal;
}

/** @param {Value} value */
export const formatValue = (value) => (isExact(value) ? formatNumber(value) : `${value}`);

/** @param {number} count */
export const range = (count) => Array.from({ length: count }, (_, k) => k);

/** @param {number} number @param {number} low @param {number} high */
export const clamp = (number, low, high) => Math.max(low, Math.min(high, number));
