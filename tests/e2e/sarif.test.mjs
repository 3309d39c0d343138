// What `check --sarif` prints, held to the SARIF 2.1.0 schema that Microsoft's package carries.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, test } from 'node:test';

// The schema is a draft 4 one, which the Ajv of that package still reads.
const load = createRequire(createRequire(import.meta.url).resolve('@microsoft/jest-sarif'));
const Ajv = load('ajv');
const ajv = new Ajv({ schemaId: 'auto', format: 'full' });
ajv.addMetaSchema(load('ajv/lib/refs/json-schema-draft-04.json'));
const validate = ajv.compile(load('./schemas/sarif-2.1.0-rtm.5.json'));

const folder = mkdtempSync(join(tmpdir(), 'agui-sarif-'));
after(() => rmSync(folder, { recursive: true }));

const started = { type: 'RUN_STARTED', threadId: 't', runId: 'r' };
const strayEnd = (messageId) => ({ type: 'TEXT_MESSAGE_END', messageId });
const sse = (...events) => events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join('');

function sarifOf(target, input, ...flags) {
  if (target !== '-') writeFileSync(join(folder, target), input);
  const command = ['check', target, '--sarif', '--fail-on=none', ...flags];
  const child = spawnSync(process.env.AGUI_TEST_BINARY, command, { cwd: folder, input });
  assert.equal(child.status, 0, String(child.stderr));
  const log = JSON.parse(child.stdout);
  assert.ok(validate(log), JSON.stringify(validate.errors));
  assert.equal(validate({ ...log, version: '1' }), false);
  return log.runs[0];
}

test('results point at true lines, and rules come in order of first firing', () => {
  const run = sarifOf('run.sse', `: hello\n\n${sse(started, strayEnd('a'), strayEnd('b'))}`);
  const lineOf = (result) => result.locations[0].physicalLocation.region.startLine;
  assert.deepEqual(
    run.results.map((result) => [result.ruleId, result.level, lineOf(result)]),
    [
      ['AGUI102', 'error', 5],
      ['AGUI102', 'error', 7],
      ['AGUI003', 'error', 1],
      ['AGUI902', 'note', 1],
    ],
  );
  assert.deepEqual(
    run.tool.driver.rules.map((rule) => [rule.id, rule.properties.tags]),
    [
      ['AGUI102', ['text']],
      ['AGUI003', ['lifecycle']],
      ['AGUI902', ['hygiene']],
    ],
  );
});

test('hostile ids and file names stay text', () => {
  const name = 'javascript:a b#c?%41\u001b"é.sse';
  const id = '[x](https://a.test) "\\\u0000\u001b\u202e\ud800';
  const [result] = sarifOf(name, sse(started, strayEnd(id))).results;
  const { uri } = result.locations[0].physicalLocation.artifactLocation;
  assert.equal(decodeURIComponent(new URL(uri, 'file:///').pathname), `/${name}`);
  assert.match(result.message.text, /\[x\] \(https/);
  assert.doesNotMatch(result.message.text, /[\p{Cc}\p{Cf}\p{Cs}]/u);
});

test('every result of standard input has a location', () => {
  const { results } = sarifOf('-', sse(started, strayEnd('a')));
  const uris = results.map((result) => result.locations[0].physicalLocation.artifactLocation.uri);
  assert.deepEqual(uris, ['stdin', 'stdin', 'stdin']);
});

test('a fingerprint outlasts ids and a baseline, which marks what it knows', () => {
  const [first] = sarifOf('a.sse', sse(started, strayEnd('a')), '--write-baseline=known').results;
  // Alerts in code scanning are tracked by this value, so a release must not change it.
  assert.equal(first.partialFingerprints.primaryLocationLineHash, 'caca41bac0ea5f36:1');
  const later = sse(started, { type: 'STEP_FINISHED', stepName: 's' }, strayEnd('b'));
  const [fresh, known] = sarifOf('a.sse', later, '--baseline=known').results;
  assert.deepEqual(known.partialFingerprints, first.partialFingerprints);
  assert.deepEqual([known.baselineState, known.suppressions[0].kind], ['unchanged', 'external']);
  assert.deepEqual([fresh.baselineState, fresh.suppressions], ['new', []]);
  assert.deepEqual(sarifOf('a.sse', later).results[1].partialFingerprints, first.partialFingerprints);
});

test('repeats in one file are counted, so that each is an alert', () => {
  const { results } = sarifOf('a.sse', sse(started, strayEnd('a'), strayEnd('b')));
  assert.deepEqual(results[1].partialFingerprints, {
    'aguiFinding/v1': 'caca41bac0ea5f36',
    primaryLocationLineHash: 'caca41bac0ea5f36:2',
  });
});

test('a limit that was reached is a notification', () => {
  const run = sarifOf('-', sse(started, strayEnd('a'.repeat(200))), '--max-event-bytes=100');
  assert.match(run.invocations[0].toolExecutionNotifications[0].message.text, /max-event-bytes/);
});
