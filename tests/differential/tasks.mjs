// The things that a valid agent does within a run, one task for each family of events.
import { cut, jsonObject, jsonValue, patch, presentValue, text, textOrParts } from './values.mjs';
import { PARENT, tag } from './world.mjs';

export const FRONTEND_TOOL = 'ask_user';
export const BACKEND_TOOL = 'search';

const MAX_SUBAGENT_DEPTH = 2;

// `stated` are the fields that an explicit START has and a chunk has not.
const TEXT = { prefix: 'TEXT_MESSAGE', content: 'CONTENT' };
const TOOL = { prefix: 'TOOL_CALL', content: 'ARGS' };
const REASONING = {
  prefix: 'REASONING_MESSAGE',
  content: 'CONTENT',
  stated: { role: 'reasoning' },
};

function* explicitly(world, owner, { family, id, opener, deltas }) {
  yield { type: `${family.prefix}_START`, ...id, ...opener, ...family.stated, ...tag(owner) };
  for (const delta of deltas) {
    yield* world.continueItem(owner, { type: `${family.prefix}_${family.content}`, ...id, delta });
  }
  yield* world.continueItem(owner, { type: `${family.prefix}_END`, ...id });
}

function* inChunks(world, owner, { family, id, opener, deltas }) {
  const { random } = world;
  const type = `${family.prefix}_CHUNK`;
  const stream = { type, busy: true };
  const remaining = [...deltas];
  world.chunkStreams.set(owner, stream);
  const first = random.chance(0.7) ? { delta: remaining.shift() } : {};
  yield { type, ...id, ...opener, ...first, ...tag(owner) };
  for (const delta of remaining) {
    const addresses = [id, tag(owner), { ...id, ...tag(owner) }];
    const address = world.isDefaultLane(owner) && random.chance(0.4) ? {} : random.pick(addresses);
    yield { type, ...address, ...random.some(opener, 0.2), delta };
  }
  stream.busy = false;
}

/** Streams an item in either form. The caller has waited for `owner`'s turn. */
function stream(world, owner, item) {
  return world.random.pick([explicitly, inChunks])(world, owner, item);
}

function* perhapsEncrypt({ random }, owner, subtype, entityId) {
  if (random.chance(0.2)) {
    const type = 'REASONING_ENCRYPTED_VALUE';
    yield { type, subtype, entityId, encryptedValue: 'c2VjcmV0', ...tag(owner) };
  }
}

function* textMessage(world, owner) {
  const { random } = world;
  const role = random.pick(['assistant', 'assistant', 'assistant', 'user', 'system', 'developer']);
  const opener = {
    ...((role !== 'assistant' || random.chance(0.5)) && { role }),
    ...random.some({ name: 'Helper' }, 0.2),
  };
  yield* world.turnOf(owner);
  const message = world.record({ id: world.newId('text'), role, content: '', ...tag(owner) });
  const id = { messageId: message.id };
  do {
    const deltas = cut(random, text(random) + text(random));
    message.content += deltas.join('');
    yield* stream(world, owner, { family: TEXT, id, opener, deltas });
    yield* world.turnOf(owner);
  } while (random.chance(0.1)); // a closed message may be reopened
  yield* perhapsEncrypt(world, owner, 'message', message.id);
}

function parentOfCall(world, owner) {
  const { random, transcript } = world;
  const own = transcript.filter(
    (message) => message.role === 'assistant' && message.subagentRunId === owner,
  );
  return (
    (random.chance(0.5) && random.pick(own)) ||
    world.record({ id: world.newId('parent'), role: 'assistant', ...tag(owner) })
  );
}

function* toolCall(world, owner) {
  const { random } = world;
  yield* world.turnOf(owner);
  const toolCallId = world.newId('call');
  const name = random.chance(0.25) ? FRONTEND_TOOL : BACKEND_TOOL;
  const args = random.chance(0.1) ? '' : JSON.stringify(jsonObject(random));
  const parent = parentOfCall(world, owner);
  (parent.toolCalls ??= []).push({
    id: toolCallId,
    type: 'function',
    function: { name, arguments: args },
  });
  const opener = { toolCallName: name, ...random.some({ parentMessageId: parent.id }, 0.6) };
  yield* stream(world, owner, {
    family: TOOL,
    id: { toolCallId },
    opener,
    deltas: cut(random, args),
  });
  yield* perhapsEncrypt(world, owner, 'tool-call', toolCallId);
  if (name === FRONTEND_TOOL) {
    world.pendingCallIds.push(toolCallId);
    return;
  }
  yield* world.turnOf(owner);
  const messageId = world.newId('result');
  const result = { toolCallId, content: textOrParts(random), ...tag(owner) };
  world.record({ id: messageId, role: 'tool', ...result });
  yield { type: 'TOOL_CALL_RESULT', messageId, ...result, ...random.some({ role: 'tool' }) };
}

