// Random schemas, of every keyword that the checker claims.
import { KEYS, MANY_KEYS, NUMBERS, STRINGS, anyValue, objectOf, someKeys, someOf } from "./values.mjs";

const TYPES = ["null", "boolean", "integer", "number", "string", "array", "object"];
const PATTERNS = String.raw`^a b$ ^[a-c]+$ ^.$ ^..$ ^\w*$ \W \s ^\S+$ ^\d{3}-\d{4}$ ^#[0-9a-f]{6}$ ^k\d
  ^(a|b)c?$ ^(?!a) (?<=a)b (?<!a)b (.)\1 ^(?<x>.)\k<x> \bb \Bb ^\p{L}+$ \p{Lu} \P{L} \p{Script=Greek}
  \u{1F600} \ud83d\ude00$ ^[😀-🙏]{2}$ [^\x00-\x7f] ^[^]?$ \n$ \0 \cJ \\ \/ ^a+?b ^$ [\s\d]`.split(/\s+/);
const DEFINITIONS = [
  ["$defs", "plain", "#/$defs/plain"],
  ["definitions", "a/b~c", "#/definitions/a~1b~0c"],
  ["$defs", "é %", "#/$defs/%C3%A9%20%25"],
];

/** `place` has the depth that is left, and the references that cannot loop from there. */
function keywordMakers(random, place) {
  const beside = () => schemaAt(random, { ...place, depth: place.depth - 1 });
  const below = () => schemaAt(random, { ...place, depth: place.depth - 1, references: place.all });
  const rest = () => (random.chance(0.5) ? false : below());
  const number = () => random.pick(NUMBERS);
  const count = () => random.between(0, 3);
  // In many places, Ajv takes a missing member with the empty name to be present.
  const names = () => someKeys(random, 0, 2).filter((name) => name !== "");
  const properties = () => objectOf(someKeys(random, 1, 3), (key) => MANY_KEYS.includes(key) || below());
  const branches = () => random.several(1, 3, beside);
  const maybe = (keyword, make) => (random.chance(0.6) ? { [keyword]: make() } : {});
  const each = (make, ...keywords) => keywords.map((keyword) => () => ({ [keyword]: make() }));
  const options = () => [
    ...random.several(1, 3, () => anyValue(random, 2)),
    ...(random.chance(0.3) ? someOf(random, [...STRINGS, ...NUMBERS, ...MANY_KEYS], 20, 30) : []),
  ];
  const general = [
    ...each(() => (random.chance(0.6) ? random.pick(TYPES) : someOf(random, TYPES, 1, 4)), "type"),
    ...each(() => anyValue(random, 2), "const"),
    ...each(options, "enum"),
    ...each(() => random.pick(KEYS), "description"),
  ];
  const numbers = [
    ...each(number, "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"),
    ...each(() => random.pick([1, 2, 3, 0.5, 0.1, 0.01]), "multipleOf"),
  ];
  const strings = [
    ...each(count, "minLength", "maxLength"),
    ...each(() => random.pick(PATTERNS), "pattern", "pattern"),
    // The other formats are looser than any that Ajv could be given, and have examples.
    ...each(() => "uuid", "format"),
  ];
  const arrays = [
    ...each(count, "minItems", "maxItems"),
    ...each(() => random.chance(0.9), "uniqueItems"),
    ...each(rest, "items"),
    () => ({ prefixItems: random.several(1, 3, below), ...maybe("items", rest) }),
    () => ({ contains: below(), ...maybe("minContains", count), ...maybe("maxContains", count) }),
  ];
  const objects = [
    ...each(() => random.pick([0, 1, 2, 3, 18]), "minProperties", "maxProperties"),
    ...each(names, "required"),
    ...each(() => objectOf(someOf(random, KEYS.slice(0, 4), 1, 2), names), "dependentRequired"),
    ...each(() => objectOf(someOf(random, KEYS.slice(0, 4), 1, 2), beside), "dependentSchemas"),
    ...each(properties, "properties", "properties", "properties"),
    ...each(() => objectOf(someOf(random, PATTERNS, 1, 2), below), "patternProperties"),
    ...each(rest, "additionalProperties", "unevaluatedProperties"),
    ...each(() => schemaAt(random, { ...place, depth: 0, theme: "strings" }), "propertyNames"),
  ];
  const applicators = [
    ...each(branches, "allOf", "anyOf", "oneOf"),
    ...each(beside, "not"),
    () => ({ if: beside(), ...maybe("then", beside), ...maybe("else", beside) }),
    ...(place.references.length > 0 ? each(() => random.pick(place.references), "$ref", "$ref") : []),
  ];
  return { general, numbers, strings, arrays, objects, applicators };
}

const THEMES = ["numbers", "strings", "arrays", "objects", "objects"];

function schemaAt(random, place) {
  if (place.depth < 0) return random.pick([true, false, {}, { type: random.pick(TYPES) }, { minimum: 1 }]);
  const theme = place.theme && random.chance(0.8) ? place.theme : random.pick(THEMES);
  const makers = keywordMakers(random, { ...place, theme });
  const group = () => random.pick([theme, theme, theme, "general", "applicators", "applicators"]);
  return Object.assign({}, ...random.several(1, 3, () => random.pick(makers[group()])()));
}

export function randomSchema(random) {
  const definitions = random.chance(0.35) ? DEFINITIONS.slice(random.between(0, 2)) : [];
  const references = definitions.map(([, , reference]) => reference);
  const place = { all: ["#", ...references], theme: random.pick(THEMES) };
  const body = schemaAt(random, { ...place, depth: random.between(0, 2), references });
  const root = random.chance(0.15) ? { not: body } : body;
  if (place.theme === "objects" && random.chance(0.4)) root.unevaluatedProperties = false;
  definitions.forEach(([keyword, name], i) => {
    const schema = schemaAt(random, { ...place, depth: 0, references: references.slice(0, i) });
    root[keyword] = { ...root[keyword], [name]: schema };
  });
  return root;
}

const HOLD_ONE = /^(items|contains|(additional|unevaluated)Properties|propertyNames|not|if|then|else)$/;
const HOLD_LIST = /^(prefixItems|allOf|anyOf|oneOf)$/;
const HOLD_MAP = /^(properties|patternProperties|dependentSchemas|\$defs|definitions)$/;

/** A copy in which each schema that is an object has gone through `change`, the innermost first. */
export function mapSchemas(schema, change) {
  if (typeof schema === "boolean") return schema;
  const map = (inner) => mapSchemas(inner, change);
  return change(
    objectOf(Object.keys(schema), (keyword) => {
      const operand = schema[keyword];
      if (HOLD_MAP.test(keyword)) return objectOf(Object.keys(operand), (name) => map(operand[name]));
      return HOLD_LIST.test(keyword) ? operand.map(map) : HOLD_ONE.test(keyword) ? map(operand) : operand;
    }),
  );
}
