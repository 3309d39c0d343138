// The scanner against JSON.parse, and patches against the library that the official client uses.
import assert from "node:assert/strict";
import { test } from "node:test";

import jsonPatch from "fast-json-patch";

import { Random } from "../differential/random.mjs";
import { applyStep, ask } from "./judges.mjs";

const KEYS = ["a", "b", "", "x/y", "m~n", "0", "é", "-"];
const SCALARS = [null, true, false, 0, 1, -2.5, 1e21, "", "text", 'a"\\\n', "😀", "é".repeat(9)];
const SPLINTERS = [...'{}[]",:\\/ \t\n\r\f01-+.eEu\x01\x7f\xa0\ufeff', "\\ud83d", "null", "1e400"];

function randomValue(random, depth) {
  if (depth === 0 || random.chance(0.25)) return random.pick(SCALARS);
  const items = random.several(0, 4, () => randomValue(random, depth - 1));
  return random.chance(0.5) ? items : Object.fromEntries(items.map((v) => [random.pick(KEYS), v]));
}

function damaged(random, text) {
  let bytes = Buffer.from(text);
  for (let edits = random.between(0, 2); edits > 0; edits--) {
    const at = random.between(0, bytes.length);
    const insert = random.chance(0.1)
      ? Buffer.of(random.between(0x80, 0xff))
      : Buffer.from(random.chance(0.3) ? "" : random.pick(SPLINTERS));
    const rest = bytes.subarray(at + random.between(0, 1));
    bytes = Buffer.concat([bytes.subarray(0, at), insert, rest]);
  }
  return bytes;
}

function parses(bytes) {
  try {
    JSON.parse(bytes.toString());
    return true;
  } catch {
    return false;
  }
}

test("the scanner accepts exactly what JSON.parse accepts", () => {
  const random = new Random("scan");
  const texts = random.several(20000, 20000, () =>
    damaged(random, JSON.stringify(randomValue(random, 3), null, random.pick([0, 0, 1]))),
  );
  const expected = texts.map(parses);
  assert.ok(expected.includes(true) && expected.includes(false));
  const found = ask("scan", texts);
  texts.forEach((text, i) => assert.equal(found[i], expected[i], text.toString("latin1")));
});

const isContainer = (value) => typeof value === "object" && value !== null;

/** A pointer into `document` whose last step may lead nowhere, and what is there. */
function randomPlace(random, document) {
  let [path, value] = ["", document];
  while (isContainer(value) && (path === "" || random.chance(0.6))) {
    const keys = Object.keys(value);
    const absent = Array.isArray(value) ? [keys.length, keys.length + 1] : KEYS;
    const key = String(random.pick(keys.length > 0 && random.chance(0.85) ? keys : absent));
    [path, value] = [`${path}/${jsonPatch.escapePathComponent(key)}`, value[key]];
  }
  return { path, value };
}

function randomStep(random, document) {
  const op = random.pick(["add", "remove", "replace", "move", "copy", "test"]);
  const { path, value: present } = randomPlace(random, document);
  const value = op === "test" && random.chance(0.8) ? (present ?? null) : randomValue(random, 2);
  const from = op === "move" || op === "copy" ? randomPlace(random, document).path : undefined;
  return { op, path, from, value };
}

function randomTask(random) {
  const task = { document: { a: randomValue(random, 3), b: randomValue(random, 3) }, patch: [] };
  let document = task.document;
  for (let count = random.between(1, 6); count > 0; count--) {
    task.patch.push(randomStep(random, document));
    try {
      document = applyStep(document, task.patch.at(-1));
    } catch {
      return { task, expected: { failed: task.patch.length - 1 } };
    }
  }
  return { task, expected: { document } };
}

test("patches give what fast-json-patch gives, and the memory estimate stays exact", () => {
  const random = new Random("patch");
  const cases = random.several(4000, 4000, () => randomTask(random));
  const failing = cases.filter(({ expected }) => "failed" in expected).length;
  assert.ok(failing > 400 && failing < 3600, `${failing} patches fail`);
  const texts = cases.map(({ task }) => JSON.stringify(task));
  const found = ask("patch", texts);
  cases.forEach(({ expected }, i) => assert.deepEqual(found[i], expected, texts[i]));
});

/** Its containers are large enough to be kept open, and it is patched until it is rebuilt. */
function longTask(random) {
  const values = () => random.several(20, 60, () => randomValue(random, 2));
  const named = (value, i) => [`${random.pick(KEYS)}${i}`, value];
  const task = { document: { a: values(), b: Object.fromEntries(values().map(named)) }, patch: [] };
  let document = task.document;
  while (task.patch.length < 400) {
    const step = randomStep(random, document);
    // Otherwise little would be left of the document.
    if ([step.path, step.from].some((pointer) => pointer?.lastIndexOf("/") === 0)) continue;
    // A move can shift an array onto its path, and only the library takes "" for an index.
    if (step.op === "move" && /\/(\/|$)/.test(step.path)) continue;
    try {
      document = applyStep(document, step);
      task.patch.push(step);
    } catch {
      continue;
    }
  }
  task.patch.push({ op: "test", path: "", value: document });
  return { task, expected: { document } };
}

test("long patches on large documents give the same too", () => {
  const random = new Random("long");
  const cases = random.several(20, 20, () => longTask(random));
  const texts = cases.map(({ task }) => JSON.stringify(task));
  assert.deepEqual(
    ask("patch", texts),
    cases.map(({ expected }) => expected),
  );
});
