// Undo, Redo and Save, work that is left from an earlier page, and starting this one.

import "./goal.js";
import "./ports.js";
import "./plane.js";
import "./editor.js";
import "./training.js";
import "./table.js";
import "./clock.js";
import "./diagram.js";
import "./building.js";
import { $, enable, say, setText } from "./dom.js";
import { startOver } from "./edits.js";
import { fileText, omissions } from "./file.js";
import { circuit } from "./payload.js";
import {
  design,
  hasEdits,
  isKept,
  original,
  panels,
  restore,
  STORAGE_KEY,
  show,
  stepsOf,
  travel,
} from "./state.js";
import { pictureFrame, showViewport } from "./viewport.js";

// The work as a file, which outlasts the page that it was done on, and such files from past pages.
const [FILE_KEY, EARLIER_KEY] = [`${STORAGE_KEY} file`, `${STORAGE_KEY} earlier`];
let saved = original;
let filed = original;

/** @param {string} text @param {string} name */
function download(text, name) {
  const href = URL.createObjectURL(new Blob([text], { type: "application/yaml" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
}

/** `isKept` tells the user of a browser that keeps nothing. @param {() => void} use */
function withStorage(use) {
  try {
    use();
  } catch {}
}

/** @returns {string[]} */
const earlierFiles = () => JSON.parse(localStorage.getItem(EARLIER_KEY) ?? "[]");

function offerEarlierWork() {
  const last = JSON.parse(localStorage.getItem(FILE_KEY) ?? "null");
  if (last && last.fingerprint !== circuit.fingerprint) {
    localStorage.setItem(EARLIER_KEY, JSON.stringify([...earlierFiles(), last.text]));
    localStorage.removeItem(FILE_KEY);
    localStorage.removeItem(STORAGE_KEY);
  }
  $("earlier").hidden = !earlierFiles().length;
}

function keepFile() {
  if (filed === design) return;
  filed = design;
  if (!hasEdits()) return localStorage.removeItem(FILE_KEY);
  localStorage.setItem(
    FILE_KEY,
    JSON.stringify({ fingerprint: circuit.fingerprint, text: fileText() }),
  );
}

function showActions() {
  const keeping = isKept
    ? "Your changes are kept in this browser."
    : "This browser cannot keep your changes: save them.";
  setText($("status"), hasEdits() ? keeping : "");
  $("status").classList.toggle("wrong", !isKept);
  enable("reset", hasEdits());
  enable("undo", stepsOf("undo").length > 0);
  enable("redo", stepsOf("redo").length > 0);
  withStorage(keepFile);
}

// A page that got shorter would scroll, and move a button from under the finger that taps it. So
// it stays long enough for where it is scrolled to, and no longer.
function holdScroll() {
  const least = Math.min(scrollY + innerHeight, document.documentElement.scrollHeight);
  document.body.style.setProperty("--least", `${scrollY > 0 ? least : 0}px`);
}

/** @type {{panel: HTMLElement, top: number} | null} */
let inUse = null;

/** @param {Event} event */
function notePanel({ target }) {
  const panel = target instanceof Element && target.closest("section");
  inUse = panel ? { panel, top: panel.offsetTop } : null;
  holdScroll();
}

/** The panel in use stays put when one above it grows or shrinks. */
function holdPanel() {
  if (!inUse || inUse.top === inUse.panel.offsetTop) return;
  scrollBy(0, inUse.panel.offsetTop - inUse.top);
  inUse.top = inUse.panel.offsetTop;
}

$("undo").onclick = () => travel("undo");
$("redo").onclick = () => travel("redo");
$("reset").onclick = startOver;
$("save").onclick = () => {
  download(fileText(), circuit.fileName);
  saved = design;
  const missing = omissions().join("; ");
  say(
    missing ? `Saved ${circuit.fileName}, without ${missing}.` : `Saved ${circuit.fileName}.`,
    Boolean(missing),
  );
};
$("earlier-save").onclick = () => {
  for (const text of earlierFiles()) download(text, `earlier_${circuit.fileName}`);
};
$("earlier-drop").onclick = () => {
  localStorage.removeItem(EARLIER_KEY);
  $("earlier").hidden = true;
};

addEventListener("keydown", (event) => {
  const key = event.key.toLowerCase();
  if (!(event.ctrlKey || event.metaKey) || !["z", "y"].includes(key) || event.target === $("name"))
    return;
  event.preventDefault();
  travel(key === "y" || event.shiftKey ? "redo" : "undo");
});
addEventListener("scroll", holdScroll);
addEventListener("pointerdown", notePanel);
addEventListener("focusin", notePanel);
addEventListener("resize", notePanel);
addEventListener("beforeunload", (event) => {
  if (!isKept && hasEdits() && saved !== design) event.preventDefault();
});
// After Back, a browser may fill the controls as it likes, and another tab may have made edits.
addEventListener("pageshow", () => (isKept ? restore() : show()));
addEventListener("storage", ({ key }) => key === STORAGE_KEY && restore());

panels.push(showActions, showViewport, holdPanel);
withStorage(offerEarlierWork);
restore();
new ResizeObserver(show).observe(pictureFrame, { box: "border-box" });
