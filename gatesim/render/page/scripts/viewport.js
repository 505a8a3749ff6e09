// Zooming and panning the picture, be it Graphviz's or the board. It moves only when the user moves
// it, or picks a hidden gate.

import { $ } from "./dom.js";
import { isReal } from "./network.js";
import { clamp, toDouble } from "./numbers.js";
import { kit } from "./payload.js";
import { design, now, state } from "./state.js";

// In pixels to a unit of the picture. The second will do if the whole picture then fits, which
// matters more on the board, where wires are drawn across it. A finger needs larger dots.
const SMALLEST_BOARD = matchMedia("(pointer: fine)").matches ? 0.54 : 0.74;
export const [READABLE, JUST_READABLE] = kit ? [0.95, SMALLEST_BOARD] : [1.1, 0.9];
const [DRAG_DISTANCE, EDGE] = [6, 16]; // pixels

export const pictureFrame = $("diagram");
export const picture = /** @type {SVGSVGElement} */ (pictureFrame.firstElementChild);
let zoom = 1;
let fitted = "";
let lastSelected = -1;

/** The number on a wire, within −1 and 1, sets how strongly it is drawn. @param {number} node @param {number} off */
export function strengthOf(node, off) {
  const number = toDouble(now.values[node]);
  return (isReal(design.network, node) ? clamp(number, -1, 1) : number || off) || 0;
}

function fitting() {
  const { width, height } = picture.viewBox.baseVal;
  return Math.min(1.8, pictureFrame.offsetWidth / width, pictureFrame.offsetHeight / height);
}

function frameCentre() {
  const { left, top } = pictureFrame.getBoundingClientRect();
  return [left + pictureFrame.clientWidth / 2, top + pictureFrame.clientHeight / 2];
}

/** The spot of the picture that is at `x` and `y` on the screen stays there. @param {number} next */
function setZoom(next, [x, y] = frameCentre()) {
  const old = picture.getBoundingClientRect();
  zoom = clamp(next, Math.min(fitting(), READABLE), 5);
  picture.style.width = `${Math.floor(picture.viewBox.baseVal.width * zoom)}px`;
  const box = picture.getBoundingClientRect();
  const grown = box.width / old.width;
  pictureFrame.scrollBy(box.left + (x - old.left) * grown - x, box.top + (y - old.top) * grown - y);
}

function revealSelected() {
  const gate = picture.querySelector(".selected")?.getBoundingClientRect();
  if (!gate) return;
  const [x, y] = frameCentre();
  const [dx, dy] = [gate.left + gate.width / 2 - x, gate.top + gate.height / 2 - y];
  const [across, down] = [
    pictureFrame.clientWidth - gate.width,
    pictureFrame.clientHeight - gate.height,
  ];
  if (Math.abs(dx) > across / 2 || Math.abs(dy) > down / 2) pictureFrame.scrollBy(dx, dy);
}

/** On a narrow screen the frame is as high as Graphviz's picture needs. */
export function showViewport() {
  const { width, height } = picture.viewBox.baseVal;
  const sizes = [width, height, pictureFrame.offsetWidth].join();
  if (sizes !== fitted) {
    const across = Math.min(1.8, pictureFrame.offsetWidth / width);
    pictureFrame.style.setProperty(
      "--height",
      `${height * (across < JUST_READABLE ? READABLE : across) + 16}px`,
    );
    setZoom(fitting() < JUST_READABLE ? READABLE : fitting());
    if (!fitted) pictureFrame.scrollLeft = 0;
  }
  if (sizes !== fitted || lastSelected !== state.selected) revealSelected();
  [fitted, lastSelected] = [sizes, state.selected];
}

/** @param {PointerEvent} start @param {PointerEvent} event */
export const hasTravelled = (start, event) =>
  Math.hypot(event.clientX - start.clientX, event.clientY - start.clientY) > DRAG_DISTANCE;

/** What is dragged to an edge of the frame brings more of the picture into view. @param {PointerEvent} event */
export function scrollAtEdges({ clientX, clientY }) {
  const { left, right, top, bottom } = pictureFrame.getBoundingClientRect();
  /** @param {number} at @param {number} low @param {number} high */
  const beyond = (at, low, high) => clamp(at - clamp(at, low + EDGE, high - EDGE), -EDGE, EDGE);
  pictureFrame.scrollBy(beyond(clientX, left, right), beyond(clientY, top, bottom));
}

/** A finger scrolls the frame by itself. A mouse drags it, and no drag is a click. */
function addPanning() {
  /** @type {{start: PointerEvent, last: PointerEvent, pans: boolean} | null} */
  let grip = null;
  let wasDrag = false;
  picture.addEventListener("pointerdown", (event) => {
    const isOnPart = event.target instanceof Element && event.target.closest(".grip");
    [wasDrag, grip] = [
      false,
      { start: event, last: event, pans: event.pointerType === "mouse" && !isOnPart },
    ];
  });
  addEventListener("pointermove", (event) => {
    if (!event.buttons) grip = null;
    if (!grip) return;
    if (grip.pans)
      pictureFrame.scrollBy(grip.last.clientX - event.clientX, grip.last.clientY - event.clientY);
    wasDrag ||= hasTravelled(grip.start, event);
    grip.last = event;
  });
  picture.addEventListener(
    "click",
    (event) => wasDrag && event.detail && event.stopPropagation(),
    true,
  );
}

$("zoom-in").onclick = () => setZoom(zoom * 1.5);
$("zoom-out").onclick = () => setZoom(zoom / 1.5);
$("zoom-fit").onclick = () => setZoom(fitting());
pictureFrame.addEventListener(
  "wheel",
  (event) => {
    if (!event.ctrlKey) return; // a pinch on a touchpad sets it too
    event.preventDefault();
    setZoom(zoom * Math.exp(clamp(-event.deltaY / 100, -0.3, 0.3)), [event.clientX, event.clientY]);
  },
  { passive: false },
);
addPanning();
