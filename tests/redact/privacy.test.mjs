// Marked words in every place of generated runs reach nothing that is meant to be free of words.
// AGUI_TEST_SEED and AGUI_TEST_ROUNDS widen a run.
import assert from 'node:assert/strict';
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import http from 'node:http';
import { tmpdir } from 'node:os';
import { buffer } from 'node:stream/consumers';
import { after, before, test } from 'node:test';
import { setTimeout as pause } from 'node:timers/promises';

import { startServer } from '../support/server.mjs';
import { plantedExchange, Planter, TRACES, WORDS } from './planting.mjs';
import { bytesOf, CODINGS, cutUp, FORMS, readable, readableCapture, spell } from './wire.mjs';

const BINARY = process.env.AGUI_TEST_BINARY;
const ROUNDS = Number(process.env.AGUI_TEST_ROUNDS ?? 100);
const ENVIRONMENT = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !name.startsWith('OTEL_')),
);
const FORM_TURNS = ['sse', 'protobuf', 'sse', 'protobuf', 'sse', ...Object.keys(FORMS)];

const planter = new Planter(process.env.AGUI_TEST_SEED ?? 'privacy');
const folder = mkdtempSync(`${tmpdir()}/agui-privacy-`);
const stoppers = [];
/** What the proxies gave away, as lists of bytes. */
const seen = { json: [], pretty: [], history: [], spans: [], metrics: [], report: [] };

const exchanges = Array.from({ length: ROUNDS }, (_, round) => {
  const id = `round-${round}.`;
  const { request, events } = plantedExchange(planter, `thread-${id}`);
  const form = FORM_TURNS[round % FORM_TURNS.length];
  const [status, type, whole] = FORMS[form](planter, events);
  const bytes = Buffer.from(whole);
  const response = planter.chance(0.1) ? bytes.subarray(0, planter.between(1, bytes.length)) : bytes;
  const [asked, answered] = planter.several(2, 2, () =>
    planter.chance(0.5) ? 'identity' : planter.pick(Object.keys(CODINGS)),
  );
  const text = spell(planter, request);
  return { id, form, status, type, asked, answered, response, request: Buffer.from(text) };
});

async function answer(request, response) {
  const { status, type, answered, response: body } = exchanges.find(
    ({ id }) => id === request.headers['x-request-id'],
  );
  await buffer(request);
  response.writeHead(status, {
    'content-type': type,
    'content-encoding': answered,
    server: 'quokka0y',
    'set-cookie': 'quokka0y',
  });
  cutUp(planter, CODINGS[answered][0](body), 3).forEach((piece) => response.write(piece));
  response.end();
}

async function ask(url, { id, asked, request }) {
  const headers = {
    'x-request-id': id,
    'content-type': 'application/json; name="quokka0y"',
    'content-encoding': asked,
    authorization: 'Bearer quokka0y',
    cookie: 'quokka0y',
    'user-agent': 'quokka0y',
  };
  const sent = http.request(`${url}/agent?key=quokka0y`, { method: 'POST', headers });
  const [response] = await once(sent.end(CODINGS[asked][0](request)), 'response');
  await buffer(response);
}

async function until(isDone) {
  for (let tries = 0; !isDone(); tries++) {
    assert.ok(tries < 3000, `waited in vain for ${isDone}`);
    await pause(10);
  }
}

/** All of its output goes to `log`. */
async function serve(upstream, log, ...flags) {
  const ports = ['--listen', '127.0.0.1:0', '--admin', '127.0.0.1:0'];
  const child = spawn(BINARY, ['serve', '--upstream', upstream, ...ports, ...flags], { env: ENVIRONMENT });
  const closed = once(child, 'close');
  stoppers.push(() => child.kill('SIGKILL'));
  [child.stdout, child.stderr].forEach((stream) => stream.on('data', (bytes) => log.push(bytes)));
  const addresses = () =>
    [...new Set(log.join('').match(/127\.0\.0\.1:\d+(?=\D)/g))].filter((each) => !upstream.endsWith(each));
  await until(() => addresses().length >= 2);
  const [url, adminUrl] = addresses().map((address) => `http://${address}`);
  async function stop() {
    child.kill('SIGTERM');
    assert.deepEqual(await closed, [0, null]);
  }
  return { url, adminUrl, stop };
}

function readHistory() {
  const names = readdirSync(folder).filter((name) => name.startsWith('history'));
  seen.history.push(...names.map((name) => readFileSync(`${folder}/${name}`)));
  return names;
}

