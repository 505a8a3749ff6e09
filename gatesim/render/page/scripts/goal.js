// How far the problem is solved, whether each rule is kept, and what to do next.

/** @import { Ruling } from "./rules.js" */
import { NO_BIT } from "./columns.js";
import { $, paint, setText, sketch } from "./dom.js";
import { range } from "./numbers.js";
import { circuit, isClocked, kit, target } from "./payload.js";
import { rulings } from "./rules.js";
import { hasRows, holdsReals, rowCount, rowMarks, rowNoun, wanted } from "./sheet.js";
import { design, panels, state, unwiredOutputs } from "./state.js";
import { counted, TAP } from "./text.js";

/** @typedef {"unwired" | "fails" | "holds" | "open"} Verdict It is open if no table can settle it. */

const judgesRows =
  Boolean(target) || (circuit.claims.length > 0 && hasRows && !holdsReals && !isClocked);
const asked = range(rowCount).filter(
  (row) => wanted?.some((column) => column[row] !== NO_BIT) ?? true,
).length;
const allRows = counted(asked, target?.isSample ? "sample point" : rowNoun);

/** @param {number} wrong @param {Ruling | undefined} broken @returns {[Verdict, string]} */
function outcome(wrong, broken) {
  const wired = design.outputs.length - unwiredOutputs().length;
  if (!wired && unwiredOutputs().length) return ["unwired", "Not wired up yet"];
  if (unwiredOutputs().length) {
    const soFar = wrong ? `wrong on ${counted(wrong, rowNoun)}` : "right so far";
    const progress = `${wired} of ${design.outputs.length} outputs wired`;
    return ["unwired", target ? `${progress}, ${soFar}` : progress];
  }
  if (wrong) return ["fails", `Right on ${(asked - wrong).toLocaleString("en")} of ${allRows}`];
  const isJudged = judgesRows && (target || design.claims.length === circuit.claims.length);
  if (broken)
    return [
      "fails",
      isJudged ? `Right on all ${allRows}, but a rule is broken` : "A rule is broken",
    ];
  if (!isJudged)
    return ["open", judgesRows ? "A wire that “expect” reads is gone" : "The rules are kept"];
  if (!target) return ["holds", `✓ “expect” holds on all ${allRows}`];
  return target.isSample
    ? ["open", `✓ Right on all ${allRows}`]
    : ["holds", `✓ Solved: right on all ${allRows}`];
}

/** The one thing that a newcomer should try next. @param {number} wrong @param {Ruling | undefined} broken */
function advice(wrong, broken) {
  const { gates, at } = design.network;
  const added = [at[state.selected], ...gates].filter(
    (gate) => gate && circuit.gates.every(({ node }) => node !== gate.node),
  );
  const bare = added.find(({ reads }) => !reads.length);
  const used = [...gates.flatMap(({ reads }) => reads), ...design.outputs.map(({ node }) => node)];
  const idle = added.find(({ node }) => !used.includes(node));
  const [loose] = unwiredOutputs();
  if (loose && !gates.length) return "Start by adding a gate.";
  if (bare)
    return `Give ${bare.name} a wire: drag to it from an input's blue dot, or ${TAP} a dot and then the gate.`;
  if (loose)
    return `Wire up the output ${loose.name}: drag from a gate's dot to it, or ${TAP} the dot and then ${loose.name}.`;
  if (broken) return `A rule is broken: ${broken.breach}.`;
  if (wrong && idle)
    return `${idle.name} feeds nothing yet: drag from its dot to a gate or an output.`;
  if (wrong)
    return `Mend each ${rowNoun} with a ✗: change a gate's numbers${kit ? ", train it, or add a gate" : ", or train it"}.`;
  if (target?.isSample)
    return "These points are only a sample: grading checks every point. Save the circuit to hand it in.";
  if (target) return "Well done. Save the circuit, and hand in that file.";
  const more = kit ? " Drag from a dot to draw a wire." : "";
  return `To change an input or to edit a gate, ${TAP} it.${more}`;
}

function showGoal() {
  const rules = rulings();
  const broken = rules.find(({ breach }) => breach);
  const wrong = judgesRows ? rowMarks().filter((mark) => mark === "✗").length : 0;
  const [verdict, text] = outcome(wrong, broken);
  $("goal").hidden = !judgesRows && !rules.length;
  $("outcome").dataset.verdict = verdict;
  $("outcome").classList.toggle("good", text.startsWith("✓"));
  $("outcome").style.setProperty(
    "--share",
    `${verdict === "unwired" || !judgesRows ? 0 : 1 - wrong / asked}`,
  );
  setText($("outcome"), text);
  setText($("advice"), advice(wrong, broken));
  paint(
    $("rules"),
    rules.map(({ label, breach }) =>
      sketch("li", { class: breach ? "broken" : "kept", title: breach }, [
        sketch(
          "b",
          { role: "img", "aria-label": breach ? "broken:" : "kept:" },
          breach ? "✗" : "✓",
        ),
        sketch("span", {}, label),
      ]),
    ),
  );
}

panels.push(showGoal);
