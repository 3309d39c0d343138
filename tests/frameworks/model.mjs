// A language model of the AI SDK that answers from a script. CopilotKit and Mastra both take one.
import { randomUUID } from 'node:crypto';

function streamed(kind, deltas) {
  const id = randomUUID();
  return [
    { type: `${kind}-start`, id },
    ...deltas.map((delta) => ({ type: `${kind}-delta`, id, delta })),
    { type: `${kind}-end`, id },
  ];
}

export const say = (...deltas) => streamed('text', deltas);

export const think = (...deltas) => streamed('reasoning', deltas);

export function call(id, toolName, args) {
  const input = JSON.stringify(args);
  const middle = input.length >> 1;
  return [
    { type: 'tool-input-start', id, toolName },
    { type: 'tool-input-delta', id, delta: input.slice(0, middle) },
    { type: 'tool-input-delta', id, delta: input.slice(middle) },
    { type: 'tool-input-end', id },
    { type: 'tool-call', toolCallId: id, toolName, input },
  ];
}

export const fail = (message) => [{ type: 'error', error: new Error(message) }];

function finish(parts) {
  const calledTool = parts.some((part) => part.type === 'tool-call');
  return {
    type: 'finish',
    finishReason: { unified: calledTool ? 'tool-calls' : 'stop' },
    usage: { inputTokens: { total: 12 }, outputTokens: { total: 5 } },
  };
}

function modelOf(streamFor) {
  return {
    specificationVersion: 'v3',
    provider: 'scripted',
    modelId: 'scripted',
    supportedUrls: {},
    doStream: async ({ prompt }) => ({ stream: ReadableStream.from(streamFor(prompt)) }),
  };
}

/** Each turn is the list of parts with which the model answers one call. */
export function scriptedModel(turns) {
  const remaining = [...turns];
  return modelOf(() => {
    const parts = remaining.shift() ?? fail('the script has no more turns');
    return structuredClone([...parts, finish(parts)]);
  });
}

/** `answer(words, hasResults)` gives the parts for the user's last words, and may take its time. */
export function obedientModel(answer) {
  return modelOf(async function* (prompt) {
    const { content } = prompt.findLast(({ role }) => role === 'user');
    const words = content.map(({ text }) => text).join(' ');
    const parts = [];
    for await (const part of answer(words, prompt.at(-1).role === 'tool')) {
      parts.push(part);
      yield part;
    }
    yield finish(parts);
  });
}
