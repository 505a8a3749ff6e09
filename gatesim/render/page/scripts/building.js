// Building on the board. Whatever a drag does, two taps or the keyboard can do too.

/** @import { Layout, Point } from "./layout.js" */
import { hand, showBoard } from "./board.js";
import { $, $input, ARROWS, enable, refuse, say } from "./dom.js";
import { addGate, connect, deleteGate, disconnect, drive } from "./edits.js";
import { distance, freePlace, onBoard, placeOf, RADIUS } from "./layout.js";
import { inputCount, isRealGiven, kit, UNWIRED } from "./payload.js";
import { adjust, change, design, emptied, flip, panels, state } from "./state.js";
import { TAP } from "./text.js";
import { hasTravelled, picture, scrollAtEdges } from "./viewport.js";

/** @typedef {{node?: number, dot?: number, output?: number}} Part */

const KEY_STEP = 20;
const layout = () => /** @type {Layout} */ (hand.layout);
const hasMoved = () => Object.keys(state.places).length > 0;

/** @param {Event} event @param {string} key */
const dataAt = ({ target }, key) =>
  (target instanceof Element && target.closest(`[data-${key}]`)?.getAttribute(`data-${key}`)) ??
  null;

/** @param {Event} event @returns {Part} */
const partAt = (event) =>
  Object.fromEntries(
    ["node", "dot", "output"].flatMap((key) =>
      dataAt(event, key) ? [[key, Number(dataAt(event, key))]] : [],
    ),
  );

/** @param {MouseEvent} event @returns {Point} */
function pointAt({ clientX, clientY }) {
  const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(
    picture.getScreenCTM()?.inverse(),
  );
  return [x, y];
}

/** The part that something was dropped on, or near enough. @param {Point} point @returns {Part} */
function partNear(point) {
  const reach = hand.carried ? RADIUS : Math.max(RADIUS, layout().portSize[0] / 2) + 16;
  const parts = [
    ...layout().nodes.flatMap((at, node) =>
      node === hand.carried?.node ? [] : { part: { node }, at },
    ),
    ...layout().outputs.map((at, output) => ({ part: { output }, at })),
  ].sort((a, b) => distance(a.at, point) - distance(b.at, point));
  return distance(parts[0].at, point) < reach ? parts[0].part : {};
}

function letGo() {
  Object.assign(hand, { source: null, tip: null, carried: null, chosen: null });
}

/** @param {number} source @param {Part} part */
function finishWire(source, { node, dot, output }) {
  const end = node ?? dot;
  letGo();
  showBoard();
  say("");
  if (output !== undefined) drive(output, source);
  else if (end !== undefined && end >= inputCount) connect(source, end);
  else if (end !== undefined && end !== source)
    refuse("An input takes no wire. A wire ends at a gate or an output.");
}

/** The first move pins every gate, so that none drifts under another. @param {number} node @param {Point} point */
function moveGate(node, point) {
  const places = design.network.gates.map((gate) => [
    gate.node,
    gate.node === node
      ? placeOf(layout(), onBoard(layout(), point))
      : (state.places[gate.node] ?? placeOf(layout(), layout().nodes[gate.node])),
  ]);
  change({ places: Object.fromEntries(places), selected: node });
}

const add = () => addGate(hasMoved() ? freePlace(layout()) : null);

function cutChosen() {
  if (!hand.chosen) return;
  const { source, gate, output } = hand.chosen;
  if (gate === undefined) drive(Number(output), UNWIRED);
  else disconnect(source, gate);
}

/** @param {import("./board.js").Link} link */
function chooseWire(link) {
  adjust({ selected: link.gate ?? state.selected });
  hand.chosen = link;
  showBoard();
  if (link.gate === undefined || !matchMedia("(pointer: fine)").matches) return;
  const box = $input(`number${design.network.at[link.gate].reads.indexOf(link.source)}`);
  box.focus({ preventScroll: innerWidth < 900 });
  box.select();
}