function* reasoning(world, owner) {
  const { random } = world;
  const messageId = world.newId('reasoning');
  const spanId = random.pick([undefined, messageId, world.newId('span')]);
  if (spanId) {
    yield* world.send(owner, { type: 'REASONING_START', messageId: spanId });
  }
  yield* world.turnOf(owner);
  const content = text(random);
  world.record({ id: messageId, role: 'reasoning', content, ...tag(owner) });
  const deltas = cut(random, content);
  yield* stream(world, owner, { family: REASONING, id: { messageId }, opener: {}, deltas });
  yield* perhapsEncrypt(world, owner, 'message', messageId);
  if (spanId) {
    yield* world.continueItem(owner, { type: 'REASONING_END', messageId: spanId });
  }
}

function* stateChange(world, owner) {
  const { random } = world;
  do {
    yield* world.turnOf(owner);
    if (random.chance(0.3)) {
      world.state = jsonObject(random);
      yield { type: 'STATE_SNAPSHOT', snapshot: world.state, ...tag(owner) };
    } else {
      yield { type: 'STATE_DELTA', delta: patch(random, world.state), ...tag(owner) };
    }
  } while (random.chance(0.5));
}

function* activity(world, owner) {
  const { random } = world;
  const kind = { activityType: 'progress', ...tag(owner) };
  const message = world.record({
    id: world.newId('activity'),
    role: 'activity',
    content: jsonObject(random),
    ...kind,
  });
  const fields = { messageId: message.id, ...kind };
  yield { type: 'ACTIVITY_SNAPSHOT', ...fields, content: message.content };
  while (random.chance(0.6)) {
    if (random.chance(0.7)) {
      yield { type: 'ACTIVITY_DELTA', ...fields, patch: patch(random, message.content) };
    } else {
      const [content, replace] = [jsonObject(random), random.chance(0.5)];
      message.content = replace ? content : message.content;
      yield { type: 'ACTIVITY_SNAPSHOT', ...fields, content, replace };
    }
  }
}

function* messagesSnapshot(world) {
  yield* world.turnOfAll();
  yield { type: 'MESSAGES_SNAPSHOT', messages: world.transcript };
}

// Named by position, so that different owners often have a step of the same name open.
function* step(world, owner, { position }) {
  const stepName = `step-${position}`;
  yield* world.send(owner, { type: 'STEP_STARTED', stepName });
  yield* world.send(owner, { type: 'STEP_FINISHED', stepName });
}

function* passthrough(world, owner) {
  const { random } = world;
  if (random.chance(0.5)) {
    yield* world.send(owner, { type: 'CUSTOM', name: 'app.notice', value: jsonValue(random) });
  } else {
    yield {
      type: 'RAW',
      event: jsonValue(random),
      ...random.some({ source: 'llm' }),
      ...tag(owner),
    };
  }
}

function subagentEnd(random) {
  if (random.chance(0.2)) {
    return { type: 'SUBAGENT_ERROR', message: 'gave up', ...random.some({ code: 'failed' }) };
  }
  const outcome = random.pick([
    { type: 'success' },
    { type: 'suspended', ...random.some({ interruptIds: ['interrupt-0'] }) },
  ]);
  return { type: 'SUBAGENT_FINISHED', ...random.some({ outcome, result: presentValue(random) }) };
}

function* subagent(world, parent, { depth }) {
  const { random } = world;
  const owner = world.newId('subagent');
  if (random.chance(0.1)) {
    // A tag needs no announcement, though then it can be nobody's parent.
    yield* work(world, owner, MAX_SUBAGENT_DEPTH);
    return;
  }
  yield {
    type: 'SUBAGENT_STARTED',
    ...tag(owner),
    name: 'researcher',
    ...(parent !== PARENT && { parentSubagentRunId: parent }),
    ...random.some(
      { description: 'Looks it up', parentToolCallId: 'call-0', parentMessageId: 'text-0' },
      0.2,
    ),
  };
  yield* work(world, owner, depth + 1);
  yield* world.send(owner, subagentEnd(random));
}

const LEAF_TASKS = [
  textMessage,
  textMessage,
  toolCall,
  toolCall,
  reasoning,
  stateChange,
  activity,
  messagesSnapshot,
  step,
  passthrough,
];

/** A few tasks of one owner, interleaved. */
export function work(world, owner, depth = 0) {
  const { random } = world;
  const tasks = depth < MAX_SUBAGENT_DEPTH ? [...LEAF_TASKS, subagent, subagent] : LEAF_TASKS;
  return world.interleave(
    random.several(1, depth === 0 ? 5 : 3, (position) =>
      random.pick(tasks)(world, owner, { depth, position }),
    ),
  );
}
