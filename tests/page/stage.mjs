// A proxy with an agent behind it, whose runs a test plays by hand.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { EventEmitter, once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { startProxy } from '../support/proxy.mjs';
import { sseFrame, startServer } from '../support/server.mjs';

export const MARKUP = '<img src=x onerror=alert(1)><b>id</b>';

export const user = (content, id = 'u1') => ({ id, role: 'user', content });
export const assistant = (content, id = 'a1') => ({ id, role: 'assistant', content });
export const content = (delta, messageId = 'a1') => ({
  type: 'TEXT_MESSAGE_CONTENT',
  messageId,
  delta,
});

export function answer(deltas, messageId = 'a1') {
  return [
    { type: 'TEXT_MESSAGE_START', messageId, role: 'assistant' },
    ...[deltas].flat().map((delta) => content(delta, messageId)),
    { type: 'TEXT_MESSAGE_END', messageId },
  ];
}

export function call(toolCallName, args, toolCallId = 'c1') {
  return [
    { type: 'TOOL_CALL_START', toolCallId, toolCallName },
    { type: 'TOOL_CALL_ARGS', toolCallId, delta: JSON.stringify(args) },
    { type: 'TOOL_CALL_END', toolCallId },
  ];
}

export function result(words, toolCallId = 'c1') {
  return {
    type: 'TOOL_CALL_RESULT',
    messageId: `result-${toolCallId}`,
    toolCallId,
    content: words,
  };
}

let scratch;

/** Removed at exit, when no proxy writes there any more. */
export function temporaryFolder() {
  if (!scratch) {
    scratch = mkdtempSync(join(tmpdir(), 'agui-page-'));
    process.once('exit', () => rmSync(scratch, { recursive: true, force: true }));
  }
  return mkdtempSync(join(scratch, 'case-'));
}

export async function startStage(t, flags = [], headers = {}) {
  const arrivals = new EventEmitter();
  const agent = await startServer((request, response) => {
    request.resume().on('end', () => arrivals.emit(request.headers['x-request-id'], response));
  });
  const launch = () => startProxy(agent.url, ['--drain-timeout', '0', ...flags]);
  let proxy = await launch();
  let count = 0;
  t.after(() => Promise.all([proxy.stop(), agent.stop()]));

  function post(path, input) {
    const requestId = `request-${++count}`;
    const ids = { threadId: input.threadId ?? `t${count}`, runId: input.runId ?? `run-${count}` };
    const client = new AbortController();
    const progress = Object.assign(new EventEmitter(), { bytes: 0 });
    const received = fetch(proxy.url + path, {
      method: 'POST',
      headers: {
        'Content-Type': 'application/json',
        Accept: 'text/event-stream',
        'X-Request-Id': requestId,
      },
      body: JSON.stringify({ messages: [], tools: [], context: [], state: {}, ...input, ...ids }),
      signal: client.signal,
    }).then(async ({ body }) => {
      for await (const piece of body) progress.emit('bytes', (progress.bytes += piece.length));
    });
    // Runs are broken off on purpose. The log tells when the proxy is done with one.
    const settled = Promise.allSettled([received]);
    return {
      requestId,
      ids,
      client,
      progress,
      ended: () => settled.then(() => proxy.exchange(requestId)),
    };
  }

  /** The agent's end of a request that it has not answered yet. */
  async function ask(path, input = {}) {
    const { requestId, ids, client, progress, ended } = post(path, input);
    const [response] = await once(arrivals, requestId);
    /** Waits until the client has them, so that the proxy has seen them too. */
    async function send(...events) {
      const frames = events
        .flat()
        .map((each) => sseFrame(each))
        .join('');
      const total = progress.bytes + Buffer.byteLength(frames);
      response.write(frames);
      while (progress.bytes < total) await once(progress, 'bytes');
    }
    const after =
      (action) =>
      (...values) => {
        action(...values);
        return ended();
      };
    return {
      send,
      begin() {
        response.writeHead(200, { 'Content-Type': 'text/event-stream' });
        return send({ type: 'RUN_STARTED', ...ids });
      },
      finish: after((last = { type: 'RUN_FINISHED', ...ids }) => response.end(sseFrame(last))),
      refuse: after((status, body) => response.writeHead(status).end(body)),
      drop: after(() => response.socket.destroy()),
      giveUp: after(() => client.abort()),
    };
  }

  async function open(path, input) {
    const run = await ask(path, input);
    await run.begin();
    return run;
  }

  async function live(query) {
    return (await fetch(`${proxy.adminUrl}/live/${query}`, { headers })).json();
  }

  return {
    get adminUrl() {
      return proxy.adminUrl;
    },
    agentUrl: agent.url,
    ask,
    open,
    live,
    limitFileSize: (bytes) => execFileSync('prlimit', [`--pid=${proxy.pid}`, `--fsize=${bytes}`]),
    stopProxy: () => proxy.stop(),

    async restart(how = 'stop') {
      await proxy[how]();
      proxy = await launch();
    },

    async askInVain(path) {
      await agent.stop();
      return post(path, {}).ended();
    },

    async play(path, events = [], input = {}, last = undefined) {
      const run = await open(path, input);
      await run.send(events);
      return run.finish(last);
    },

    /** Waits until the history has an ended exchange, and gives its id. */
    async idOf({ requestId }) {
      for (let tries = 0; tries < 1000; tries++) {
        const { exchanges } = await live(`exchanges?thread=${requestId}`);
        const found = exchanges.find((each) => each.requestId === requestId && !each.open);
        if (found) return found.id;
        await sleep(20);
      }
      assert.fail(`${requestId} did not reach the history`);
    },
  };
}

/** Calls `play` with each number below `count`, a few at a time. */
export async function times(count, play) {
  let next = 0;
  const player = async () => {
    while (next < count) await play(next++);
  };
  await Promise.all(Array.from({ length: 8 }, player));
}
