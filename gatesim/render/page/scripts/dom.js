// Making elements, and keeping them up to date. Users' text only ever goes in as text.

/** @typedef {Record<string, string | number | boolean | null | undefined | ((event: any) => void)>} Attributes */
/** @typedef {{tag: string, attributes: Attributes, content: string | Sketch[]}} Sketch An element to be. */

const SVG = "http://www.w3.org/2000/svg";

/** @param {string} id */
export const $ = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
/** @param {string} id */
export const $input = (id) => /** @type {HTMLInputElement} */ ($(id));
/** @param {string} id */
export const $select = (id) => /** @type {HTMLSelectElement} */ ($(id));

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Element} parent @param {Tag} tag @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export const add = (parent, tag, properties = {}) =>
  parent.appendChild(Object.assign(document.createElement(tag), properties));

/** Screen readers repeat a live region whenever it is written to. @param {Element} element @param {string} text */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/** @param {string} id @param {boolean} isEnabled */
export const enable = (id, isEnabled) => $(id).toggleAttribute("disabled", !isEnabled);

/** The class names whose condition holds. @param {Record<string, unknown>} conditions */
export const classes = (conditions) =>
  Object.keys(conditions)
    .filter((name) => conditions[name])
    .join(" ");

/**
 * @param {string} tag @param {Attributes} attributes Those that start with `on` are handlers.
 * @param {string | (Sketch | false | null | undefined)[]} content @returns {Sketch}
 */
export const sketch = (tag, attributes = {}, content = []) => ({
  tag,
  attributes,
  content: typeof content === "string" ? content : content.filter((part) => !!part),
});

/** @type {WeakMap<Element, Sketch>} */
const lastSketches = new WeakMap();

/**
 * Make an element's children match the sketches. Only what differs is touched, which is quick, and
 * leaves the focus and a finger's grip where they are.
 * @param {Element} parent @param {Sketch[]} sketches
 */
export function paint(parent, sketches) {
  let element = parent.firstElementChild;
  for (const next of sketches) {
    if (element?.localName !== next.tag) {
      const made = document.createElementNS(
        next.tag === "svg" ? SVG : parent.namespaceURI,
        next.tag,
      );
      if (element) element.replaceWith(made);
      else parent.append(made);
      element = made;
    }
    repaint(element, next);
    element = element.nextElementSibling;
  }
  while (element) {
    const spare = element;
    element = element.nextElementSibling;
    spare.remove();
  }
}

/** @param {Element} element @param {Sketch} next */
function repaint(element, next) {
  const last = lastSketches.get(element) ?? sketch(next.tag);
  for (const name in { ...last.attributes, ...next.attributes }) {
    const value = next.attributes[name];
    if (value === last.attributes[name]) continue;
    if (name.startsWith("on")) Object.assign(element, { [name]: value ?? null });
    else if (value === undefined || value === null) element.removeAttribute(name);
    else element.setAttribute(name, `${value}`);
  }
  if (typeof next.content !== "string") {
    if (typeof last.content === "string") element.textContent = "";
    paint(element, next.content);
  } else if (next.content !== last.content) element.textContent = next.content;
  lastSketches.set(element, next);
}

/** @param {string} id @param {string[]} texts @param {number} chosen */
export function paintOptions(id, texts, chosen) {
  paint(
    $(id),
    texts.map((text) => sketch("option", {}, text)),
  );
  $select(id).selectedIndex = chosen;
}

let messageTimer = 0;

/** A message that floats over the page, so that nothing moves to make room. @param {string} text */
export function say(text, isRefusal = false) {
  setText($("message"), text);
  $("message").classList.toggle("refusal", isRefusal);
  clearTimeout(messageTimer);
  if (text) messageTimer = setTimeout(() => say(""), 4000 + 60 * text.length);
}

/** @param {string} reason */
export const refuse = (reason) => say(reason, true);

/** @type {Record<string, [right: number, up: number]>} */
export const ARROWS = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowDown: [0, -1],
  ArrowUp: [0, 1],
};
