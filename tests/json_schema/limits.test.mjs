// Schemas and values that are made to be costly. The driver runs on a stack of 256 KiB.
import assert from "node:assert/strict";
import { test } from "node:test";

import { Random } from "../differential/random.mjs";
import { DOUBT_LIMIT, Text, ask, assertVerdicts, check, describe, rounds, seed, textOf } from "./checker.mjs";
import { randomSchema } from "./schemas.mjs";
import { spell } from "./spelling.mjs";
import { objectOf, valueNear } from "./values.mjs";

const times = (count, make) => Array.from({ length: count }, (_, i) => make(i));
const nested = (count, open, core, close) => new Text(open.repeat(count) + core + close.repeat(count));
const ROOT = { $ref: "#" };

/** Applies `last` 2^40 times. */
function doubling(keyword, last) {
  const level = (i) => ({ [keyword]: times(2, () => ({ $ref: `#/$defs/${i + 1}` })) });
  return { $ref: "#/$defs/0", $defs: { ...times(40, level), 40: last } };
}

function assertWithinWork({ allowed, work }, task) {
  assert.equal(allowed, 2 ** 20 + 128 * Buffer.byteLength(textOf(task.value)));
  // The step that finds the work gone is billed too.
  assert.ok(work < allowed * 1.1, `${work} of ${allowed} for ${describe(task)}`);
}

function assertGivesUp(examples) {
  const tasks = examples.map(([schema, value]) => ({ schema, value }));
  check(tasks).forEach((result, i) => {
    for (const mode of [result, result.probe]) {
      assert.deepEqual([mode.verdict, mode.doubts], ["UNSURE", DOUBT_LIMIT], describe(tasks[i]));
      assertWithinWork(mode, tasks[i]);
    }
  });
}

test("loops of references end", () => {
  const loops = [
    ROOT,
    { not: ROOT },
    { if: ROOT, then: false, else: false },
    { dependentSchemas: { a: ROOT }, unevaluatedProperties: false },
    ...["allOf", "anyOf", "oneOf"].map((keyword) => ({ [keyword]: [ROOT, ROOT] })),
  ];
  assertGivesUp(loops.map((schema) => [schema, { a: 1 }]));
});

test("exponential schemas end", () => {
  assertGivesUp([
    [doubling("allOf", true), 1],
    [doubling("anyOf", false), 1],
    [doubling("oneOf", false), 1],
    [doubling("allOf", { pattern: "a" }), "a"],
    [doubling("allOf", { items: { uniqueItems: true } }), [times(500, (i) => i)]],
    [{ patternProperties: objectOf(times(2000, (i) => `^${i}`), () => true) }, { ...times(2000, () => 1) }],
    [doubling("allOf", { const: ["é"] }), ["é"]],
  ]);
});

test("catastrophic patterns end", () => {
  const wideClass = `[${times(300, (i) => String.fromCodePoint(0x4e00 + 2 * i)).join("")}]`;
  assertGivesUp(
    [
      ["^(a+)+$", `${"a".repeat(40)}!`],
      ["^(a|a)*$", `${"a".repeat(40)}!`],
      ["a*a*a*a*a*[bc]", "a".repeat(300)],
      ["a{9000}[bc]", `${"a".repeat(8999)}!`.repeat(2)],
      ["(?<=(?:a{200}){200})b", "a".repeat(20000)],
      ["(a*)\\1[bc]", "a".repeat(5000)],
      [`(?=${wideClass}*)[bc]`, "\u5056".repeat(300)],
      ["^(?:a|b)*$", "a".repeat(100000)],
    ].map(([pattern, value]) => [{ pattern }, value]),
  );
});

test("a long text is matched if that takes linear work", () => {
  assertVerdicts([
    [{ pattern: "^[a-z]+$" }, `${"a".repeat(100000)}!`, "MISFITS"],
    [{ pattern: "\\d{3}" }, `${"a".repeat(100000)}123`, "FITS"],
    [{ pattern: "^(?:[A-Z]{4})*$" }, "A".repeat(4000), "FITS"],
  ]);
});

test("deep values and schemas end", () => {
  const [arrays, objects] = [nested(5000, "[", "", "]"), nested(5000, '{"a":', "1", "}")];
  assertGivesUp([
    [{ items: ROOT }, arrays],
    [{ contains: ROOT }, arrays],
    [{ uniqueItems: true }, arrays],
    [{ const: [] }, arrays],
    [{ additionalProperties: ROOT }, objects],
    [{ anyOf: [{ unevaluatedProperties: ROOT }] }, objects],
    [nested(5000, '{"not":', "true", "}"), 1],
    [new Text(`{"enum":${arrays.text}}`), 1],
  ]);
});

