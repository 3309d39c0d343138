// Values from a world so small that they often meet what a schema asks for.
export const KEYS = ["a", "b", "c", "name", "", "x/y~", 'q"\n', "é", "😀"];
export const MANY_KEYS = Array.from({ length: 24 }, (_, i) => `k${i}`);
export const NUMBERS = [0, 1, 2, 3, -1, 6, 10, 0.5, 1.5, -2.5, 0.07, 0.3, 1e-7, 123456];
export const STRINGS = [
  ...KEYS,
  ...["ab", "abc", "aab", "A1", "12", "555-0199", "a b", "a\u00a0b", "a\n", "\r\n", "\0", "a\\b"],
  ...["😀😀", "a😀", "Ωμέγα", "漢字", "\u2028", "#ff00aa", "123e4567-e89b-12d3-a456-426614174000"],
];

export const isObject = (value) => typeof value === "object" && value !== null && !Array.isArray(value);

export const someOf = (random, items, low, high) => [
  ...new Set(random.several(low, high, () => random.pick(items))),
];

export const objectOf = (keys, make) => Object.fromEntries(keys.map((key) => [key, make(key)]));

export const someKeys = (random, low, high) => [
  ...someOf(random, KEYS.slice(0, random.pick([3, 3, KEYS.length])), low, high),
  ...(random.chance(0.04) ? MANY_KEYS.slice(random.between(0, 9)) : []),
];

export function anyValue(random, depth) {
  const kind = random.between(0, depth > 0 ? 6 : 4);
  if (kind < 5) return random.pick([[null, true, false], NUMBERS, NUMBERS, STRINGS, STRINGS][kind]);
  const below = () => anyValue(random, depth - 1);
  return kind === 5 ? random.several(0, 3, below) : objectOf(someKeys(random, 0, 3), below);
}

export const targetOf = (root, reference) =>
  reference
    .split("/")
    .slice(1)
    .reduce((at, step) => at[decodeURIComponent(step).replace(/~1/g, "/").replace(/~0/g, "~")], root);

/** The schema, and some of those that it applies to the same value. */
function someParts(random, root, schema) {
  if (!isObject(schema)) return [];
  const inner = [
    ...[schema.not, schema.if, schema.then, schema.else, schema.$ref && targetOf(root, schema.$ref)],
    ...[schema.allOf, schema.anyOf, schema.oneOf, Object.values(schema.dependentSchemas ?? {})].flat(),
  ];
  return [schema, ...inner.flatMap((part) => (part && random.chance(0.8) ? someParts(random, root, part) : []))];
}

function arrayNear(random, parts, below) {
  if (random.chance(0.08)) return random.several(17, 20, () => random.between(0, 200));
  return random.several(0, 4, (i) => {
    const { prefixItems, items, contains } = random.pick(parts);
    return below(contains && random.chance(0.6) ? contains : (prefixItems?.[i] ?? items));
  });
}

function objectNear(random, parts, below) {
  const named = parts.flatMap((part) => [...Object.keys(part.properties ?? {}), ...(part.required ?? [])]);
  const share = random.pick([0.5, 1]);
  return objectOf([...named.filter(() => random.chance(share)), ...someKeys(random, 0, 2)], (key) => {
    const part = parts.find(({ properties }) => properties?.[key]) ?? random.pick(parts);
    const others = part.additionalProperties ?? part.unevaluatedProperties;
    return below(part.properties?.[key] ?? others ?? Object.values(part.patternProperties ?? {})[0]);
  });
}

/** A value of a kind that the schema has something to say about. */
export function valueNear(random, root, schema = root, depth = 4) {
  const parts = someParts(random, root, schema);
  const hints = parts.flatMap((part) => Object.entries(part));
  if (hints.length === 0 || depth === 0 || random.chance(0.1)) return anyValue(random, 1);
  const below = (inner) => valueNear(random, root, inner ?? true, depth - 1);
  for (let tries = 0; tries < 4; tries++) {
    const [keyword, operand] = random.pick(hints);
    const hint = keyword === "type" ? random.pick([operand].flat()) : keyword;
    if (hint === "const") return operand;
    if (hint === "enum") return random.pick(operand);
    if (hint === "format" && random.chance(0.5)) return STRINGS.at(-1);
    if (/propert|required|dependent|object/i.test(hint)) return objectNear(random, parts, below);
    if (/items|contains|array/i.test(hint)) return arrayNear(random, parts, below);
    if (/length|pattern|format|string/i.test(hint)) return random.pick(STRINGS);
    if (/imum|multiple|number|integer/i.test(hint)) return random.pick(NUMBERS);
  }
  return anyValue(random, 2);
}
