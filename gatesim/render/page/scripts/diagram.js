// Keeps the values, numbers and colours of Graphviz's picture up to date, as render/diagram/ made them.

/** @import { Value } from "./numbers.js" */
/** @import { Drawing } from "./payload.js" */
import { $, $input } from "./dom.js";
import { isReal, isSmooth, nextState, weightedSum, wireValue } from "./network.js";
import { range } from "./numbers.js";
import { circuit, firstGate, inputCount } from "./payload.js";
import { adjust, design, flip, gateAt, now, panels, setValues, state } from "./state.js";
import { rounded, shortened, shortRule, shown, signed, valueText } from "./text.js";
import { strengthOf } from "./viewport.js";

const OUTLINE = "path, ellipse, polygon";
const LONG_TEXT = 14; // characters, past which the browser's font may outgrow what Graphviz measured

/** @param {Element} group @param {boolean} [bold] */
function linesOf(group, bold) {
  const lines = [...group.querySelectorAll("text")].filter((line) =>
    line.matches('[font-size^="10"]'),
  );
  return lines.filter((line) => bold === undefined || line.hasAttribute("font-weight") === bold);
}

/**
 * Graphviz placed the first text, so later text is centred there. A gate or a delay keeps its size
 * and the text shrinks to fit; anything else grows.
 * @param {Element} group @param {SVGTextElement[]} lines @param {string[]} texts
 */
function retext(group, lines, texts) {
  const text = texts.join("");
  const isPlaced = text.length < LONG_TEXT || lines[0]?.style.textAnchor;
  if (!lines.length || (isPlaced && lines.map((line) => line.textContent).join("") === text))
    return;
  const outlines = /** @type {SVGGraphicsElement[]} */ ([...group.querySelectorAll(OUTLINE)]);
  const box = (outlines[0] ?? group).getBBox();
  const excesses = lines.map((line, k) => {
    line.textContent = texts[k] ?? "";
    line.setAttribute("x", `${box.x + box.width / 2}`);
    Object.assign(line.style, { textAnchor: "middle", fontSize: "" });
    return (line.getComputedTextLength() + 6) / box.width;
  });
  const excess = Math.max(1, ...excesses);
  if (group.matches(".gate, .delay"))
    for (const line of lines) line.style.fontSize = `${10 / excess}px`;
  else for (const outline of outlines) outline.style.scale = `${excess} 1`;
}

/** @param {HTMLElement} element @param {number} strength */
function light(element, strength) {
  element.classList.toggle("on", strength > 0);
  element.classList.toggle("below", strength < 0);
  element.style.setProperty("--strength", `${Math.abs(strength)}`);
}

/** @param {Element} group @param {number} node @param {string} result */
function showGate(group, node, result) {
  const gate = design.network.at[node];
  const total = weightedSum(gate, now.values, false);
  const texts = [`Σ = ${shortened(isSmooth(gate) ? rounded(total) : shown(total))}`, `→ ${result}`];
  retext(group, linesOf(group, false), [shortRule(gate)]);
  retext(
    group,
    linesOf(group, true),
    isSmooth(gate) || gate.readsReal.includes(true) ? texts : [texts.join(" ")],
  );
  group.classList.toggle("edited", node in state.gates);
}

/** @param {Drawing["symbols"][number]} symbol */
function showSymbol({ id, role, wires, off }) {
  const [group, { node }, { network }] = [$(id), wires[0], design];
  /** @param {Value[]} values */
  const text = (values) => shortened(valueText(network, wires, values, off, shown));
  if (wires.length === 1)
    light(group, wireValue(network, wires[0], now.values) === null ? 0 : strengthOf(node, off));
  if (role === "gate" || role === "constant")
    group.classList.toggle("selected", node === state.selected);
  if (role === "gate") showGate(group, node, text(now.values));
  else if (role === "delay") {
    const next = [...now.values.slice(0, inputCount), ...nextState(network, now.values)];
    retext(group, linesOf(group, true), [`now ${text(now.values)}, next ${text(next)}`]);
  } else {
    const last = [...group.querySelectorAll("text")].slice(-1);
    retext(group, last, [/^.* = |^always /s.exec(last[0].textContent) + text(now.values)]);
  }
}

/** @param {string[]} weights @param {number} lineCount */
function weightTexts(weights, lineCount) {
  const texts = weights.map(signed).map(shortened);
  if (texts.length > 1 && new Set(weights).size === 1) return [`${texts[0]} each`];
  const step = Math.ceil(texts.length / lineCount);
  return range(lineCount).map((k) => texts.slice(k * step, (k + 1) * step).join(", "));
}

/** @param {Drawing["links"][number]} link */
function showLink({ id, nodes, off, gate, positions }) {
  const weights = positions.map((position) => gateAt(gate).numbers[position]);
  const signs = new Set(weights.map((text) => (text[0] === "-" ? -1 : Number(text !== "0"))));
  const tag = $(`${id}_tag`);
  for (const part of [$(`${id}_in`), tag, $(id)].filter(Boolean)) {
    part.classList.add("wire");
    if (nodes.length === 1) light(part, strengthOf(nodes[0], off));
    else part.classList.add("bus");
    if (weights.length) part.dataset.sign = signs.size === 1 ? `${[...signs][0]}` : "mixed";
  }
  if (tag && weights.length) retext(tag, linesOf(tag), weightTexts(weights, linesOf(tag).length));
}

/** @param {number} node */
function choose(node) {
  if (node >= firstGate) adjust({ selected: node });
  else if (!isReal(design.network, node)) flip(node);
  else $input(`input${node}`)?.select();
}

/** A click on a bus counts up by one. @param {number[]} nodes */
function countUp(nodes) {
  const value = BigInt(`0b${nodes.map((node) => now.values[node]).join("")}`) + 1n;
  const bits = value.toString(2).padStart(nodes.length, "0").slice(-nodes.length);
  setValues(Object.fromEntries(nodes.map((node, k) => [node, bits[k]])));
}

if (circuit.drawing) {
  const { symbols, links } = circuit.drawing;
  for (const { id, role, wires } of symbols) {
    const nodes = wires.map(({ node }) => node);
    $(id).classList.add(role, isReal(design.network, nodes[0]) ? "real" : "bit");
    if (["output", "port", "name"].includes(role)) continue;
    const isNumber = nodes.length > 1 && !nodes.some((node) => isReal(design.network, node));
    $(id).onclick = () => (isNumber ? countUp(nodes) : choose(nodes[0]));
  }
  panels.push(() => {
    symbols.forEach(showSymbol);
    links.forEach(showLink);
  });
}
