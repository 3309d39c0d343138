import { TransportError, validateBody, validateEndpoint } from 'agui-validate/transport';
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createReadStream } from 'node:fs';
import { json } from 'node:stream/consumers';
import test from 'node:test';
import { sseFrame, startServer } from './server.mjs';

const rules = ({ report }) => report.diagnostics.map(({ rule }) => rule);

/** Starts a run, lets `middle` go on with it, and finishes it. */
async function agent(t, middle = () => {}) {
  const server = await startServer(async (request, response) => {
    const { threadId, runId } = await json(request);
    response.setHeader('content-type', 'text/event-stream');
    const first = sseFrame({ type: 'RUN_STARTED', threadId, runId, timestamp: 1 });
    await new Promise((resolve) => response.write(first, resolve));
    await middle(response, request);
    response.end(sseFrame({ type: 'RUN_FINISHED', threadId, runId }));
  });
  t.after(server.stop);
  return server.url;
}

test('a healthy agent gets the headers and draws no finding', async (t) => {
  let seen;
  const url = await agent(t, (response, { headers }) => {
    seen = [headers.authorization, headers.accept];
    response.write(sseFrame({ type: 'TEXT_MESSAGE_CHUNK', messageId: 'm', delta: 'Hello.' }));
  });
  const headers = { Authorization: 'Bearer x', Accept: 'text/event-stream' };
  const result = await validateEndpoint(url, { headers });
  assert.deepEqual(seen, Object.values(headers));
  assert.deepEqual(rules(result), []);
  const { report, ...rest } = result;
  assert.deepEqual(rest, { status: 200, contentType: 'text/event-stream', eventCount: 3 });
});

test('a silence is reported while it lasts', async (t) => {
  let onDiagnostic;
  const told = new Promise((resolve) => (onDiagnostic = resolve));
  await validateEndpoint(await agent(t, () => told), { keepaliveWindowMs: 50, onDiagnostic });
  assert.equal((await told).rule, 'AGUI506');
});

test('a blocked event loop is no silence of the agent', async (t) => {
  let resume;
  const url = await agent(t, (response) => {
    response.write('data: {\n\n');
    return new Promise((resolve) => (resume = resolve));
  });
  const onDiagnostic = () => {
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2200);
    resume();
  };
  const result = await validateEndpoint(url, { keepaliveWindowMs: 2000, onDiagnostic });
  assert.deepEqual(rules(result), ['AGUI502']);
});

test('a dropped connection is a finding', async (t) => {
  const url = await agent(t, (response) => {
    response.socket.end();
    return once(response, 'close');
  });
  const result = await validateEndpoint(url);
  assert.deepEqual(rules(result), ['AGUI508']);
  assert.match(result.transportError, /closed/);
});

test('a run that outlasts the timeout is not clean', async () => {
  const fetchImpl = async () => new Response(new ReadableStream());
  const result = await validateEndpoint('http://127.0.0.1/', { timeoutMs: 1000, fetchImpl });
  assert.ok(rules(result).includes('AGUI508'));
  assert.match(result.transportError, /timed out/);
  assert.match(result.report.unchecked[0], /timed out/);
});

test('an abort hangs up, and is no fault of the agent', async (t) => {
  const caller = new AbortController();
  let closed;
  const url = await agent(t, (response) => {
    response.write('data: {\n\n');
    return (closed = once(response, 'close'));
  });
  const onDiagnostic = () => caller.abort();
  const result = await validateEndpoint(url, { signal: caller.signal, onDiagnostic });
  assert.deepEqual(rules(result), ['AGUI502']);
  assert.match(result.report.unchecked[0], /aborted/);
  await closed;
});

test("a callback's exception comes through", async (t) => {
  const url = await agent(t, (response) => once(response, 'close'));
  const onDiagnostic = () => assert.fail('from the callback');
  await assert.rejects(validateEndpoint(url, { keepaliveWindowMs: 20, onDiagnostic }), /callback/);
});

test('no stream is a TransportError', async () => {
  const server = await startServer((_, response) => response.writeHead(401).end());
  await assert.rejects(validateEndpoint(server.url), { name: 'TransportError', status: 401 });
  await server.stop();
  await assert.rejects(validateEndpoint(server.url), TransportError);
});

test('a redirect is not followed', async (t) => {
  const server = await startServer((_, response) =>
    response.writeHead(302, { location: '/' }).end(),
  );
  t.after(() => server.stop());
  await assert.rejects(validateEndpoint(server.url), { name: 'TransportError', status: 302 });
});

test('validateBody reads a file, and refuses a missing one', async () => {
  const result = await validateBody(createReadStream('streams/broken.jsonl'));
  assert.deepEqual(rules(result), ['AGUI203']);
  await assert.rejects(validateBody(createReadStream('missing')), /ENOENT/);
});

test('a hang is reported while it lasts', async (t) => {
  let onDiagnostic;
  const told = new Promise((resolve) => (onDiagnostic = resolve));
  const url = await agent(t, (response) => {
    response.write(sseFrame({ type: 'TEXT_MESSAGE_CHUNK', messageId: 'm', delta: 'It is' }));
    return told;
  });
  await validateEndpoint(url, { stallWindowMs: 50, timeoutMs: 20_000, onDiagnostic });
  assert.equal((await told).rule, 'AGUI2017');
  await assert.rejects(validateEndpoint(url, { stallWindowMs: 0 }), /stallWindowMs/);
});
