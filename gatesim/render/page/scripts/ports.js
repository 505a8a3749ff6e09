// The controls for the inputs and the delays, and the readout. A real input's box is its readout.

/** @import { Port } from "./payload.js" */
import { $, add, paint, setText, sketch } from "./dom.js";
import { addNumberField } from "./field.js";
import { circuit, delays, innerDelays, isBits, isRealGiven, kit, target } from "./payload.js";
import { design, flip, givenTexts, now, panels, setValues } from "./state.js";
import { level, valueText, widestValue } from "./text.js";

/** @param {Element} parent @param {number} node @param {boolean} isInBus */
function addBit(parent, node, isInBus) {
  const { name } = circuit.given[node];
  const button = add(parent, "button", { id: `input${node}`, onclick: () => flip(node) });
  if (isInBus) button.title = button.ariaLabel = name;
  return () => {
    setText(button, (isInBus ? "" : `${name} = `) + level(Number(now.values[node])));
    button.ariaPressed = `${now.values[node] === 1}`;
  };
}

/**
 * A bus is a row of buttons behind its name, high bit first. The board has its own buttons.
 * @param {Port} port @param {Element} bits @param {Element} reals
 */
function addControl({ name, wires }, bits, reals) {
  const [{ node }] = wires;
  if (isRealGiven(node)) {
    const [read, write] = [
      () => givenTexts()[node],
      (/** @type {string} */ text) => setValues({ [node]: text }),
    ];
    return addNumberField(reals, { id: `input${node}`, name, read, write });
  }
  if (kit) return [];
  if (wires.length === 1) return addBit(bits, node, false);
  const bus = add(bits, "div", { className: "bus" });
  add(bus, "span", { textContent: name });
  return wires.map((wire) => addBit(bus, wire.node, true));
}

/** @param {Port} port @param {string} kind */
const reading = ({ name, wires }, kind, lead = "") =>
  sketch("span", { class: kind }, [
    sketch("span", {}, ` ${lead}${name} = `),
    sketch(
      "span",
      { class: "value", style: `min-width: ${widestValue(design.network, wires)}ch` },
      valueText(design.network, wires, now.values),
    ),
  ]);

function showReadout() {
  paint($("readout"), [
    ...[...circuit.ports.inputs, ...innerDelays]
      .filter(isBits)
      .map((port) => reading(port, "given")),
    ...design.outputPorts.map((port, k) => reading(port, "result", k ? "" : "→ ")),
  ]);
}

function showClaims() {
  const [first] = now.broken;
  const kept = now.isJudged ? `✓ “expect” holds ${delays.length ? "at this tick" : "here"}` : "";
  setText($("verdict"), first ? `✗ breaks ${first.text}` : kept);
  Object.assign($("verdict"), {
    hidden: Boolean(target) || !design.claims.length,
    title: first?.text ?? "",
  });
  $("verdict").classList.toggle("wrong", Boolean(first));
}

const longest = Math.max(
  0,
  ...circuit.ports.inputs.map((port) => (isBits(port) ? 0 : port.name.length)),
);
$("reals").style.setProperty("--longest", `${Math.min(0.9 * longest, 14)}ch`);
panels.push(
  ...circuit.ports.inputs.flatMap((port) => addControl(port, $("inputs"), $("reals"))),
  ...circuit.ports.delays.flatMap((port) => addControl(port, $("held"), $("held-reals"))),
  showReadout,
  showClaims,
);
