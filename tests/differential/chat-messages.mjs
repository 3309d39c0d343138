// Whole messages for generated chats: in a request, a snapshot or an echo.
import { jsonObject, text, textOrParts } from './values.mjs';

/** Strings that stand for numbers which JSON.stringify cannot write. */
export const HUGE_NUMBERS = { HUGE_REAL: '1e999', HUGE_INTEGER: '123456789012345678901234567890' };

export const ACTIVITY_TYPES = ['plan', 'search'];

export function oddText(chat) {
  const { random } = chat;
  return random.chance(0.05)
    ? chat.using('lone surrogate', random.pick(['\ud83d', '\udc4b']))
    : text(random);
}

export function metadata(chat) {
  const { random } = chat;
  return random.chance(0.05)
    ? chat.using('huge number', { a: random.pick(Object.keys(HUGE_NUMBERS)) })
    : jsonObject(random, 1);
}

const extras = (chat, fields) =>
  Object.fromEntries(
    Object.entries(fields)
      .filter(() => chat.random.chance(0.15))
      .map(([name, make]) => [name, make()]),
  );

function call(chat) {
  return {
    id: chat.callId(),
    type: 'function',
    function: { name: 'lookup', arguments: chat.random.pick(['', '{}', '{"a":1}']) },
    ...extras(chat, { encryptedValue: () => 'sealed', metadata: () => metadata(chat) }),
  };
}

const BODIES = {
  user: (chat) => ({ content: textOrParts(chat.random), ...extras(chat, { name: () => 'Ann' }) }),
  system: (chat) => ({ content: oddText(chat) }),
  developer: (chat) => ({ content: oddText(chat) }),
  reasoning: (chat) => ({ content: oddText(chat), ...extras(chat, { encryptedValue: () => 'x' }) }),
  assistant: (chat) => ({
    ...(chat.random.chance(0.7) && { content: oddText(chat) }),
    ...(chat.random.chance(0.6) && { toolCalls: chat.random.several(0, 2, () => call(chat)) }),
  }),
  tool: (chat) => ({
    toolCallId: chat.knownCallId(),
    content: textOrParts(chat.random),
    ...extras(chat, { error: () => 'failed' }),
  }),
  activity: (chat) => ({
    activityType: chat.random.pick(ACTIVITY_TYPES),
    content: jsonObject(chat.random),
  }),
};
const ROLES = [...Object.keys(BODIES), 'user', 'assistant', 'assistant', 'tool', 'tool'];

export function message(chat, role = chat.random.pick(ROLES), id = chat.messageId()) {
  return { id, role, ...BODIES[role](chat), ...extras(chat, { metadata: () => metadata(chat) }) };
}

function binaryParts(random) {
  const mimeType = random.pick(['image/png', 'audio/ogg', 'video/mp4', 'text/csv']);
  const binary = {
    type: 'binary',
    mimeType,
    ...random.some({ data: random.pick(['AAAA', '']), url: 'u', filename: 'a', id: 'b' }, 0.6),
  };
  const twin = {
    type: 'image',
    source: { type: 'data', value: 'AAAA', mimeType },
    ...random.some({ metadata: { filename: random.pick(['a', 'other']) } }),
  };
  return random.chance(0.5) ? [binary] : [binary, twin];
}

/** Parts that the client drops, cuts down or turns into others. */
export function strangeParts(chat) {
  const { random } = chat;
  const source = { type: 'url', value: 'u' };
  return random.pick([
    () => chat.using('binary part', binaryParts(random)),
    () => chat.using('unknown part', [{ type: 'hologram' }, { type: 'text', text: 'a', x: 1 }]),
    () => [{ type: 'image', source: { type: 'drive', value: 'u' } }],
    () => [{ type: 'video', source: { ...source, extra: 1 }, extra: 2 }],
    () => chat.using('null in a part', [{ type: 'audio', source, metadata: null }]),
  ])();
}

function estrange(chat, original) {
  const copy = { ...structuredClone(original), extra: 1 };
  if (Array.isArray(copy.toolCalls)) {
    copy.toolCalls.forEach((one) => (one.index = one.function.extra = 0));
  } else if (copy.role === 'user' || copy.role === 'tool') {
    copy.content = strangeParts(chat);
  }
  return chat.using('unknown member', copy);
}

/** Each changes a list at `at`, as agents get their snapshots wrong. */
const EDITS = {
  rename: (chat, list, at) => (list[at] = { ...list[at], id: chat.newId('m') }),
  drop: (_chat, list, at) => list.splice(at, 1),
  reorder: ({ random }, list, at) => list.splice(random.index(list), 0, ...list.splice(at, 1)),
  duplicate: ({ random }, list, at) => list.splice(random.index(list), 0, list[at]),
  rewrite: (chat, list, at) => (list[at] = message(chat, list[at].role, list[at].id)),
  addition: (chat, list, at) => list.splice(at, 0, message(chat)),
  'strange message': (chat, list, at) => (list[at] = estrange(chat, list[at])),
  'stray result'(chat, list, at) {
    const holder = { ...message(chat, 'assistant'), toolCalls: [call(chat)] };
    const result = { ...message(chat, 'tool'), toolCallId: holder.toolCalls[0].id };
    list.splice(at, 0, holder, ...chat.random.several(0, 2, () => message(chat)));
    list.push(message(chat, 'assistant'), result);
  },
  'early result'(chat, list, at) {
    const holder = { ...message(chat, 'assistant'), toolCalls: [call(chat)] };
    list.splice(at, 0, { ...message(chat, 'tool'), toolCallId: holder.toolCalls[0].id });
    list.push(holder);
  },
};
export const EDIT_NAMES = Object.keys(EDITS);

/** What the agent believes the chat to be, with some edits. It goes on believing that. */
export function restate(chat) {
  const { random } = chat;
  const omitted = Object.keys(random.some({ reasoning: true, activity: true }, 0.5));
  const list = chat.messages.filter(({ role }) => !omitted.includes(role));
  for (let edits = random.between(0, 3); edits > 0 && list.length > 0; edits--) {
    const name = random.pick(EDIT_NAMES);
    chat.using(name, EDITS[name](chat, list, random.index(list)));
  }
  chat.messages = list;
  return random.chance(0.05) ? chat.using('unknown role', [{ role: 'critic' }, ...list]) : list;
}
