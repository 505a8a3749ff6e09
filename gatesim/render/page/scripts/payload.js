// What payload.py tells the page. A node is an input, a delay or a gate, by its number.

/**
 * @typedef {object} Gate It never changes: an edit makes a new one.
 * @property {number} node
 * @property {string} name
 * @property {number[]} reads
 * @property {string[]} numbers Its weights, and then its bias or threshold.
 * @property {"bias" | "threshold"} rule
 * @property {boolean} firesOnTie
 * @property {string} activation Or "product", whose weights are exponents, inside an `expect`.
 * @property {number} off The level at which it reads a bit that is off: 0 or −1.
 * @property {number | null} midpoint A real node counts as on above this. A bit has none.
 */
/**
 * @typedef {object} Source A network as it was written.
 * @property {{name: string, midpoint: number | null}[]} given The inputs, and then the delays.
 * @property {number} inputCount
 * @property {{start: string, next: number}[]} delays
 * @property {Gate[]} gates
 */
/**
 * @typedef {object} Wire
 * @property {number} node UNWIRED if nothing drives it.
 * @property {number | null} dontCare The node that is on where this wire does not matter.
 * @property {number | null} [output] The output that it is, whatever comes to drive that.
 */
/** @typedef {{name: string, wires: Wire[]}} Port A wire, or a bus with its high bit first. */
/** @typedef {Source & {text: string, reads: Wire[], result: number}} WrittenClaim An `expect`. */
/**
 * @typedef {object} Rules Those of `gatesim check`.
 * @property {number | null} maxGates
 * @property {number | null} maxDepth
 * @property {string | null} maxWeight
 * @property {boolean} layered
 * @property {number[]} layers
 * @property {string[]} only
 * @property {boolean} fromScratch
 */
/**
 * @typedef {object} Target
 * @property {string[][] | null} points The inputs on each row, or null for all rows of bits.
 * @property {string[]} wanted For each output, a letter for each row: 0, 1 or -.
 * @property {boolean} isSample Whether `grade` checks other points too.
 */
/**
 * @typedef {object} Drawing The picture of a circuit that keeps its shape, and its file.
 * @property {{id: string, role: string, wires: Wire[], off: number}[]} symbols
 * @property {{id: string, nodes: number[], off: number, gate: number, positions: number[]}[]} links
 * @property {(string | [gate: number, position: number, isNegated: boolean])[]} yaml Text, and where numbers go.
 */
/**
 * @typedef {object} Kit What the file of a circuit that can be built holds apart from its gates.
 * @property {string} head
 * @property {string} outputs The line that declares them all.
 * @property {string[]} claims A line for each.
 * @property {{name: string, node: number}[]} aliases Other names of wires, and those in claims.
 * @property {string[]} keywords
 * @property {number} mostGates
 */
/**
 * @typedef {object} Page
 * @property {string} fingerprint
 * @property {string} fileName
 * @property {string[]} leftOut What the saved file cannot hold.
 * @property {number} off
 * @property {boolean | null} ties
 * @property {boolean} hasTable
 * @property {{inputs: string[], held: string[] | null}} opening
 * @property {(Wire & {name: string})[]} outputs
 * @property {Record<"inputs" | "delays" | "outputs" | "next", Port[]>} ports
 * @property {WrittenClaim[]} claims
 * @property {Rules} rules
 * @property {Target | null} target
 * @property {Drawing | null} drawing
 * @property {Kit | null} kit
 */

export const UNWIRED = -1;

/** @type {Source & Page} */
export const circuit = JSON.parse(document.getElementById("data")?.textContent ?? "");
export const { inputCount, delays, target, kit } = circuit;
export const firstGate = circuit.given.length;
export const isClocked = [circuit, ...circuit.claims].some((source) => source.delays.length);

/** @param {number} node An input or a delay. */
export const isRealGiven = (node) => circuit.given[node].midpoint !== null;

/** @param {Port} port Of the inputs or the delays. */
export const isBits = ({ wires }) => !isRealGiven(wires[0].node);

export const innerDelays = circuit.ports.delays.filter(
  (delay) => !circuit.ports.outputs.some(({ name }) => name === delay.name),
);
