// Writes JSON in the many ways that JSON.parse reads as the same value.
import { Text } from "./checker.mjs";

const escaped = (text) =>
  text.replace(/[^]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);

function spellString(random, text) {
  if (random.chance(0.85)) return JSON.stringify(text);
  const plainly = (char) => (char === "/" ? "\\/" : JSON.stringify(char).slice(1, -1));
  return `"${[...text].map((char) => (random.chance(0.5) ? escaped(char) : plainly(char))).join("")}"`;
}

function spellNumber(random, number) {
  const plain = String(number);
  if (plain.includes("e") || random.chance(0.6)) return plain;
  if (number === 0) return random.pick(["-0", "0.0", "-0.0", "0e5"]);
  const padded = plain.includes(".") ? `${plain}0` : `${plain}.0`;
  const scaled = Number.isInteger(number) ? `${plain}0E-1` : `${plain}E+0`;
  return random.pick([padded, scaled, `${plain}e0`, number.toExponential()]);
}

function spellValue(random, value) {
  if (typeof value === "string") return spellString(random, value);
  if (typeof value === "number") return spellNumber(random, value);
  if (typeof value !== "object" || value === null) return String(value);
  const comma = random.pick([",", ",", " ,\n"]);
  if (Array.isArray(value)) return `[${value.map((item) => spellValue(random, item)).join(comma)}]`;
  const members = Object.entries(value);
  if (random.chance(0.5)) members.reverse();
  if (members.length > 0 && random.chance(0.1)) {
    members.unshift([random.pick(members)[0], random.pick([false, 7, "replaced", {}, [1]])]);
  }
  const spelt = members.map(([key, item]) => `${spellString(random, key)}:${spellValue(random, item)}`);
  return `{${spelt.join(comma)}}`;
}

export const spell = (random, value) => new Text(spellValue(random, value));
