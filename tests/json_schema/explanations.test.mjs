// The words for a misfit, and the branch that they speak of.
import assert from "node:assert/strict";
import { test } from "node:test";

import { check, describe } from "./checker.mjs";
import { objectOf } from "./values.mjs";

const SECRET = "s3cret";
const string = { type: "string" };
const times = (count, make) => Array.from({ length: count }, (_, i) => make(i));
const closed = (properties, more) => ({ properties, additionalProperties: false, ...more });

/** Each example is [schema, value, ...explanations]. */
function assertWords(examples) {
  const results = check(examples.map(([schema, value]) => ({ schema, value })));
  const said = results.map(({ misfits }) => misfits.map(({ text }) => text).filter(Boolean));
  assert.deepEqual(said, examples.map((example) => example.slice(2)));
  assert.doesNotMatch(said.join(), /s3cret|4711/);
}

test("a bound is quoted from the schema", () => {
  assertWords([
    [{ minimum: 5000 }, 4711, "is too small; send at least 5000"],
    [{ maximum: 1.5 }, 4711, "is too large; send at most 1.5"],
    [{ exclusiveMinimum: 5000 }, 4711, "is too small; send more than 5000"],
    [{ exclusiveMaximum: 0 }, 4711, "is too large; send less than 0"],
    [{ multipleOf: 2 }, 4711, "is between two steps; send a multiple of 2"],
    [{ minLength: 9 }, SECRET, "is too short; send at least 9 characters"],
    [{ maxLength: 2 }, SECRET, "is too long; send at most 2 characters"],
    [{ pattern: "^a+$" }, SECRET, "has the wrong form; it must match '^a+$'"],
    [{ minItems: 2 }, [SECRET], "has too few items; send at least 2"],
    [{ maxItems: 0 }, [SECRET], "has too many items; send at most 0"],
    [{ minProperties: 2 }, { a: SECRET }, "has too few members; send at least 2"],
    [{ maxProperties: 0 }, { a: SECRET }, "has too many members; send at most 0"],
    [{ contains: true, maxContains: 1 }, [SECRET, 4711], "has too many items that fit 'contains'; send at most 1"],
  ]);
});

test("a wrong value is told what would be right", () => {
  const none = "is none of the values that are allowed";
  const letters = [..."abcdefghijkl"];
  assertWords([
    [{ type: ["null", "string"] }, 4711, "is a number; send null or a string"],
    [{ type: "integer" }, 4711.5, "is a fraction; send a whole number"],
    [{ type: "object", required: ["path"] }, SECRET, "is a string; send an object with 'path'"],
    [{ items: false }, [SECRET], "is not allowed; leave it out"],
    [{ const: [1] }, SECRET, `${none}; send an array that the schema gives`],
    [{ enum: ["a", 1, null] }, SECRET, `${none}; send 'a', 1 or null`],
    [{ enum: ["open", "secret"] }, SECRET, `${none} (the nearest is 'secret'); send 'open' or 'secret'`],
    [
      { enum: [...letters, "m", "n"] }, 4711,
      `${none}; send '${letters.join("', '")}' or another that the schema lists`,
    ],
    [{ format: "date" }, SECRET, "has the wrong form; send a date (YYYY-MM-DD)"],
    [{ uniqueItems: true }, [SECRET, SECRET], "has an item twice; send each once"],
    [{ contains: string }, [4711], "has too few of the items that it needs; send a string among them"],
    [{ not: string }, SECRET, "has a value or form that the schema excludes with 'not'; send another"],
    [{ oneOf: [string, true] }, SECRET, "fits several forms of a 'oneOf'; it must fit exactly one"],
    [{ anyOf: [string, { type: "array" }] }, 4711, "is a number; send a string or an array"],
    [{ anyOf: [{ const: "a" }, { const: "b" }, { type: "null" }] }, SECRET, `${none}; send 'a' or 'b'`],
  ]);
});

