// A conversation with a real framework is captured, and then held again with the mock alone.
import './no-telemetry.mjs';

import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { it } from 'node:test';

import { AGUI_MEDIA_TYPE } from '@ag-ui/encoder';
import { CopilotKitCore } from '@copilotkit/core';
import { z } from 'zod';

import { RecordingAgent } from '../support/client.mjs';
import { BINARY, startProxy } from '../support/proxy.mjs';
import { startServer } from '../support/server.mjs';
import { BASE, clientFor, copilotKitListener, mastraListener } from './agents.mjs';
import { call, say, scriptedModel, think } from './model.mjs';
import { SET_THEME } from './scenario.mjs';

/** One user on a new thread, who makes up every id anew, as a frontend does. */
class User {
  ids = [randomUUID()];
  ends = [];

  constructor(origin, Agent, accept = 'text/event-stream') {
    const call = (path, init) =>
      fetch(origin + path, { ...init, headers: { ...init.headers, Accept: accept } });
    this.open = () => new Agent({ url: BASE, threadId: this.ids[0], fetch: call });
    this.agent = this.open();
  }

  newId() {
    this.ids.push(randomUUID());
    return this.ids.at(-1);
  }

  async run(message, parameters) {
    if (message) {
      this.agent.addMessage({ id: this.newId(), ...message });
    }
    await this.agent.runAgent({ runId: this.newId(), ...parameters });
    this.note();
  }

  async reload() {
    this.agent = this.open();
    await this.agent.connectAgent();
    // A replay has the recorded user's ids, and after a reload the page knows no others.
    const { messages, state } = this.agent;
    this.ends.push({ messages: messages.map((message) => ({ ...message, id: null })), state });
  }

  /** Numbers the ids that this user made up. Any other must be the same in each conversation. */
  note() {
    const { messages, state, pendingInterrupts, wireEvents } = this.agent;
    const text = JSON.stringify({ messages, state, pendingInterrupts, last: wireEvents.at(-1) });
    this.ends.push(JSON.parse(this.ids.reduce((all, id, n) => all.replaceAll(id, `#${n}`), text)));
  }
}

async function record(folder, listener, converse) {
  const server = await startServer(listener);
  const proxy = await startProxy(server.url, ['--record', 'all', '--capture', folder]);
  try {
    return await converse(proxy.url);
  } finally {
    await proxy.stop();
    await server.stop();
  }
}

/** Returns what the user had after each request, which is the same with the mock. */
async function recordAndMock(t, listener, converse) {
  const folder = await mkdtemp(join(tmpdir(), 'captures-'));
  t.after(() => rm(folder, { recursive: true }));
  const real = await record(folder, listener, converse);

  const mock = spawn(BINARY, ['mock', folder, '--listen', '127.0.0.1:0', '--speed', '10'], {
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  t.after(() => mock.kill('SIGKILL'));
  const closed = once(mock, 'close');
  const lines = [];
  const output = createInterface({ input: mock.stdout }).on('line', (line) => lines.push(line));
  await Promise.race([once(output, 'line'), closed]);
  const [url] = lines.shift().match(/http:\S+/);

  assert.deepEqual(await converse(url), real);
  assert.deepEqual(await Promise.all([converse(url), converse(url)]), [real, real]);
  mock.kill('SIGTERM');
  assert.deepEqual(await closed, [0, null]);
  assert.deepEqual(
    lines.filter((line) => / 200 .*json: /.test(line)).map((line) => line.split(': ').at(-1)),
    Array(3 * real.length).fill('the same conversation'),
  );
  return real;
}

for (const mode of ['multi-route', 'single-route']) {
  it(`CopilotKit, ${mode}: a frontend tool, state, and a reload`, async (t) => {
    const model = scriptedModel([
      [...think('A colour.'), ...call('call-theme', 'set_theme', { colour: 'green' })],
      call('call-state', 'AGUISendStateSnapshot', { snapshot: { theme: 'green' } }),
      say('It is ', 'green.'),
    ]);
    const ends = await recordAndMock(t, copilotKitListener(model, mode), async (origin) => {
      const user = new User(origin, clientFor(mode));
      const parameters = { tools: [SET_THEME] };
      await user.reload();
      await user.run({ role: 'user', content: 'Make it green' }, parameters);
      await user.run({ role: 'tool', toolCallId: 'call-theme', content: 'done' }, parameters);
      await user.reload();
      return user.ends;
    });
    assert.deepEqual(ends[0].messages, []);
    for (const { messages, state } of ends.slice(2)) {
      assert.equal(messages.at(-1).content, 'It is green.');
      assert.deepEqual(state, { theme: 'green' });
    }
  });

  it(`CopilotKit, ${mode}: its own frontend finds the agent and runs its tool`, async (t) => {
    globalThis.window = {}; // without one it takes itself for a server, and asks nothing
    t.after(() => delete globalThis.window);
    const model = scriptedModel([
      call('call-theme', 'set_theme', { colour: 'green' }),
      say('Done.'),
    ]);
    const ends = await recordAndMock(t, copilotKitListener(model, mode), async (origin) => {
      const ends = [];
      const parameters = z.object({ colour: z.string() });
      const tool = { name: 'set_theme', parameters, handler: async (args) => ends.push(args) };
      const core = new CopilotKitCore({ runtimeUrl: origin + BASE, tools: [tool] });
      await new Promise((onAgentsChanged) => core.subscribe({ onAgentsChanged }));
      const agent = core.getAgent('default');
      agent.addMessage({ id: randomUUID(), role: 'user', content: 'Make it green' });
      await core.runAgent({ agent });
      return [...ends, agent.messages.map(({ role, content }) => [role, content])];
    });
    assert.deepEqual([ends[0], ends[1].at(-1)], [{ colour: 'green' }, ['assistant', 'Done.']]);
  });
}

for (const [accept, encoding] of [['text/event-stream'], [AGUI_MEDIA_TYPE, 'gzip']]) {
  it(`Mastra, ${accept}, ${encoding ?? 'plain'}: an interrupt and its resume`, async (t) => {
    const model = scriptedModel([call('call-book', 'book_table', { guests: 4 }), say('Booked.')]);
    const ends = await recordAndMock(t, mastraListener(model, encoding), async (origin) => {
      const user = new User(origin, RecordingAgent, accept);
      await user.run({ role: 'user', content: 'A table for four' });
      const resume = user.agent.pendingInterrupts.map(({ id }) => ({
        interruptId: id,
        status: 'resolved',
        payload: { approved: true },
      }));
      await user.run(undefined, { resume });
      return user.ends;
    });
    assert.match(ends[0].pendingInterrupts[0].id, /#2::call-book/);
    assert.equal(ends[1].messages.at(-1).content, 'Booked.');
  });
}
