// Ajv as a judge. Where Ajv 8.20 departs from the specification, it is given a schema that means the
// same and avoids the fault. The checker always gets the original.
import Ajv from "ajv/dist/2020.js";

import { mapSchemas } from "./schemas.mjs";

const ajv = new Ajv({
  strict: false,
  multipleOfPrecision: 9,
  formats: { uuid: /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/ },
  // These only save time.
  meta: false,
  validateSchema: false,
  messages: false,
  code: { optimize: false },
});

const including = (schema, part) => ({ ...schema, allOf: [...(schema.allOf ?? []), part] });

// On an array shorter than prefixItems, Ajv skips `contains` and `uniqueItems`. It also assumes that
// the items of the prefix have the type under `items`, and overlooks repeats of any other.
const withTupleApart = ({ prefixItems, items, ...rest }) => including(rest, { prefixItems, items });

// In a loop, an empty array gets the result of `contains` for the array before it.
const withLeastItems = (schema) => including(schema, { minItems: Math.min(schema.minContains ?? 1, 1) });

// Ajv counts the members that a failed `if` evaluated, and none if there is no `then` or `else`.
const withConditionInThen = (schema) => ({
  ...schema,
  if: { not: { not: schema.if } },
  then: { allOf: [schema.if, schema.then ?? true] },
});

// Ajv starts its list of evaluated members inside the first branch that adds to it. So a branch that
// fails can lose the list, add to it or cause a TypeError. A $ref comes first, and starts it sooner.
const LIST_STARTER = { patternProperties: { "(?!)": true } };
const withListStarted = ({ $ref, ...rest }) => ({
  ...($ref ? including(rest, { $ref }) : rest),
  $ref: "#/$defs/listStarter",
});

export function compile(root) {
  const text = JSON.stringify(root);
  const repaired = mapSchemas(root, (original) => {
    let schema = original;
    const has = (...keywords) => keywords.some((keyword) => keyword in original);
    if (has("prefixItems")) schema = withTupleApart(schema);
    if (has("contains")) schema = withLeastItems(schema);
    if (has("if") && text.includes("unevaluated")) schema = withConditionInThen(schema);
    const branches = has("if", "anyOf", "oneOf", "dependentSchemas", "$ref");
    return branches && /unevaluated|patternProp/.test(text) ? withListStarted(schema) : schema;
  });
  return ajv.compile({ ...repaired, $defs: { ...repaired.$defs, listStarter: LIST_STARTER } });
}
