// `check --scenarios all` on real frameworks, whose models do as each prompt asks.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { describe, it } from 'node:test';

import { runCheck, scratchFile } from '../support/check.mjs';
import { startServer } from '../support/server.mjs';
import { BASE, copilotKitListener, mastraListener, tanstackListener } from './agents.mjs';
import { call, obedientModel, say } from './model.mjs';

/** The calls that the user's `words` ask for, each as [name, arguments]. */
function callsFor(words) {
  const asked = {
    'looks something up': [['get_weather', { city: 'Oslo' }]],
    set_page_colour: [['set_page_colour', { colour: 'green' }]],
    write_note: [['write_note', { text: 'One, two, three' }]],
    show_notice: [
      ['show_notice', { text: 'Searching' }],
      ['get_weather', { city: 'Oslo' }],
    ],
    set_page_title: [
      ['set_page_title', { title: 'Trips' }],
      ['set_font_size', { pixels: 18 }],
    ],
  };
  return Object.entries(asked).find(([phrase]) => words.includes(phrase))?.[1] ?? [];
}

const textFor = (words) => (words.includes('repeat') ? words : `Answer ${randomUUID()}.`);

/** Serves `listenerOf(model)`. Asked to count, the model stalls until the client has left. */
function withModel(listenerOf, ownCalls) {
  let left;
  const listener = listenerOf(
    obedientModel(async function* (words, hasResults) {
      const own = Object.entries(ownCalls).find(([phrase]) => words.includes(phrase))?.[1];
      const calls = hasResults ? [] : (own ?? callsFor(words));
      const [start, firstDelta, ...rest] = calls.length
        ? calls.flatMap(([name, args]) => call(randomUUID(), name, args))
        : say(textFor(words), ' Bye.');
      yield* [start, firstDelta];
      await (words.includes('count') && left);
      yield* rest;
    }),
  );
  return (request, response) => {
    left = once(response, 'close');
    listener(request, response);
  };
}

/** What an application puts in front of an agent that browsers call. */
const withCors = (listener) => (request, response) => {
  response.setHeader('access-control-allow-origin', '*');
  response.setHeader('access-control-allow-headers', '*');
  return request.method === 'OPTIONS' ? response.writeHead(204).end() : listener(request, response);
};

async function checkAll(t, listener, path, ...flags) {
  const server = await startServer(listener);
  t.after(server.stop);
  const { status, report } = await runCheck(server.url + path, '--scenarios', 'all', ...flags);
  const rows = report.scenarios.filter(({ result }) => result !== 'passed');
  return {
    status,
    marked: Object.fromEntries(rows.map(({ name, result, detail }) => [name, [result, detail]])),
    faults: report.diagnostics.filter(({ severity, symptom }) => severity !== 'info' || symptom),
  };
}

describe('check --scenarios all', { concurrency: true }, () => {
  const addStop = { delta: [{ op: 'add', path: '/trip/stops/-', value: 'Baixa' }] };
  const copilotKit = (mode) =>
    withModel((model) => copilotKitListener(model, mode), {
      Baixa: [['AGUISendStateDelta', addStop]],
    });
  const noInterrupt = { interrupt: ['not exercised', 'no interrupt came'] };

  it('passes CopilotKit', async (t) => {
    const result = await checkAll(t, copilotKit(), `${BASE}/agent/default/run`);
    assert.deepEqual(result, { status: 0, marked: noInterrupt, faults: [] });
  });

  it("passes CopilotKit's single route, given an example of its envelope", async (t) => {
    const example = { method: 'agent/run', params: { agentId: 'default' }, body: {} };
    const path = await scratchFile(t, JSON.stringify(example));
    const result = await checkAll(t, copilotKit('single-route'), BASE, '--request', path);
    assert.deepEqual(result, { status: 0, marked: noInterrupt, faults: [] });
  });

  it('passes Mastra', async (t) => {
    const mastra = withModel(mastraListener, { approval: [['book_table', { guests: 2 }]] });
    const result = await checkAll(t, withCors(mastra), '/');
    assert.deepEqual(result, { status: 0, marked: {}, faults: [] });
  });

  it("finds TanStack's violations, each in its own scenarios", async (t) => {
    const respond = ({ request: { messages } }) => {
      const words = JSON.stringify(messages.findLast(({ role }) => role === 'user').content);
      const toolCalls = callsFor(words).map(([name, input]) => ({ id: randomUUID(), name, input }));
      return messages.at(-1).role === 'user' && toolCalls.length
        ? { toolCalls }
        : { text: textFor(words) };
    };
    const listener = withCors(tanstackListener(Array(30).fill(respond)));
    const { status, marked } = await checkAll(t, listener, '/');
    // This model cannot stall, so whether the client leaves in time is a matter of luck.
    delete marked['client-leaves'];
    delete marked['call-cut-short'];
    assert.deepEqual(marked, {
      'agent-tool': ['failed', 'AGUI2013, AGUI004; the run of request 1 failed in the client'],
      'frontend-tool': ['warning', 'AGUI1202'],
      'parallel-tools': ['warning', 'AGUI1202'],
      'mixed-tools': ['warning', 'AGUI1202'],
      ...noInterrupt,
    });
    assert.equal(status, 1);
  });
});
