// What the package must get right because it is WebAssembly, and its newer exports.
import { EventEncoder } from '@ag-ui/encoder';
import { CATALOG, createValidator, RULES, validateFile, validateRecording } from 'agui-validate';
import { formatReport } from 'agui-validate/report';
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import test from 'node:test';
import { brotliCompressSync, gzipSync } from 'node:zlib';

const broken = readFileSync('streams/broken.jsonl', 'utf8');
const STARTED = { type: 'RUN_STARTED', threadId: 't', runId: 'r', timestamp: 1 };
const FINISHED = { ...STARTED, type: 'RUN_FINISHED' };
const PROTOBUF = 'application/vnd.ag-ui.event+proto';
const SURFACE = { surfaceId: 's', components: [{ id: 'root', component: 'Price' }] };
const A2UI = [
  { version: 'v0.9', createSurface: { surfaceId: 's', catalogId: 'shop' } },
  { version: 'v0.9', updateComponents: SURFACE },
];
const rules = ({ diagnostics }) => diagnostics.map(({ rule }) => rule);

/** Calls `made` with each instance's exports, and lets it replace them, until the test ends. */
function watchInstances(t, made) {
  const { Instance } = WebAssembly;
  WebAssembly.Instance = function (...values) {
    const { exports } = new Instance(...values);
    return { exports: { ...exports, ...made(exports) } };
  };
  t.after(() => (WebAssembly.Instance = Instance));
}

/** A large event makes the shared instance too large to be shared any longer. */
function retireTheInstance() {
  validateRecording([{ type: 'CUSTOM', name: 'a.b', value: 'x'.repeat(8 << 20) }]);
}

test('the catalog', () => {
  assert.equal(RULES.size, CATALOG.rules.length);
  const rule = RULES.get('AGUI203');
  assert.ok(CATALOG.rules.includes(rule));
  assert.deepEqual([rule.severity, rule.checkedIn], ['error', 'core']);
});

test('validateFile takes the options of a recording', () => {
  const catalog = { catalogId: 'shop', components: { Price: { required: ['amount'] } } };
  const essence = ({ diagnostics, summary, skipped }) => [rules({ diagnostics }), summary, skipped];
  for (const [text, options] of [
    [broken, { spec: '0.x' }],
    [broken, { severityOverrides: { AGUI203: 'warning' } }],
    [broken, { features: ['shared-state', 'agentic-chat'] }],
    [broken, { limits: { 'max-event-bytes': 70 } }],
    [broken, { request: { threadId: 't1', runId: 'other', messages: [] } }],
    [readFileSync('streams/said-twice.jsonl', 'utf8'), { symptoms: 'error' }],
    [A2UI.map((each) => JSON.stringify(each)).join('\n'), { a2uiCatalogs: [catalog] }],
  ]) {
    const found = essence(validateFile(text, options));
    assert.deepEqual(found, essence(validateRecording(text, options)));
    assert.notDeepEqual(found, essence(validateFile(text)));
  }
  assert.throws(() => validateFile(broken, { spec: '2' }), RangeError);
  assert.throws(() => validateFile([STARTED]), TypeError);
  assert.throws(() => validateFile(Buffer.from(`\ufeff${broken}`, 'utf16le')), /UTF-16/);
});

test('each compression is undone', () => {
  const body = Buffer.from(broken.replace(/.+/g, 'data: $&\n'));
  // A frame of one block that is stored as it is.
  const zstd = Buffer.from([0x28, 0xb5, 0x2f, 0xfd, 0, 0, 0, 0, 0]);
  zstd.writeUIntLE((body.length << 3) | 1, 6, 3);
  for (const [encoding, bytes] of [
    ['gzip', gzipSync(body)],
    ['br', brotliCompressSync(body)],
    ['zstd', Buffer.concat([zstd, body])],
  ]) {
    const head = `HTTP/2 200\ncontent-type: text/event-stream\ncontent-encoding: ${encoding}\n\n`;
    assert.deepEqual(rules(validateFile(Buffer.concat([Buffer.from(head), bytes]))), ['AGUI203']);
  }
});

