// Setting the inputs by moving their point in the plane.

/** @import { Axis } from "./axes.js" */
/** @import { Plot } from "./plot.js" */
import { roundStep } from "./axes.js";
import { $, ARROWS } from "./dom.js";
import { clamp, exact, formatNumber, plus, range, times, toExact } from "./numbers.js";
import { isRealGiven, target } from "./payload.js";
import { rowCount, sheet, visitRow } from "./sheet.js";
import { now, setValues } from "./state.js";

const SNAP = 0.025; // of the plot's side

/** @param {number} step @param {number} count */
const stepsOfSize = (step, count) => times(exact(step.toPrecision(1)), [BigInt(count), 1n]);

/** A dragged point lands on short decimals, so that its sums are easy to follow. @param {Axis} axis @param {number} value */
function nearestText({ node, low, high }, value) {
  if (!isRealGiven(node)) return `${Number(value > 0.5)}`;
  const step = roundStep((high - low) / 150);
  return formatNumber(stepsOfSize(step, Math.round(clamp(value, low + step, high - step) / step)));
}

/** @param {Axis[]} axes @param {KeyboardEvent} event */
function moveByKey(axes, event) {
  const move = ARROWS[event.key];
  if (!move) return;
  event.preventDefault();
  const [{ node, low, high }, sign] = [axes[move[0] ? 0 : 1], move[0] + move[1]];
  const moved = plus(toExact(now.values[node]), stepsOfSize(roundStep((high - low) / 60), sign));
  setValues({ [node]: isRealGiven(node) ? formatNumber(moved) : `${Number(sign > 0)}` });
}

/** Near one of the target's points, it lands on that point. @param {Plot} plot @param {MouseEvent} event */
function moveToPointer(plot, event) {
  const { left, top, width, height } = plot.area.getBoundingClientRect();
  const shares = [(event.clientX - left) / width, (event.clientY - top) / height];
  const gaps = range(target?.points ? rowCount : 0).map((row) => {
    const [across, down] = plot.shares(
      plot.axes.map(({ node }) => sheet().given[node].numbers[row]),
    );
    return Math.hypot(across - shares[0], down - shares[1]);
  });
  const nearest = Math.min(...gaps);
  if (nearest < SNAP) return visitRow(gaps.indexOf(nearest));
  const point = plot.pointAt(shares);
  setValues(
    Object.fromEntries(plot.axes.map((axis, k) => [axis.node, nearestText(axis, point[k])])),
  );
}

/** A finger drags only the point itself, so that a swipe across the plane still scrolls the page. @param {Plot} plot */
export function addDragging(plot) {
  const { area } = plot;
  let isDragged = false;
  area.onclick = (event) => isDragged || moveToPointer(plot, event);
  area.onpointerdown = (event) => {
    isDragged = event.pointerType === "mouse" || event.target === $("handle");
    if (!isDragged) return;
    area.setPointerCapture(event.pointerId);
    if (event.target !== $("handle")) moveToPointer(plot, event);
  };
  area.onpointermove = (event) =>
    area.hasPointerCapture(event.pointerId) && moveToPointer(plot, event);
  $("handle").onkeydown = (event) => moveByKey(plot.axes, event);
}
