// The perceptron rule of learn/perceptron_rule.py, one update at a time and in whole numbers.

/** @import { Exact } from "./numbers.js" */
import { commonBottom } from "./numbers.js";

/** @typedef {{row: number, x: Exact[], t: number}} Example The target `t` is −1 or +1. */
/** @typedef {{example: Example, visit: number, sum: Exact}} Update Visits count from 0, over all epochs. */

export class PerceptronRule {
  /**
   * @param {Example[]} examples Each `x` ends with a 1, whose weight is the bias.
   * @param {Exact[]} start @param {Exact} rate
   * @param {number} tie The output for a sum of 0. If it is 0, such a sum is always wrong.
   */
  constructor(examples, start, rate, tie) {
    this.examples = examples;
    this.tie = tie;
    this.inputScale = commonBottom(examples.flatMap(({ x }) => x));
    this.scale = commonBottom([...start, [1n, rate[1] * this.inputScale]]);
    this.stride = (rate[0] * this.scale) / (rate[1] * this.inputScale);
    this.rows = examples.map(({ x }) => x.map(([top, bottom]) => (top * this.inputScale) / bottom));
    /** The weights before each update, and after the last. */
    this.trail = [start.map(([top, bottom]) => (top * this.scale) / bottom)];
    /** @type {Update[]} One more than have been made, unless no row is wrong any more. */
    this.updates = [];
    /** @type {[number, number] | null} After these two numbers of updates, all is the same. */
    this.cycle = null;
    /** @type {Map<string, number>} */
    this.seen = new Map();
    this.work = 0;
    this.findWrongRow(0);
  }

  /** @param {number} first The visit to begin with. */
  findWrongRow(first) {
    const made = this.trail.length - 1;
    const weights = this.trail[made];
    for (let visit = first; visit < first + this.rows.length; visit++) {
      const at = visit % this.rows.length;
      let sum = 0n;
      for (let k = 0; k < weights.length; k++) sum += weights[k] * this.rows[at][k];
      this.work += weights.length;
      const output = sum > 0n ? 1 : sum < 0n ? -1 : this.tie;
      if (output === this.examples[at].t) continue;
      this.updates.push({
        example: this.examples[at],
        visit,
        sum: [sum, this.scale * this.inputScale],
      });
      const key = `${at}:${weights}`;
      const before = this.seen.get(key);
      if (before === undefined) this.seen.set(key, made);
      else this.cycle ??= [before, made];
      return;
    }
  }

  /** Make sure that so many updates have been made, or all that there are. @param {number} count */
  advanceTo(count) {
    for (let made = this.trail.length - 1; made < Math.min(count, this.updates.length); made++) {
      const { example, visit } = this.updates[made];
      const [x, step] = [this.rows[visit % this.rows.length], BigInt(example.t) * this.stride];
      this.trail.push(this.trail[made].map((weight, k) => weight + step * x[k]));
      this.findWrongRow(visit + 1);
    }
  }

  /** @param {number} count */
  isDoneAfter(count) {
    this.advanceTo(count);
    return this.updates.length <= count;
  }

  /** @param {number} count */
  hasRepeatedAfter(count) {
    this.advanceTo(count);
    return this.cycle !== null && this.cycle[1] <= count;
  }

  /** @param {number} count @returns {Exact[]} */
  weightsAfter(count) {
    this.advanceTo(count);
    return this.trail[count].map((weight) => [weight, this.scale]);
  }

  /** @param {number} visit */
  epochOf(visit) {
    return Math.floor(visit / this.rows.length) + 1;
  }
}
