// What the checker does not understand, and what a schema's author is told of it.
import assert from "node:assert/strict";
import { test } from "node:test";

import { DOUBT_UNKNOWN, Text, ask, assertVerdicts, check, describe } from "./checker.mjs";

const MALFORMED = [
  [{ type: "text" }, /^must be null, boolean, integer/],
  [{ type: ["string", 1] }, /^must be null/],
  [{ enum: [] }, /^must be an array of one value or more$/],
  [{ minimum: "1" }, /^must be a number$/],
  [{ exclusiveMinimum: '1' }, /^must be a number$/],
  [{ multipleOf: 0 }, /^must be a number above 0$/],
  [{ minLength: 1.5 }, /^must be a whole number, 0 or more$/],
  [{ maxItems: -1 }, /^must be a whole number/],
  [{ pattern: 1 }, /^must be a string$/],
  [{ pattern: "(" }, /^is no regular expression$/],
  [{ uniqueItems: 1 }, /^must be true or false$/],
  [{ required: true }, /^must be an array of names$/],
  [{ dependentRequired: { a: "b" } }, /^must be an object of arrays of names$/],
  [{ not: 1 }, /^must be a schema: an object, true or false$/],
  [{ anyOf: [] }, /^must be an array of one schema or more$/],
  [{ properties: [] }, /^must be an object of schemas$/],
  [{ $ref: "#/$defs/absent" }, /^leads to nothing in this file$/],
];
const FOREIGN = [
  { nullable: true },
  { unevaluatedItems: false },
  { $dynamicRef: "#a" },
  { format: "colour" },
  { pattern: "(?i)a" },
  { $ref: "other.json#/a" },
  { $ref: "https://schemas.test/a.json" },
  { $ref: "#anchor" },
];
const UNKNOWN = [...MALFORMED.map(([schema]) => schema), ...FOREIGN, { allOf: [1] }];

test("what is not understood is unsure, wherever it stands", () => {
  const tasks = UNKNOWN.flatMap((unknown) => [
    ...[
      unknown,
      { not: unknown },
      { not: { not: unknown } },
      { anyOf: [unknown, false] },
      { oneOf: [unknown, false] },
      { oneOf: [unknown, true] },
      { if: unknown, then: false },
      { if: unknown, else: false },
    ].map((schema) => ({ schema, value: "b" })),
    { schema: { contains: unknown }, value: ["b"] },
    { schema: { contains: unknown, minContains: 0, maxContains: 0 }, value: ["b"] },
    { schema: { propertyNames: unknown }, value: { b: 1 } },
  ]);
  check(tasks).forEach(({ verdict, doubts }, i) => {
    assert.deepEqual([verdict, doubts], ["UNSURE", DOUBT_UNKNOWN], describe(tasks[i]));
  });
});

test("other places are still judged", () => {
  const tasks = UNKNOWN.map((a) => ({ schema: { properties: { a, b: { type: "null" } } }, value: { a: "b", b: 1 } }));
  for (const { verdict, misfits } of check(tasks)) {
    assert.deepEqual([verdict, misfits.map(({ text }) => text)], ["MISFITS", ["is a number; send null"]]);
  }
  assertVerdicts(UNKNOWN.map((unknown) => [{ anyOf: [unknown, true] }, "b", "FITS"]));
});

test("an unknown keyword may excuse its neighbours, and a reference or format may not", () => {
  assertVerdicts([
    [{ type: "string", nullable: true }, null, "UNSURE"],
    [{ allOf: [{ type: "string" }], nullable: true }, null, "UNSURE"],
    [{ type: "string", title: "a", default: 1 }, null, "MISFITS"],
    [{ type: "string", $ref: "other.json" }, null, "MISFITS"],
    [{ minLength: 2, format: "colour" }, "a", "MISFITS"],
  ]);
});

test("what an unreadable keyword would have covered is not left over", () => {
  const closed = { unevaluatedProperties: false };
  const number = { type: "number" };
  assertVerdicts([
    [{ properties: [], additionalProperties: number }, { a: "b" }, "UNSURE"],
    [{ additionalProperties: number, patternProperties: 1 }, { a: "b" }, "UNSURE"],
    [{ patternProperties: { "(?i)A": true }, additionalProperties: false }, { a: "b" }, "UNSURE"],
    [{ prefixItems: {}, items: number }, ["a"], "UNSURE"],
    [{ $ref: "other.json", ...closed }, { a: 1 }, "UNSURE"],
    [{ anyOf: [true, { $ref: "other.json" }], ...closed }, { a: 1 }, "UNSURE"],
    [{ if: { novel: 1 }, ...closed }, { a: 1 }, "UNSURE"],
  ]);
});

