// Tick and Restart, and the ticks so far as a timing diagram. An edit replays them from the start.

/** @import { Tick } from "./network.js" */
/** @import { Port } from "./payload.js" */
import { $, classes, enable, paint, setText, sketch } from "./dom.js";
import { isReal, nextState, wireValue } from "./network.js";
import { formatValue } from "./numbers.js";
import { circuit, delays, firstGate, innerDelays, inputCount, isClocked } from "./payload.js";
import { change, design, emptied, now, panels, state } from "./state.js";
import { bitsText, counted, valueText } from "./text.js";

const MOST_TICKS = 500;
const frame = $("timing");

/** @param {Port} port @param {string} kind */
function wave({ name, wires }, kind) {
  const { network } = design;
  const isBit = wires.length === 1 && !isReal(network, wires[0].node);
  const texts = now.history.map(({ values }) =>
    (circuit.off ? bitsText : valueText)(network, wires, values),
  );
  const cells = now.history.map(({ values }, tick) => {
    const bit = isBit ? wireValue(network, wires[0], values) : null;
    const shape = {
      low: bit === 0,
      high: bit === 1,
      number: bit === null,
      edge: tick && texts[tick] !== texts[tick - 1],
    };
    return sketch("td", { class: classes(shape) }, texts[tick]);
  });
  return sketch("tr", { class: kind }, [sketch("th", { scope: "row" }, name), ...cells]);
}

/** @param {string} name @param {string} kind @param {(tick: Tick, at: number) => string} text */
const notes = (name, kind, text) =>
  sketch("tr", { class: kind }, [
    sketch("th", { scope: "row" }, name),
    ...now.history.map((tick, at) => sketch("td", {}, text(tick, at))),
  ]);

/** Whether the state has stopped changing, or goes round, while the inputs stay as they are. */
function fate() {
  if (!delays.length) return "";
  const given = now.history.map(({ values }) => values.slice(0, firstGate).map(formatValue).join());
  const next = [...now.values.slice(0, inputCount), ...nextState(design.network, now.values)]
    .map(formatValue)
    .join();
  if (next === given.at(-1))
    return inputCount ? " With these inputs the state stays as it is." : " It has settled.";
  const period = given.length - given.lastIndexOf(next);
  const isUntouched = now.history.slice(1 - period).every(({ isSet }) => !isSet);
  return !inputCount && given.includes(next) && isUntouched
    ? ` It repeats every ${counted(period, "tick")}.`
    : "";
}

function showClock() {
  const tick = now.history.length - 1;
  const grew = frame.querySelector("tr")?.childElementCount !== tick + 2;
  paint(frame, [
    sketch("table", {}, [
      notes("tick", "ticks", (_, at) => `${at}`),
      ...circuit.ports.inputs.map((port) => wave(port, "inputs")),
      ...design.outputPorts.map((port) => wave(port, "outputs")),
      ...innerDelays.map((port) => wave(port, "delays")),
      !now.isJudged && notes("by hand", "claims", ({ isSet }) => (isSet ? "set" : "")),
      design.claims.length > 0 &&
        notes("expect", "claims", ({ broken, isJudged }) =>
          !isJudged ? "–" : broken.length ? "✗" : "✓",
        ),
    ]),
  ]);
  if (grew) frame.scrollLeft = frame.scrollWidth;
  enable("tick", tick < MOST_TICKS);
  const unjudged =
    design.claims.length && !now.isJudged
      ? " “expect” speaks only of runs from the file's start."
      : "";
  setText(
    $("time"),
    tick < MOST_TICKS
      ? `Now at tick ${tick}.${fate()}${unjudged}`
      : `The page stops at ${MOST_TICKS} ticks.`,
  );
}

$("clock").hidden = !isClocked;
if (isClocked) {
  $("tick").onclick = () => {
    const { inputs, held } = state;
    change({ ticks: { [now.history.length - 1]: { inputs, held } }, inputs, held: null });
  };
  $("restart").onclick = () => change({ ticks: emptied(state.ticks), held: null });
  panels.push(showClock);
}