/** A tap, a click, Enter or the space bar. @param {Event} event */
function activate(event) {
  const part = partAt(event);
  const [{ node, dot, output }, link] = [part, dataAt(event, "link")];
  if (hand.source !== null) return finishWire(hand.source, dot === hand.source ? {} : part);
  if (dataAt(event, "cut") !== null) return cutChosen();
  if (dataAt(event, "add") !== null) return add();
  if (link) return chooseWire(JSON.parse(link));
  if (node !== undefined && node >= inputCount) return adjust({ selected: node });
  if (node !== undefined) return isRealGiven(node) ? $input(`input${node}`).select() : flip(node);
  if (output !== undefined) {
    const { name, node: source } = design.outputs[output];
    return source === UNWIRED
      ? say(`To wire up ${name}, ${TAP} the dot of a gate first.`)
      : chooseWire({ source, output });
  }
  letGo();
  hand.source = dot ?? null;
  showBoard();
  if (dot !== undefined)
    say(`Now pick the gate or the output that ${design.network.names[dot]} should feed.`);
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  const { node, output } = partAt(event);
  const gate = node !== undefined && node >= inputCount ? node : undefined;
  const isDelete = event.key === "Delete" || event.key === "Backspace";
  if (event.key === "Enter" || event.key === " ") activate(event);
  else if (isDelete && output !== undefined) drive(output, UNWIRED);
  else if (isDelete && gate !== undefined) deleteGate(gate);
  else if (event.key in ARROWS && gate !== undefined) {
    const [[x, y], [right, up]] = [layout().nodes[gate], ARROWS[event.key]];
    moveGate(gate, [x + KEY_STEP * right, y - KEY_STEP * up]);
  } else return;
  event.preventDefault();
}

/**
 * From a dot or an input, a wire follows the pointer. A gate is carried, but whoever drops it on
 * another part means a wire.
 * @param {PointerEvent} start
 */
function onPointerDown(start) {
  const { node, dot, output } = partAt(start);
  if (start.button || (node ?? dot ?? output) === undefined) return;
  const gate = node !== undefined && node >= inputCount ? node : undefined;
  const [from, origin] = [pointAt(start), layout().nodes[gate ?? 0]];
  const gesture = new AbortController();
  let isDrag = false;
  /** @param {PointerEvent} event */
  const follow = (event) => {
    isDrag ||= hasTravelled(start, event);
    if (!isDrag) return;
    scrollAtEdges(event);
    const [x, y] = pointAt(event);
    letGo();
    if (gate !== undefined)
      hand.carried = {
        node: gate,
        at: onBoard(layout(), [origin[0] + x - from[0], origin[1] + y - from[1]]),
      };
    else Object.assign(hand, { source: dot ?? node ?? null, tip: [x, y] });
    showBoard();
  };
  /** @param {PointerEvent} event */
  const drop = (event) => {
    gesture.abort();
    if (!isDrag) return;
    const [{ carried, source }, end] = [hand, partNear(pointAt(event))];
    if (event.type === "pointercancel") {
      letGo();
      showBoard();
    } else if (carried && Object.keys(end).length) finishWire(carried.node, end);
    else if (carried) moveGate(carried.node, carried.at);
    else if (source !== null) finishWire(source, end.node === source ? {} : end);
    else if (output !== undefined && end.node !== undefined) drive(output, end.node);
  };
  const { signal } = gesture;
  addEventListener("pointermove", follow, { signal });
  addEventListener("pointerup", drop, { signal });
  addEventListener("pointercancel", drop, { signal });
}

if (kit) {
  $("add").onclick = add;
  $("tidy").onclick = () => change({ places: emptied(state.places) });
  picture.addEventListener("click", activate);
  picture.addEventListener("keydown", onKey);
  picture.addEventListener("pointerdown", onPointerDown);
  // Browsers heed `touch-action` only on the whole of an SVG picture, whose background must scroll.
  picture.addEventListener(
    "touchmove",
    (event) => Object.keys(partAt(event)).length && event.preventDefault(),
    { passive: false },
  );
  picture.addEventListener("pointermove", (event) => {
    if (hand.source === null || event.buttons) return;
    hand.tip = pointAt(event);
    showBoard();
  });
  addEventListener("keydown", ({ key }) => {
    if (key !== "Escape") return;
    letGo();
    showBoard();
    say("");
  });
  panels.push(() => {
    letGo();
    showBoard();
    enable("tidy", hasMoved());
  });
}