test("a reference leads where the specification says, or nowhere", () => {
  const $defs = { a: false, "~": false, "~0": true, "/": false, "\u0010": false };
  const inner = { $id: "inner.json", $defs: { a: true }, items: { $ref: "#/$defs/a" } };
  assertVerdicts([
    [{ $defs, properties: { p: inner } }, { p: [1] }, "UNSURE"],
    [{ $defs, properties: { $id: true, p: { $ref: "#/$defs/a" } } }, { p: 1 }, "MISFITS"],
    [{ $defs, $id: "own.json", $ref: "own.json#/$defs/a" }, 1, "MISFITS"],
    [{ $defs: { ...$defs, "~": true, "~0": false }, $ref: "#/$defs/%7E0" }, 1, "FITS"],
    [{ $defs, $ref: "#/$defs/~2" }, 1, "UNSURE"],
    [{ $defs, $ref: "#/$defs/%0g" }, 1, "UNSURE"],
    [{ prefixItems: [true, false], $ref: "#/prefixItems/1" }, 1, "MISFITS"],
  ]);
});

test("numbers are judged as far as doubles tell", () => {
  assertVerdicts([
    // Ajv refuses the first: its tolerance does not grow with the quotient.
    [{ multipleOf: 0.01 }, 1234567890.12, "FITS"],
    [{ multipleOf: 0.01 }, 1234567890.125, "MISFITS"],
    [{ multipleOf: 2 }, 2 ** 53 - 1, "UNSURE"],
    [{ maximum: 1 }, new Text("1e999"), "UNSURE"],
    [{ uniqueItems: true }, new Text("[1e998,1e999]"), "UNSURE"],
  ]);
});

test("where Ajv is wrong, the specification counts", () => {
  const closed = { unevaluatedProperties: false };
  const a = { properties: { a: { const: 1 } } };
  assertVerdicts([
    [{ not: { required: [""] } }, {}, "FITS"],
    [{ prefixItems: [{ type: "null" }], contains: true }, [], "MISFITS"],
    [{ prefixItems: [true, true], items: { type: "string" }, uniqueItems: true }, [1, 1], "MISFITS"],
    [{ items: { contains: { const: 1 } } }, [[1], []], "MISFITS"],
    [{ if: a, ...closed }, { a: 1 }, "FITS"],
    [{ if: a, then: { minProperties: 1 }, ...closed }, { a: 2 }, "MISFITS"],
    [{ ...a, dependentSchemas: { b: { properties: { b: true } } }, ...closed }, { a: 1 }, "FITS"],
  ]);
});

const flawsOf = (schemas) => ask("lint", schemas.map((schema) => ({ schema })));

test("lint names the place and the form that it must have, at any depth", () => {
  const nestings = [(s) => s, (s) => ({ $defs: { a: { items: [true, { oneOf: [{ not: s }] }] } } })];
  for (const nest of nestings) {
    flawsOf(MALFORMED.map(([schema]) => nest(schema))).forEach(([place, problem], i) => {
      assert.equal(place, JSON.stringify(Object.values(MALFORMED[i][0])[0]));
      assert.match(problem, MALFORMED[i][1]);
    });
  }
  assert.deepEqual(flawsOf([7, { properties: { a: null } }, { patternProperties: { "[": {} } }]), [
    ["7", "must be a schema: an object, true or false"],
    ["null", "must be a schema: an object, true or false"],
    ["{}", "has a name that is no regular expression"],
  ]);
});

test("lint finds no flaw in what is only foreign, or out of its reach", () => {
  const chain = (length) => (length ? { not: chain(length - 1) } : {});
  const schemas = [
    ...FOREIGN,
    true,
    { const: { type: 1 }, default: { type: 1 } },
    { pattern: "(?<=a+)\\p{Letter}(?<$é>b)" },
    { not: { $id: "inner.json", $defs: { a: true }, $ref: "#/$defs/a" } },
    { $ref: `#${"/not".repeat(70)}`, ...chain(70) },
    new Text('{"dependentRequired":{"a":1,"a":[]}}'),
  ];
  assert.deepEqual(flawsOf(schemas), schemas.map(() => null));
});
