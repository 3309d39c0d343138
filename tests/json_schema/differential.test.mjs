// The checker against Ajv, on generated schemas and values.
import assert from "node:assert/strict";
import { test } from "node:test";

import { Random } from "../differential/random.mjs";
import { compile } from "./ajv.mjs";
import { ask, check, describe, rounds, seed } from "./checker.mjs";
import { mapSchemas, randomSchema } from "./schemas.mjs";
import { spell } from "./spelling.mjs";
import { valueNear } from "./values.mjs";

// Ajv takes far longer to compile a schema than to apply it.
const VALUES_PER_SCHEMA = 20;
const random = new Random(`schemas/${seed}`);

const pairs = Array.from({ length: (20000 * rounds) / VALUES_PER_SCHEMA }).flatMap(() => {
  const root = randomSchema(random);
  const fits = compile(root);
  const keywords = new Set();
  mapSchemas(root, (schema) => Object.keys(schema).forEach((keyword) => keywords.add(keyword)));
  const schema = spell(random, root);
  return Array.from({ length: VALUES_PER_SCHEMA }, () => {
    const value = valueNear(random, root);
    return { root, keywords, schema, value: spell(random, value), expected: fits(value) ? "FITS" : "MISFITS" };
  });
});

test("the checker agrees with Ajv, and is never unsure", (t) => {
  const wrong = check(pairs).flatMap(({ verdict }, i) =>
    verdict === pairs[i].expected ? [] : [`${verdict} for ${describe(pairs[i])}`],
  );
  assert.deepEqual(wrong.sort((a, b) => a.length - b.length).slice(0, 5), []);
  const fitting = pairs.filter(({ expected }) => expected === "FITS").length;
  t.diagnostic(`${fitting} of ${pairs.length} fit`);
  assert.ok(fitting > pairs.length / 3 && fitting < (pairs.length * 2) / 3);
});

const without = (root, keyword) => mapSchemas(root, ({ [keyword]: _, ...rest }) => rest);

/** Whether some pair has this verdict, and would have another if the keyword were not there. */
function isCause(keyword, verdict) {
  // Most keywords can make a value fit only under `not`, so the opposite pairs serve too.
  const users = pairs
    .filter(({ keywords, expected }) => keywords.has(keyword) && (expected === verdict || !keywords.has("$ref")))
    .map(({ root, value, expected }) => ({ schema: expected === verdict ? root : { not: root }, value }));
  for (let start = 0, size = 60; start < users.length; start += size, size *= 2) {
    const batch = users.slice(start, start + size);
    const results = ask("check", batch.map(({ schema, value }) => ({ schema: without(schema, keyword), value })));
    const caused = batch.find((_, i) => results[i].verdict !== verdict);
    if (caused) return check([caused])[0].verdict === verdict;
  }
  return false;
}

test("each keyword is used, and is the cause of each verdict", () => {
  const [keywords] = ask("keywords", [{}]);
  assert.deepEqual(keywords.filter((keyword) => !pairs.some((pair) => pair.keywords.has(keyword))), []);
  // Fewer pairs would leave some of the rarer causes out.
  for (const verdict of rounds >= 1 ? ["FITS", "MISFITS"] : []) {
    assert.deepEqual(keywords.filter((keyword) => !isCause(keyword, verdict)), [], `never cause ${verdict}`);
  }
});

test("a closed check is one with unevaluatedProperties false", () => {
  const some = pairs.filter(({ value }, i) => value.text.startsWith("{") && i % 3 === 0);
  // What refers to the root must not be closed as well.
  const plain = some.filter(({ root }) => !JSON.stringify(root).includes('"#"'));
  const verdicts = (change) => check(plain.map(change)).map(({ verdict }) => verdict);
  assert.deepEqual(
    verdicts((pair) => ({ ...pair, closed: true })),
    verdicts(({ root, value }) => ({ schema: { unevaluatedProperties: false, ...root }, value })),
  );
});