test('an event of any size arrives whole, in any script', () => {
  for (const length of [21_000, 21_845, 21_846, 65_536, 300_000]) {
    const text = JSON.stringify({ type: 'CUSTOM', name: 'a.b', value: '\u20ac'.repeat(length) });
    for (const event of [text, Buffer.from(text)]) {
      assert.deepEqual(rules(validateRecording([STARTED, event, FINISHED])), []);
    }
  }
});

test('the deepest input that the limits allow fits the stack', () => {
  const limits = { 'max-nesting': 65_536, 'max-state-depth': 1024 };
  const nested = (depth) => '{"a":'.repeat(depth) + '1' + '}'.repeat(depth);
  for (const depth of [1000, 60_000]) {
    const state = `{"type":"STATE_SNAPSHOT","snapshot":${nested(depth)}}`;
    const operations = `{"op":"copy","from":"/a","path":"/b"},
      {"op":"test","path":"/b","value":${nested(depth - 1)}},
      {"op":"remove","path":"${'/a'.repeat(depth)}"}`;
    const delta = `{"type":"STATE_DELTA","delta":[${operations}]}`;
    const report = validateRecording([STARTED, state, delta, state, FINISHED], { limits });
    assert.deepEqual([report.summary.errors, 'unchecked' in report], [0, depth > 1024]);
  }
});

test('so do the deepest protobuf, schema and report', () => {
  let snapshot = 1;
  for (let depth = 0; depth < 330; depth++) snapshot = { a: snapshot };
  const encoder = new EventEncoder({ accept: PROTOBUF });
  const events = [STARTED, { type: 'STATE_SNAPSHOT', snapshot }, FINISHED];
  const frames = events.map((event) => encoder.encodeBinary(event));
  const head = Buffer.from(`HTTP/2 200\ncontent-type: ${PROTOBUF}\n\n`);
  const { eventCount, unchecked } = validateFile(Buffer.concat([head, ...frames]));
  assert.deepEqual([eventCount, unchecked], [3, undefined]);

  const loop = { anyOf: [{ allOf: [{ $ref: '#/components/Price' }] }] };
  const a2uiCatalogs = [{ catalogId: 'shop', components: { Price: loop } }];
  assert.ok(validateRecording(A2UI, { a2uiCatalogs }).unchecked);

  const extra = JSON.parse('['.repeat(2040) + ']'.repeat(2040));
  assert.match(formatReport({ ...validateRecording(broken), extra }), /AGUI203/);
});

test('finished validators need no more memory, and dropped ones leave theirs', async (t) => {
  const memories = [];
  watchInstances(t, ({ memory }) => void memories.push(new WeakRef(memory)));
  retireTheInstance();
  const kept = createValidator();
  kept.feed(STARTED);
  for (let count = 0; count < 10_000; count++) validateRecording([STARTED, FINISHED]);
  for (let count = 0; count < 300; count++) validateFile(broken);
  assert.equal(memories.length, 1);

  for (let count = 0; count < 10_000; count++) createValidator().feed(STARTED);
  assert.ok(memories.length > 2);
  await new Promise((resolve) => setImmediate(resolve));
  globalThis.gc();
  // That of the validator that is kept, and the newest.
  assert.ok(memories.filter((each) => each.deref()).length <= 2);
  assert.deepEqual([kept.feed(FINISHED), kept.finalize()], [[], []]);
});

test('a trap fails the validators that shared its memory, and no later one', (t) => {
  let traps = false;
  watchInstances(t, ({ feed_event: feed }) => ({
    // An address outside the memory.
    feed_event: (validator, ...values) => feed(traps ? -64 : validator, ...values),
  }));
  retireTheInstance();
  const [first, neighbour, finished] = [createValidator(), createValidator(), createValidator()];
  finished.finalize();
  traps = true;
  assert.throws(() => first.feed(STARTED), /crashed.*out of bounds/);
  traps = false;
  assert.throws(() => neighbour.feed(STARTED), /crashed/);
  assert.throws(() => neighbour.report(), /crashed/);
  assert.equal(finished.report().eventCount, 0);
  assert.deepEqual(rules(validateRecording(broken)), ['AGUI203']);
});