// The same bytes pass through three proxies, of which only the last is asked to keep words.
before(async () => {
  const agent = await startServer(answer);
  const collector = await startServer(async (request, response) => {
    seen.spans.push(await buffer(request));
    response.end();
  });
  stoppers.push(agent.stop, collector.stop);
  const captures = ['--capture', `${folder}/captures`, '--capture-max-files', `${ROUNDS}`];
  const recorder = await serve(agent.url, [], '--record', 'all', ...captures);
  const everyLine = ['--log-repeats', '1000000', '--log-format'];
  const pretty = await serve(recorder.url, seen.pretty, ...everyLine, 'pretty');
  const watcher = await serve(
    pretty.url,
    seen.json,
    ...[...everyLine, 'json', '--history', `${folder}/history`, '--live-payloads'],
    ...['--otlp-endpoint', collector.url],
  );
  // The first batch empties the write-ahead log, so it must come before the runs.
  await (await fetch(`${watcher.adminUrl}/live/exchanges`)).json();
  for (const exchange of exchanges) {
    await ask(watcher.url, exchange);
  }
  const lastId = exchanges.at(-1).id;
  await until(() => readFileSync(`${folder}/history-wal`).includes(lastId));
  assert.ok(readHistory().includes('history-wal'));
  for (const route of ['metrics', 'report']) {
    seen[route].push(Buffer.from(await (await fetch(`${watcher.adminUrl}/${route}`)).arrayBuffer()));
  }
  for (const proxy of [watcher, pretty, recorder]) {
    await proxy.stop();
  }
  readHistory();
});

after(async () => {
  await Promise.all(stoppers.map((stop) => stop()));
  rmSync(folder, { recursive: true });
});

function assertNoWord(text, where) {
  const at = text.search(TRACES);
  assert.ok(at < 0, `${where} has a word: ${text.slice(Math.max(at - 150, 0), at + 50)}`);
}

function run(command, input) {
  const { status, stdout, stderr } = spawnSync(BINARY, [...command, '-'], { input, env: ENVIRONMENT });
  assert.equal(status, 0, stderr.toString());
  return { stdout, stderr };
}

/** The relay joins what arrives together, so the reads are cut again. */
function withManyReads(capture) {
  const body = Buffer.concat(capture.response.reads.map(bytesOf));
  const { atMs } = capture.response.reads[0] ?? {};
  const reads = cutUp(planter, body, 40).map((bytes) => ({ atMs, base64: bytes.toString('base64') }));
  return JSON.stringify({ ...capture, response: { ...capture.response, reads } });
}

test('a capture has every word, and a redacted one has none and the same findings', () => {
  const captures = readdirSync(`${folder}/captures`).map((name) =>
    JSON.parse(readFileSync(`${folder}/captures/${name}`)),
  );
  const capturedForms = new Set();
  let wordCount = 0;
  for (const { id, form, request, response } of exchanges) {
    const capture = captures.find(({ exchange }) => exchange.requestId === id);
    if (!capture) {
      assert.equal(form, 'other', `${id} has no capture`);
      continue;
    }
    capturedForms.add(form);
    const file = withManyReads(capture);
    const kept = new Set(readableCapture(file).match(WORDS));
    const sent = (readable(request) + readable(response)).match(WORDS);
    assert.deepEqual(sent.filter((word) => !kept.has(word)), []);
    wordCount += sent.length;

    const { stdout, stderr } = run(['redact'], file);
    const left = readableCapture(stdout);
    assertNoWord(left + stderr, `${id} (${form})`);
    assert.ok(left.includes(`"threadId":"thread-${id}"`), `${id} has lost its thread's id`);
    assert.equal(`${id} ${stderr}`, `${id} `);
  }
  assert.ok(capturedForms.size >= 6 && wordCount > 20 * ROUNDS);
});

const runs = exchanges.filter(({ form }) => form === 'sse' || form === 'protobuf');

for (const place of ['json', 'pretty', 'history', 'spans']) {
  const name = { json: 'the JSON log', pretty: 'the pretty log' }[place] ?? `the ${place}`;
  test(`${name}: the runs' ids, and no word`, () => {
    const text = readable(Buffer.concat(seen[place]));
    assertNoWord(text, name);
    const missing = runs.filter(({ id }) => !text.includes(id));
    assert.ok(missing.length <= (place === 'spans' ? runs.length / 5 : 0), `${missing.length} are missing`);
  });
}

for (const route of ['metrics', 'report']) {
  test(`/${route}: the findings, and no word`, () => {
    const text = readable(seen[route][0]);
    assertNoWord(text, route);
    assert.match(text, /AGUI504/);
  });
}