test("the stack holds the deepest work at the greatest depth", () => {
  const choice = { anyOf: [{ $ref: "#/$defs/choice" }], allOf: [{ $ref: "#/$defs/choice" }] };
  const atDepth = (last) => ({
    $ref: "#/$defs/0",
    $defs: { ...times(78, (i) => ({ anyOf: [{ $ref: `#/$defs/${i + 1}` }] })), 78: last, choice },
  });
  const groups = (count) => ({ pattern: `${"(".repeat(count)}a${")".repeat(count)}` });
  assertVerdicts([
    [atDepth({ const: [] }), nested(63, "[", "", "]"), "MISFITS"],
    [atDepth(groups(24)), "b", "MISFITS"],
    [atDepth(groups(249)), "b", "UNSURE"],
    [atDepth({ type: "null", ...choice }), 1, "MISFITS"],
  ]);
});

const workOf = (schema, value) => check([{ schema, value }])[0].work;

test("work that a peer can repeat is billed", () => {
  const repeated = `{${times(1000, () => '"a":true').join()}}`;
  const members = objectOf(times(100, (i) => `member${i}`), () => 1);
  assert.ok(workOf(new Text(`{"patternProperties":${repeated}}`), members) > 1000 * 100);
  assert.ok(workOf(new Text(`{"properties":${repeated},"required":["b"]}`), members) > 1000 * 100);
  assert.ok(workOf({ minItems: 1 }, times(1000, () => 0)) > 1000 * 16);
  const alike = times(100, (i) => `${100 + i}${"a".repeat(60)}`);
  assert.ok(workOf({ enum: alike }, `xxxxxx${"a".repeat(57)}`) > 100 * 1000);
  const sameWhenShown = objectOf(times(1000, (i) => `${"a".repeat(90)}${i}`), () => true);
  assert.ok(workOf({ properties: sameWhenShown, additionalProperties: false }, { b: 1 }) > 1000 * 100);
});

test("a misfit is explained even if the search for words runs out of work", () => {
  const schema = { ...doubling("allOf", true), allOf: times(9, () => ROOT), required: ["name"] };
  const task = { schema, value: objectOf(times(100, (i) => `member${i}`), () => 1) };
  const [result] = check([task]);
  assert.deepEqual(result.misfits.map(({ text }) => text), ["has no 'name', which is required; add it"]);
  assertWithinWork(result, task);
});

// The driver also requires that nothing leaks, and that the same checker recovers.
test("no shortage turns one verdict into the other", () => {
  const random = new Random(`shortage/${seed}`);
  const generated = times(150 * rounds, () => {
    const root = randomSchema(random);
    return { schema: spell(random, root), value: spell(random, valueNear(random, root)) };
  });
  const tasks = [
    ['{"contains":true,"minContains":1.0,"maxContains":2.0}', "[1]"],
    ['{"not":{"type":"integer"}}', "1.5"],
    ['{"not":{"enum":[1.5,"\\u0061"]}}', "2.5"],
    ['{"patternProperties":{"^\\\\p{L}":{"format":"date"}},"additionalProperties":false}', '{"\\u0061":"2026-01-01"}'],
    ['{"$ref":"#\\/$defs/a","$defs":{"a":{"properties":{"a":true}}},"unevaluatedProperties":false}', '{"a":1}'],
  ]
    .map(([schema, value]) => ({ schema: new Text(schema), value: new Text(value) }))
    .concat(generated);
  const expected = check(tasks).map(({ verdict }) => verdict);
  const felt = new Set();
  ask("starve", tasks).forEach(({ afterwards, ...shortages }, i) => {
    for (const [shortage, verdicts] of Object.entries(shortages)) {
      const sure = verdicts.filter((verdict) => verdict !== "UNSURE");
      assert.deepEqual(sure, [expected[i]], `short of ${shortage}: ${describe(tasks[i])}`);
      if (verdicts.includes("UNSURE")) felt.add(shortage);
    }
    // A keyword stays unknown if there was no memory to read its number.
    const needsMemory = /\d[.e]/i.test(tasks[i].schema.text);
    const later = afterwards.filter((verdict) => verdict !== "UNSURE" || !needsMemory);
    assert.deepEqual(later, [expected[i]], `afterwards: ${describe(tasks[i])}`);
  });
  assert.deepEqual([...felt].sort(), ["blocks", "budget", "buffers", "bytes", "work"]);
});
