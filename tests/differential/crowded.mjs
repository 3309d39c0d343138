// Well-formed events that all draw on the same few ids and tags. A stream of them soon reaches the
// corners of ownership, reopening and chunk streams, which one mutation of a valid stream seldom does.
import { THREAD } from './generate.mjs';

const IDS = ['a', 'a', 'a', 'b'];
const SUBAGENTS = ['x', 'x', 'y'];

function message(random) {
  const toolCall = {
    id: random.pick(IDS),
    type: 'function',
    function: { name: 'f', arguments: '' },
  };
  const body = random.pick([
    { role: 'assistant', ...random.some({ toolCalls: [toolCall] }) },
    { role: 'reasoning', content: '' },
    { role: 'activity', activityType: 'progress', content: {} },
    { role: 'tool', toolCallId: toolCall.id, content: '' },
  ]);
  return {
    id: random.pick(IDS),
    ...body,
    ...random.some({ subagentRunId: random.pick(SUBAGENTS) }),
  };
}

/** A request whose history uses the same ids. */
export function crowdedRequest(random) {
  const messages = random
    .several(0, 1, () => message(random))
    .filter(({ role }) => role !== 'activity');
  return { threadId: THREAD, runId: 'run', state: {}, messages };
}

export function crowdedStart(random) {
  const input = {
    threadId: THREAD,
    runId: 'run',
    messages: [message(random)],
    tools: [],
    context: [],
  };
  return {
    type: 'RUN_STARTED',
    threadId: THREAD,
    runId: 'run',
    ...random.some({ protocolVersion: '1.0', input }),
  };
}

function taggableEvents(random) {
  const messageId = random.pick(IDS);
  const toolCallId = random.pick(IDS);
  const parent = random.some({ parentMessageId: messageId });
  const speaker = random.some(
    { role: random.pick(['assistant', 'user']), name: random.pick(IDS) },
    0.2,
  );
  const activity = { messageId, activityType: 'progress' };
  const subtype = random.pick(['message', 'tool-call']);
  return {
    TEXT_MESSAGE_START: { messageId, ...speaker },
    TEXT_MESSAGE_CONTENT: { messageId, delta: '1' },
    TEXT_MESSAGE_END: { messageId },
    TEXT_MESSAGE_CHUNK: { ...random.some({ messageId, delta: '1' }, 0.7), ...speaker },
    TOOL_CALL_START: { toolCallId, toolCallName: 'f', ...parent },
    TOOL_CALL_ARGS: { toolCallId, delta: '1' },
    TOOL_CALL_END: { toolCallId },
    TOOL_CALL_CHUNK: {
      ...random.some({ toolCallId, toolCallName: 'f', delta: '1' }, 0.7),
      ...parent,
    },
    TOOL_CALL_RESULT: { messageId, toolCallId, content: '' },
    REASONING_START: { messageId },
    REASONING_END: { messageId },
    REASONING_MESSAGE_START: { messageId, role: 'reasoning' },
    REASONING_MESSAGE_CONTENT: { messageId, delta: '1' },
    REASONING_MESSAGE_END: { messageId },
    REASONING_MESSAGE_CHUNK: random.some({ messageId, delta: '1' }, 0.7),
    REASONING_ENCRYPTED_VALUE: { subtype, entityId: messageId, encryptedValue: 'c2VjcmV0' },
    THINKING_START: {},
    THINKING_END: {},
    THINKING_TEXT_MESSAGE_START: {},
    THINKING_TEXT_MESSAGE_CONTENT: { delta: '1' },
    THINKING_TEXT_MESSAGE_END: {},
    ACTIVITY_SNAPSHOT: {
      ...activity,
      content: {},
      ...random.some({ replace: random.chance(0.3) }),
    },
    ACTIVITY_DELTA: { ...activity, patch: [] },
    STEP_STARTED: { stepName: messageId },
    STEP_FINISHED: { stepName: messageId },
    STATE_SNAPSHOT: { snapshot: {} },
  };
}

function otherEvents(random) {
  const subagentRunId = random.pick(SUBAGENTS);
  const parent = random.some({ parentSubagentRunId: random.pick(SUBAGENTS) }, 0.3);
  const outcome = { type: random.pick(['success', 'suspended']) };
  return {
    RUN_STARTED: crowdedStart(random),
    RUN_FINISHED: { threadId: THREAD, runId: 'run' },
    RUN_ERROR: { message: 'failed' },
    MESSAGES_SNAPSHOT: { messages: random.several(0, 2, () => message(random)) },
    SUBAGENT_STARTED: { subagentRunId, name: 'helper', ...parent },
    SUBAGENT_FINISHED: { subagentRunId, ...random.some({ outcome }) },
    SUBAGENT_ERROR: { subagentRunId, message: 'failed' },
  };
}

/** An event to try after `previous`, which the client may well reject. */
export function crowdedEvent(random, previous) {
  if (/^RUN_(FINISHED|ERROR)$/.test(previous.type) && random.chance(0.7)) {
    return crowdedStart(random);
  }
  const isTaggable = random.chance(0.85);
  const [type, fields] = random.pick(
    Object.entries((isTaggable ? taggableEvents : otherEvents)(random)),
  );
  const tag = isTaggable ? random.some({ subagentRunId: random.pick(SUBAGENTS) }, 0.5) : {};
  return { type, ...fields, ...tag };
}
