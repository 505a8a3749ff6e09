// The circuit as YAML. Python writes all that cannot change, so the page needs no YAML library.

/** @import { Gate, Kit } from "./payload.js" */
import { isSmooth, lastNumber } from "./network.js";
import { exact, formatNumber, negated } from "./numbers.js";
import { circuit, kit, UNWIRED } from "./payload.js";
import { design, unwiredOutputs } from "./state.js";

/** @param {string} text */
const scalar = (text) =>
  /^[a-z_][\w[\]]*$|^-?\d[\w[\]*/. +-]* >=? [\d/.-]+$/i.test(text) &&
  !/^(true|false|yes|no|on|off|null)$/i.test(text)
    ? text
    : JSON.stringify(text);

/** A name as an expression must write it. @param {string} name */
function spelled(name) {
  const plain = /^([a-z_]\w*)(\[(0|[1-9]\d{0,8})\])*$/i.exec(name);
  return plain && !kit?.keywords.includes(plain[1].toLowerCase())
    ? name
    : `\`${name.replaceAll("`", "``")}\``;
}

/** An inequality means the same under any rule for ties. @param {Gate} gate */
function gateText(gate) {
  const reads = gate.reads.map((node) => design.network.names[node]);
  if (isSmooth(gate)) {
    const [weights, bias] = [gate.numbers.slice(0, -1).join(", "), lastNumber(gate)];
    const inputs = reads.map((name) => JSON.stringify(name)).join(", ");
    return `{inputs: [${inputs}], weights: [${weights}], bias: ${bias}, activation: ${gate.activation}}`;
  }
  const terms = reads.map((name, k) => `${gate.numbers[k]}*${spelled(name)}`);
  if (gate.rule === "bias") terms.push(lastNumber(gate));
  const sum = terms.map((term, k) =>
    k ? ` ${term[0] === "-" ? `- ${term.slice(1)}` : `+ ${term}`}` : term,
  );
  const limit = gate.rule === "bias" ? 0 : lastNumber(gate);
  return scalar(`${sum.join("") || 0} ${gate.firesOnTie ? ">=" : ">"} ${limit}`);
}

/** @param {string} key @param {string[]} lines */
const section = (key, lines) =>
  lines.length ? `${key}:\n${lines.map((line) => `  ${line}\n`).join("")}` : "";

/** An output with no wire is left out, since the others may still earn their marks. @param {Kit} parts */
function builtText({ head, outputs, claims, aliases }) {
  const { gates, names } = design.network;
  const wired = design.outputs.filter(({ node }) => node !== UNWIRED);
  const some = `outputs: [${wired.map(({ name }) => `{wire: ${JSON.stringify(name)}}`).join(", ")}]\n`;
  const renamed = [...aliases, ...wired].filter(
    ({ name, node }) => node in names && names[node] !== name,
  );
  const drivers = [
    ...gates.map((gate) => `${scalar(spelled(gate.name))}: ${gateText(gate)}`),
    ...renamed.map(({ name, node }) => `${scalar(spelled(name))}: ${scalar(spelled(names[node]))}`),
  ];
  const dontCares = wired.flatMap(({ name, dontCare }) =>
    dontCare === null ? [] : `${scalar(name)}: ${scalar(spelled(names[dontCare]))}`,
  );
  return [
    head,
    wired.length && unwiredOutputs().length ? some : outputs,
    section("gates", drivers),
    section("dont_care", dontCares),
    section(
      "expect",
      design.claims.map(({ index }) => claims[index]),
    ),
  ].join("");
}

/** What the page began with that the file will not hold, and why. */
export function omissions() {
  const lost = circuit.claims.filter((_, k) => design.claims.every(({ index }) => index !== k));
  const withoutDontCare = design.outputs.filter(
    ({ dontCare }, k) => dontCare !== circuit.outputs[k].dontCare,
  );
  return [
    ...unwiredOutputs().map(({ name }) => `the output ${name}, which has no wire`),
    ...lost.map(({ text }) => `the expect “${text}”, which reads a wire that is gone`),
    ...withoutDontCare.map(({ name }) => `the don't-care of ${name}, whose gate is gone`),
    ...circuit.leftOut,
  ];
}

export function fileText() {
  const remarks = omissions().map((omission) => `# Left out: ${omission}\n`);
  const pieces = circuit.drawing?.yaml.map((piece) => {
    if (typeof piece === "string") return piece;
    const [node, position, isNegated] = piece;
    const number = design.network.at[node].numbers[position];
    return isNegated ? formatNumber(negated(exact(number))) : number;
  });
  return [...remarks, ...(kit ? [builtText(kit)] : (pieces ?? []))].join("");
}
