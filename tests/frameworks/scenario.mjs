// Plays one scenario against an agent twice, directly and through the proxy, and judges the log.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';

import { RecordingAgent } from '../support/client.mjs';
import { startProxy } from '../support/proxy.mjs';
import { startServer } from '../support/server.mjs';

export const SET_THEME = {
  name: 'set_theme',
  description: 'Changes the colour of the page',
  parameters: { type: 'object', properties: { colour: { type: 'string' } }, required: ['colour'] },
};

/** One user of an application, on one thread, who remembers what each request brought. */
class Frontend {
  results = [];
  requestIds = [];
  threadId = randomUUID();

  constructor(origin) {
    this.origin = origin;
  }

  fetch = (path, init = {}) => {
    const headers = new Headers(init.headers);
    const requestId = `request-${this.requestIds.length}`;
    this.requestIds.push(requestId);
    headers.set('x-request-id', requestId);
    return fetch(this.origin + path, { ...init, headers });
  };

  agent(url, config = {}, Agent = RecordingAgent) {
    return new Agent({ url, threadId: this.threadId, fetch: this.fetch, ...config });
  }

  /** Runs `action`, one request of `agent`, and notes all that the application is left with. */
  async observe(agent, action) {
    agent.wireEvents = [];
    const failure = await action().then(
      () => undefined,
      (error) => error.message,
    );
    const { wireEvents: events, messages, state } = agent;
    return this.#note({ failure, events, messages, state });
  }

  run(agent, parameters) {
    return this.observe(agent, () => agent.runAgent(parameters));
  }

  ask(agent, content, parameters) {
    agent.addMessage({ id: randomUUID(), role: 'user', content });
    return this.run(agent, parameters);
  }

  answerTool(agent, toolCallId, content, parameters) {
    agent.addMessage({ id: randomUUID(), role: 'tool', toolCallId, content });
    return this.run(agent, parameters);
  }

  /** Drops all that follows the last question, and asks for another answer to it. */
  regenerate(agent, parameters) {
    const question = agent.messages.findLastIndex(({ role }) => role === 'user');
    agent.setMessages(agent.messages.slice(0, question + 1));
    return this.run(agent, parameters);
  }

  async request(path, init) {
    const response = await this.fetch(path, init);
    const headers = Object.fromEntries(response.headers);
    // A hop's own headers, and the clock.
    for (const name of ['connection', 'keep-alive', 'transfer-encoding', 'date']) {
      delete headers[name];
    }
    return this.#note({ status: response.status, headers, body: await response.text() });
  }

  #note(result) {
    this.results.push(structuredClone(result));
    return result;
  }
}

/** Drops times and numbers the ids in order of appearance, since both differ from play to play. */
function comparable(results) {
  const ids = new Set();
  let text = JSON.stringify(results, (key, value) => {
    if (/^id$|Id$/.test(key) && typeof value === 'string') {
      ids.add(value);
    }
    return key === 'timestamp' || key === 'createdAt' ? undefined : value;
  });
  [...ids].forEach((id, number) => {
    text = text.replaceAll(id, `#${number}`);
  });
  return JSON.parse(text);
}

async function serve(t, listener) {
  const server = await startServer(listener);
  t.after(server.stop);
  return server.url;
}

/**
 * Plays `scenario(frontend)` against two fresh agents from `createListener()`, the second behind
 * the proxy, and asserts that the frontend cannot tell them apart. Returns one entry for each
 * request through the proxy: what the frontend got, and under `log` the exchange and its findings.
 */
export async function playBothWays(t, createListener, scenario) {
  // The client prints each failure and lost update, which these scenarios cause on purpose.
  t.mock.method(console, 'error', () => {});
  t.mock.method(console, 'warn', () => {});

  const direct = new Frontend(await serve(t, createListener()));
  await scenario(direct);

  const proxy = await startProxy(await serve(t, createListener()));
  try {
    const proxied = new Frontend(proxy.url);
    await scenario(proxied);
    assert.deepEqual(comparable(proxied.results), comparable(direct.results));
    const logs = await Promise.all(proxied.requestIds.map((id) => proxy.exchange(id)));
    return logs.map((log, index) => ({ ...proxied.results[index], log }));
  } finally {
    await proxy.stop();
  }
}

const aboveInfo = (log) => log.findings.filter((finding) => finding.severity !== 'info');

const symptomsOf = (log) => log.findings.filter((finding) => finding.symptom === true);

/** The client took the run; the proxy judged every event and found no error, warning or symptom. */
export function assertHealthy({ failure, events, log }, outcome = 'success') {
  assert.equal(failure, undefined);
  assert.deepEqual(aboveInfo(log), []);
  assert.deepEqual(symptomsOf(log), []);
  assert.equal(log.symptoms, undefined);
  assert.deepEqual(
    [log.validated, log.events, log.errors, log.warnings, log.outcome],
    [true, events.length, 0, 0, outcome],
  );
}

/** Exactly one finding is above info; it blames the agent and has the `expected` fields. */
export function assertNamedOnce({ log }, expected) {
  const wanted = { blames: 'agent', ...expected };
  const found = aboveInfo(log).map((finding) =>
    Object.fromEntries(Object.keys(wanted).map((key) => [key, finding[key]])),
  );
  assert.deepEqual(found, [wanted]);
  assert.deepEqual([log.validated, log.errors + log.warnings], [true, 1]);
}

/** The run is legal and the client took it, but it draws the symptom `rule`, and no other. */
export function assertSymptom({ failure, log }, rule) {
  assert.equal(failure, undefined);
  assert.deepEqual(aboveInfo(log), []);
  assert.deepEqual(
    symptomsOf(log).map((finding) => finding.rule),
    [rule],
  );
  assert.deepEqual([log.validated, log.outcome, log.symptoms], [true, 'success', 1]);
}

export function assertUnjudged({ status, log }, outcome = 'passthrough') {
  assert.deepEqual(log.findings, []);
  assert.deepEqual([log.validated, log.status, log.outcome], [false, status, outcome]);
}

export const typesOf = ({ events }) => events.map((event) => event.type);

export const lastText = ({ messages }) => messages.at(-1).content;
