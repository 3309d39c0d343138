// Conversations in which ids collide and snapshots go wrong, in ways that the client mostly accepts.
// A task is a list of events; tasks are shuffled together, so that each can strike in another.
import {
  ACTIVITY_TYPES,
  message,
  metadata,
  oddText,
  restate,
  strangeParts,
} from './chat-messages.mjs';
import { cut, jsonObject, jsonValue, patch, textOrParts } from './values.mjs';

class Chat {
  messages = [];
  callIds = [];
  /** The features that went into it, for the test to count. */
  features = new Set();
  #idsUsed = 0;

  constructor(random) {
    this.random = random;
    this.reuse = random.pick([0, 0.1, 0.4]);
    this.state = jsonObject(random);
  }

  using(feature, value) {
    this.features.add(feature);
    return value;
  }

  newId(kind) {
    const id = `${kind}${++this.#idsUsed}`;
    return this.random.chance(0.01) ? this.using('long id', `${'é'.repeat(70)}\n${id}`) : id;
  }

  knownId(role) {
    const known = this.messages.filter((one) => !role || one.role === role);
    return this.random.pick(known)?.id ?? this.newId('m');
  }

  messageId() {
    return this.messages.length > 0 && this.random.chance(this.reuse)
      ? this.using('reused message id', this.knownId())
      : this.newId('m');
  }

  callId() {
    if (this.callIds.length > 0 && this.random.chance(this.reuse)) {
      return this.using('reused call id', this.knownCallId());
    }
    this.callIds.push(this.newId('c'));
    return this.callIds.at(-1);
  }

  knownCallId() {
    return this.random.pick(this.callIds.slice(-3)) ?? this.newId('c');
  }
}

function pieces(chat) {
  const whole = oddText(chat) + oddText(chat);
  const deltas = cut(chat.random, whole);
  if (whole.isWellFormed() && !deltas.every((delta) => delta.isWellFormed())) {
    chat.using('split surrogate pair');
  }
  return deltas;
}

/** `types` are the start, content, end and chunk of one kind of item. */
function item(chat, types, key, opening, deltas) {
  const { random } = chat;
  const [start, content, end, chunk] = types;
  if (random.chance(0.3)) {
    const bodies = [...(random.chance(0.3) ? [{}] : []), ...deltas.map((delta) => ({ delta }))];
    const chunks = bodies.map((body, at) => ({
      type: chunk,
      ...(at === 0 ? { ...key, ...opening } : random.some(key)),
      ...(random.chance(0.9) && body),
    }));
    return chat.using('chunks', [chunks]);
  }
  return [
    { type: start, ...key, ...opening },
    ...deltas.map((delta) => ({ type: content, ...key, delta })),
    { type: end, ...key },
  ];
}

const typesOf = (prefix, content) =>
  ['START', content, 'END', 'CHUNK'].map((suffix) => `${prefix}_${suffix}`);

function streamText(chat, prefix, opening) {
  const messageId = chat.messageId();
  const deltas = pieces(chat);
  chat.messages.push({ id: messageId, role: opening.role ?? 'assistant', content: deltas.join('') });
  return item(chat, typesOf(prefix, 'CONTENT'), { messageId }, opening, deltas);
}

function result(chat, toolCallId = chat.knownCallId()) {
  const { random } = chat;
  const again = random.pick(chat.messages.filter((one) => one.toolCallId === toolCallId));
  const id = again && random.chance(0.5) ? chat.using('result again', again.id) : chat.messageId();
  const content = textOrParts(random);
  chat.messages.push({ id, role: 'tool', toolCallId, content });
  return {
    type: 'TOOL_CALL_RESULT',
    messageId: id,
    toolCallId,
    content: random.chance(0.05) ? strangeParts(chat) : content,
    ...random.some({ role: random.pick(['tool', null]) }, 0.2),
  };
}

const POINTERS = ['', '/a', '/b', '/list', '/a/0', '/a/1', '/a/-', '/a/01', '/a/7', '/a/b', '/0'];

