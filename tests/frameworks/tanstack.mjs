// A TanStack AI agent with one tool.
import './no-telemetry.mjs';

import { json } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';

import {
  chat,
  chatParamsFromRequestBody,
  mergeAgentTools,
  toServerSentEventsResponse,
  toolDefinition,
} from '@tanstack/ai';
import { fakeText } from '@tanstack/ai/testing';

const getWeather = toolDefinition({
  name: 'get_weather',
  description: 'Tells the weather in a city',
  inputSchema: { type: 'object', properties: { city: { type: 'string' } }, required: ['city'] },
}).server(async ({ city }) => ({ city, celsius: 21 }));

async function* abortingAfter(type, chunks, abortController) {
  for await (const chunk of chunks) {
    yield chunk;
    if (chunk.type === type) {
      abortController.abort();
    }
  }
}

/** Serves TanStack's chat(); the server aborts it after the first event of type `abortAfter`. */
export function tanstackListener(responses, abortAfter) {
  const adapter = fakeText();
  adapter.setResponses(responses);
  return async (request, response) => {
    const { messages, threadId, runId, tools } = await chatParamsFromRequestBody(
      await json(request),
    );
    const abortController = new AbortController();
    const chunks = chat({
      adapter,
      messages,
      threadId,
      runId,
      abortController,
      tools: mergeAgentTools([getWeather], tools),
    });
    const { status, headers, body } = toServerSentEventsResponse(
      abortingAfter(abortAfter, chunks, abortController),
      { abortController },
    );
    response.writeHead(status, Object.fromEntries(headers));
    // A client that fails a run hangs up on it.
    await pipeline(body, response).catch(() => abortController.abort());
  };
}
