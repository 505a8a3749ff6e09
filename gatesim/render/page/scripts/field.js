// A box for one exact number, between − and +. What is typed takes effect at once, but as soon as
// it is no number the value from before the typing is back.

import { add, setText } from "./dom.js";
import { exact, formatNumber, parseNumber, plus } from "./numbers.js";
import { shortened } from "./text.js";

const UNFINISHED = /^[+\-−]?[.,]?$|[/e][+\-−]?$|^0[.,]?0*$/i;
const THOUSANDS = /^[+\-−]?[1-9]\d{0,2},\d{3}$/;

/**
 * @typedef {object} Field
 * @property {string} id
 * @property {string} name
 * @property {() => string} read
 * @property {(text: string, isNewStep: boolean) => void} write
 * @property {(text: string) => string} [objection] To a number that this field cannot take.
 */

/** @param {string} text */
function misreading(text) {
  if (!text) return "The box was empty";
  if (THOUSANDS.test(text))
    return `“${text}” could be ${text.replace(",", ".")} or ${text.replace(",", "")}`;
  return parseNumber(text) ? "" : `“${shortened(text)}” is not a number like 2, -0.5 or 1/3`;
}

/** Returns the function that shows the number. @param {Element} parent @param {Field} field */
export function addNumberField(parent, { id, name, read, write, objection = () => "" }) {
  const row = add(parent, "div", { className: "field" });
  add(row, "label", { textContent: name, htmlFor: id });
  const lower = add(row, "button", { textContent: "−", ariaLabel: `Lower ${name}` });
  const box = add(add(row, "span"), "input", {
    type: "text",
    id,
    autocomplete: "off",
    spellcheck: false,
  });
  const raise = add(row, "button", { textContent: "+", ariaLabel: `Raise ${name}` });
  const problem = add(row, "p", { id: `${id}-problem`, className: "problem", role: "alert" });
  box.setAttribute("aria-describedby", problem.id);
  /** @type {string | null} The value when the typing began. */
  let before = null;
  /** @type {string | null} */
  let written = null;

  /** @param {string} text */
  const refusal = (text) => misreading(text) || objection(text);

  /** The message floats beside the box, where no scrolling panel can cut it off. @param {string} reason */
  function complain(reason) {
    box.ariaInvalid = `${Boolean(reason)}`;
    setText(problem, reason && `${reason}, so ${name} stays ${shortened(read())}.`);
    if (!reason) return;
    const { left, top, width } = box.getBoundingClientRect();
    const x = Math.min(
      left + (width - problem.offsetWidth) / 2,
      innerWidth - problem.offsetWidth - 8,
    );
    Object.assign(problem.style, {
      left: `${Math.max(8, x)}px`,
      top: `${Math.max(0, top - problem.offsetHeight - 6)}px`,
    });
    addEventListener("pointerdown", () => setText(problem, ""), { once: true });
  }

  function refresh() {
    if (written !== null && written !== read()) {
      before = written = null;
      complain("");
    }
    if (before === null && box.value !== read()) box.value = read();
    box.style.setProperty("--length", `${Math.max(1, box.value.length)}`);
  }

  function finish() {
    if (before === null) return;
    complain(refusal(box.value.trim()));
    box.ariaInvalid = "false";
    before = null;
    refresh();
  }

  /** @param {bigint} halves */
  function step(halves) {
    finish();
    const text = formatNumber(plus(parseNumber(read()) ?? [0n, 1n], [halves, 2n]));
    complain(objection(text));
    if (!objection(text)) write(text, true);
  }

  box.oninput = () => {
    const [text, isNewStep] = [box.value.trim(), before === null];
    before ??= read();
    written = refusal(text) ? before : formatNumber(exact(text));
    write(written, isNewStep);
    complain(UNFINISHED.test(text) ? "" : refusal(text));
  };
  box.onblur = finish;
  box.onkeydown = (event) => {
    if (event.key === "Enter") finish();
    if (event.key !== "ArrowDown" && event.key !== "ArrowUp") return;
    event.preventDefault();
    step(event.key === "ArrowUp" ? 1n : -1n);
  };
  lower.onclick = () => step(-1n);
  raise.onclick = () => step(1n);
  return refresh;
}