/** Operations that may or may not apply, after some that do. */
function doubtfulPatch(chat, document) {
  const { random } = chat;
  const doubtful = () => ({
    op: random.pick(['add', 'remove', 'replace', 'test', 'move', 'copy', 'merge']),
    path: random.pick([...POINTERS, '/__proto__']),
    from: random.pick(POINTERS),
    value: jsonValue(random, 1),
  });
  // With the others, the client can make a value undefined or circular, which JSON cannot say.
  const isDefined = ({ op, path, from }) => !/move|copy/.test(op) || (path !== '' && from !== '');
  const operations = random.several(1, 2, doubtful).filter(isDefined);
  // The client passes over some operations on a scalar, as docs/show.md says. So keep clear of that.
  const onRoot = operations.find(({ path }) => path === '');
  return onRoot
    ? [{ ...onRoot, value: jsonObject(random, 1) }]
    : [...patch(random, structuredClone(document)), ...operations];
}

const patchOf = (chat, document) =>
  chat.random.chance(0.3) ? doubtfulPatch(chat, document) : patch(chat.random, document);

function activityClaim(chat) {
  const types = chat.random.pick([null, [], ['plan'], ACTIVITY_TYPES, ['plan', 1], 'plan']);
  const claim = chat.random.pick([{}, 7, ...Array(6).fill({ authoritativeActivityTypes: types })]);
  return chat.using('authoritative activity types', { metadata: { '@ag-ui/client': claim } });
}

const TASKS = {
  text(chat) {
    const role = chat.random.pick(['assistant', 'assistant', 'user', 'system', 'developer']);
    return streamText(chat, 'TEXT_MESSAGE', chat.random.some({ role, name: 'Bo' }));
  },
  reasoning: (chat) => streamText(chat, 'REASONING_MESSAGE', { role: 'reasoning' }),
  thinking: (chat) => [
    [
      { type: 'THINKING_START' },
      { type: 'THINKING_TEXT_MESSAGE_START' },
      ...pieces(chat).map((delta) => ({ type: 'THINKING_TEXT_MESSAGE_CONTENT', delta })),
      { type: 'THINKING_TEXT_MESSAGE_END' },
      { type: 'THINKING_END' },
    ],
  ],
  call(chat) {
    const { random } = chat;
    const toolCallId = chat.callId();
    const name = random.pick(['lookup', 'book']);
    const parents = [chat.knownId('assistant'), chat.knownId(), chat.newId('m'), '', null];
    const parent = random.some({ parentMessageId: random.pick(parents) }, 0.7);
    const deltas = random.chance(0.2) ? [] : cut(random, '{"a":"👋"}');
    const toolCalls = [
      { id: toolCallId, type: 'function', function: { name, arguments: deltas.join('') } },
    ];
    chat.messages.push({ id: parent.parentMessageId || toolCallId, role: 'assistant', toolCalls });
    const opening = { toolCallName: name, ...parent };
    const types = typesOf('TOOL_CALL', 'ARGS');
    return [
      ...item(chat, types, { toolCallId }, opening, deltas.length > 0 ? deltas : ['']).filter(
        ({ delta }) => deltas.length > 0 || delta === undefined,
      ),
      ...(random.chance(0.6) ? [result(chat, toolCallId)] : []),
    ];
  },
  result: (chat) => [result(chat)],
  snapshot: (chat) => [
    {
      type: 'MESSAGES_SNAPSHOT',
      messages: structuredClone(restate(chat)),
      ...(chat.random.chance(0.3) && activityClaim(chat)),
    },
  ],
  activity(chat) {
    const { random } = chat;
    const messageId = random.chance(0.3) ? chat.knownId('activity') : chat.messageId();
    const named = () => ({ messageId, activityType: random.pick(ACTIVITY_TYPES) });
    const content = jsonObject(random);
    chat.messages.push({ id: messageId, role: 'activity', activityType: 'plan', content });
    const replace = random.some({ replace: random.chance(0.5) });
    return [
      { type: 'ACTIVITY_SNAPSHOT', ...named(), content: structuredClone(content), ...replace },
      ...random.several(0, 2, () => ({
        type: 'ACTIVITY_DELTA',
        ...named(),
        patch: patchOf(chat, content),
      })),
    ].slice(random.chance(0.2) ? 1 : 0);
  },
  state(chat) {
    if (chat.random.chance(0.3)) {
      chat.state = jsonObject(chat.random);
      const snapshot = chat.random.chance(0.1) ? jsonValue(chat.random) : chat.state;
      return [{ type: 'STATE_SNAPSHOT', snapshot: structuredClone(snapshot) }];
    }
    return [{ type: 'STATE_DELTA', delta: patchOf(chat, chat.state) }];
  },
  'encrypted value': (chat) => [
    {
      type: 'REASONING_ENCRYPTED_VALUE',
      encryptedValue: oddText(chat),
      ...(chat.random.chance(0.5)
        ? { subtype: 'tool-call', entityId: chat.knownCallId() }
        : { subtype: 'message', entityId: chat.knownId() }),
    },
  ],
  subagent(chat) {
    const subagentRunId = chat.newId('s');
    const work = TASKS[chat.random.pick(['text', 'reasoning', 'call', 'activity'])](chat);
    const tagged = (step) => (Array.isArray(step) ? step.map(tagged) : { ...step, subagentRunId });
    return tagged([
      { type: 'SUBAGENT_STARTED', name: 'helper' },
      ...work,
      { type: 'SUBAGENT_FINISHED' },
    ]);
  },
};
export const TASK_NAMES = Object.keys(TASKS);
const TASK_DECK = [...TASK_NAMES, 'text', 'call', 'call', 'snapshot', 'snapshot'];

