// Damages a list of A2UI messages in one place, as a model or a hand-written agent might.

const SCALARS = [
  null,
  true,
  0,
  7,
  -1,
  1.5,
  '',
  'other',
  'two words',
  '/a~b',
  'a.b',
  '/a/0',
  'h1',
  'string',
];
const CONTAINERS = [
  [],
  ['other'],
  [7],
  [{}],
  {},
  { path: '/a' },
  { path: 7 },
  { '@path': '/a' },
  { '@other': 1 },
  { literalString: 'a' },
  { id: 'a', component: 'Text' },
  { componentId: 'root' },
  { event: { name: 'go' } },
  { call: 'required', args: { value: 1 } },
  { call: 'formatString', args: { value: 'a' } },
  { '@call': 'formatString', args: { value: 'a' } },
  { '@call': 'not', args: {} },
  { '@call': '@index' },
];
const NAMES = [
  ...['madeUp', 'weight', 'variant', 'value', 'child', 'path', 'args', 'returnType', 'min'],
  ...['theme', 'dataModel', 'sendDataModel', '@child', '@path', 'message', 'userMessage'],
  ...['checks', 'accessibility', 'metadata', 'catalogId'].flatMap((name) => [name, `@${name}`]),
];

/** Each place in a value, as its holder and key. */
function placesIn(holder, path = [], places = []) {
  for (const key of Object.keys(holder)) {
    const place = { holder, key, path: [...path, key] };
    places.push(place);
    if (typeof holder[key] === 'object' && holder[key] !== null) {
      placesIn(holder[key], place.path, places);
    }
  }
  return places;
}

function misspelt(random, text) {
  const at = random.index(text);
  return random.pick([
    text.slice(0, at) + text.slice(at + 1),
    text.toLowerCase(),
    text.charAt(0).toUpperCase() + text.slice(1),
    `${text}s`,
    `@${text}`,
  ]);
}

const anyValue = (random) =>
  structuredClone(random.pick(random.chance(0.5) ? SCALARS : CONTAINERS));
const isObject = (value) => typeof value === 'object' && value !== null && !Array.isArray(value);

/** Each returns false if it does not suit the place. */
const DAMAGES = {
  replace: (random, { holder, key }) => void (holder[key] = anyValue(random)),
  remove: (random, { holder, key }) =>
    void (Array.isArray(holder) ? holder.splice(key, 1) : delete holder[key]),
  add: (random, { holder, key }) =>
    isObject(holder[key]) && void (holder[key][random.pick(NAMES)] = anyValue(random)),
  rename(random, { holder, key }) {
    if (Array.isArray(holder)) return false;
    const value = holder[key];
    delete holder[key];
    holder[misspelt(random, key)] = value;
  },
  misspell: (random, { holder, key }) =>
    typeof holder[key] === 'string' && void (holder[key] = misspelt(random, holder[key])),
  wrap: (random, { holder, key }) => void (holder[key] = [holder[key]]),
  repeat: (random, { holder, key }) =>
    Array.isArray(holder) && void holder.push(structuredClone(holder[key])),
  borrow(random, { holder, key }, places) {
    const other = random.pick(places);
    holder[key] = structuredClone(other.holder[other.key]);
  },
};

export const DAMAGE_KINDS = Object.keys(DAMAGES);

/** Changes `messages`, and says how and where. */
export function damage(random, messages) {
  const places = placesIn(messages);
  // Most places are ids and types, so those in calls and actions get a share of their own.
  const nested = places.filter(({ path }) => path[2] === 'components' && path.length > 5);
  for (;;) {
    const place = random.pick(nested.length && random.chance(0.4) ? nested : places);
    const kind = random.pick(DAMAGE_KINDS);
    if (DAMAGES[kind](random, place, places) !== false) return { kind, path: place.path };
  }
}