test("a missing or stray member is named, once for one cause", () => {
  const label = { label: string };
  const required = ["label"];
  assertWords([
    [{ required }, { a: SECRET }, "has no 'label', which is required; add it"],
    [{ dependentRequired: { a: required } }, { a: SECRET }, "has no 'label', which is required; add it"],
    [closed(label), { lable: SECRET }, "may not have 'lable'; the nearest name is 'label'"],
    [closed(label), { other: SECRET }, "may not have 'other'; leave it out, or use 'label'"],
    [closed(label), { "Is it s3cret?": 1, label: "" }, "may not have (a text of 13 bytes); leave it out"],
    [{ propertyNames: { maxLength: 1 } }, { ab: SECRET }, "may not have 'ab'; leave it out"],
    [
      { allOf: [{ properties: label }], unevaluatedProperties: false }, { Label: SECRET },
      "may not have 'Label'; the nearest name is 'label'",
    ],
    [
      closed(label, { required }), { lable: SECRET },
      "has no 'label', which is required; write that in place of 'lable'",
    ],
    [
      closed(label, { allOf: [{ required }] }), { lable: SECRET },
      "may not have 'lable'; the nearest name is 'label'",
    ],
    [
      closed(label, { allOf: [{ required, novel: 1 }] }), { lable: SECRET },
      "may not have 'lable'; the nearest name is 'label'",
    ],
  ]);
});

test("a check reports 16 misfits at most, and explains them", () => {
  const required = times(20, (i) => `field-${String.fromCharCode(97 + i).repeat(3)}`);
  const schema = closed(objectOf(required, () => true), { allOf: [{ required }] });
  const [{ misfits }] = check([{ schema, value: objectOf(required.map((name) => `${name}s`), () => 1) }]);
  assert.equal(misfits.filter(({ text }) => text).length, 16);
});

// The driver requires valid UTF-8.
test("a long explanation is cut between characters", () => {
  const tasks = times(4, (pad) => ({
    schema: { enum: ["a".repeat(pad), ...times(12, (i) => `${i}${"😀".repeat(19)}`)] },
    value: 1,
  }));
  check(tasks).forEach(({ misfits }, i) => assert.ok(Buffer.byteLength(misfits[0].text) > 630, describe(tasks[i])));
});

const component = (name, properties) =>
  closed(
    { component: { const: name }, ...properties },
    { type: "object", required: ["component", ...Object.keys(properties)] },
  );
const binding = closed({ path: string }, { type: "object", required: ["path"] });
const dynamic = { oneOf: [{ type: "string", maxLength: 3 }, { $ref: "#/$defs/binding" }, { type: "integer" }] };
const catalog = {
  $defs: { binding, dynamic, slider: { allOf: [component("Slider", { value: { type: "number" } })] } },
  oneOf: [component("Text", { text: { $ref: "#/$defs/dynamic" } }), component("Field", { value: string }), { $ref: "#/$defs/slider" }],
};

test("the branch that was meant is the one explained", () => {
  const text = (value) => ({ component: "Text", text: value });
  assertWords([
    [catalog, { component: "Slider", value: SECRET }, "is a string; send a number"],
    [catalog, { component: "Field", value: 4711 }, "is a number; send a string"],
    [
      catalog, { component: "Text", value: SECRET }, "has no 'text', which is required; add it",
      "may not have 'value'; leave it out, or use 'text'",
    ],
    [catalog, text(SECRET), "is too long; send at most 3 characters"],
    [catalog, text(4711.5), "is a fraction; send a whole number"],
    [catalog, text({ pth: SECRET }), "has no 'path', which is required; write that in place of 'pth'"],
    [catalog, text([SECRET]), "is an array; send a string, an object with 'path' or a whole number"],
    [
      { oneOf: [component("A", {}), component("B", {})] }, { other: SECRET },
      "is an object with 'other'; send an object with 'component': 'A' or an object with 'component': 'B'",
    ],
  ]);
});

test("a misfit points at its value, and says whether it lies in a choice", () => {
  const value = { component: "Slider", value: SECRET };
  const [inside, outside] = check([{ schema: catalog, value }, { schema: string, value }]).map(({ misfits }) => misfits[0]);
  assert.deepEqual([inside.keyword, inside.offset, inside.isInChoice], ["type", JSON.stringify(value).indexOf(`"${SECRET}`), true]);
  assert.deepEqual([outside.offset, outside.isInChoice], [0, false]);
});