/** A list within a task is a row of events that nothing may come between. */
function shuffleTogether(random, tasks) {
  const events = [];
  const left = tasks.filter((task) => task.length > 0);
  while (left.length > 0) {
    const at = random.chance(0.75) ? 0 : random.index(left);
    events.push(left[at].shift());
    left.splice(at, left[at].length === 0 ? 1 : 0);
  }
  return events.flat();
}

function decorate(chat, event) {
  const { random } = chat;
  if (random.chance(0.1)) {
    return chat.using('metadata', { metadata: metadata(chat), ...event });
  }
  const optional = random.pick([{ rawEvent: null }, { rawEvent: 1 }, { subagentRunId: null }]);
  return random.chance(0.05) ? { ...optional, extra: 1, ...event } : event;
}

function run(chat, request, runId) {
  const { random } = chat;
  const ids = { threadId: request.threadId, runId };
  const echo = random.chance(0.2) && {
    input: chat.using('echo', { ...request, messages: structuredClone(restate(chat)) }),
  };
  const tasks = random.several(1, 6, () => {
    const name = random.pick(TASK_DECK);
    return chat.using(name, TASKS[name](chat));
  });
  const events = shuffleTogether(random, tasks).map((event) => decorate(chat, event));
  const ending = random.chance(0.1)
    ? [...events.slice(0, random.index(events)), { type: 'RUN_ERROR', message: 'overloaded' }]
    : [...events, { type: 'RUN_FINISHED', ...ids }];
  return [{ type: 'RUN_STARTED', ...ids, ...echo }, ...ending];
}

const FATAL_EVENTS = [
  { type: 'TEXT_MESSAGE_CONTENT', messageId: 'never started', delta: 'a' },
  { type: 'TOOL_CALL_END', toolCallId: 'never started' },
  { type: 'MESSAGES_SNAPSHOT', messages: [{ id: 'a', role: 'user', content: null }] },
  { type: 'STATE_DELTA', delta: [{ op: 'add', path: '/a', value: 1 }, { op: 'add' }] },
  { type: 'STEP_FINISHED', stepName: 'never started' },
];

/** Returns `{ request, events, features }`. */
export function generateChat(random) {
  const chat = new Chat(random);
  random.several(0, 5, () => chat.messages.push(message(chat)));
  chat.messages.push(message(chat, 'user'));
  const { messages, state } = structuredClone({ messages: chat.messages, state: chat.state });
  const request = { threadId: 't', runId: 'r', messages, state, tools: [], context: [] };
  const events = run(chat, request, 'r');
  while (random.chance(0.2)) {
    events.push(...chat.using('several runs', run(chat, request, chat.newId('r'))));
  }
  if (random.chance(0.05)) {
    events.splice(random.index(events) + 1, 0, random.pick(FATAL_EVENTS));
  } else if (random.chance(0.03)) {
    events.length = chat.using('cut stream', random.index(events) + 1);
  } else if (random.chance(0.02)) {
    // Elsewhere the rules, which take it for what was meant, may think that it fails the client.
    events.splice(1, 0, chat.using('misspelt type', { type: 'stateSnapshot', snapshot: 1 }));
  }
  return { request, events, features: chat.features };
}
