import * as imported from 'agui-validate';
import { createValidator, validateRecording } from 'agui-validate';
import * as formats from 'agui-validate/report';
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import test from 'node:test';

const broken = readFileSync('streams/broken.jsonl', 'utf8');
const rules = (diagnostics) => diagnostics.map(({ rule }) => rule);

test('import and require give the same functions', () => {
  const required = createRequire(import.meta.url)('agui-validate');
  assert.ok(required.validateEndpoint);
  for (const name in required) assert.equal(imported[name], required[name], name);
});

test('an event may be the bytes of its JSON', () => {
  const lines = broken.trim().split('\n');
  const bytes = lines.map((line) => Buffer.from(line));
  assert.deepEqual(validateRecording(bytes), validateRecording(lines));
});

test('bytes that are not UTF-8 are judged as they are', () => {
  const event = Buffer.from('{"type":"RUN_STARTED","threadId":"\xe9","runId":"r"}', 'latin1');
  assert.deepEqual(rules(createValidator().feed(event)), ['AGUI1502']);
  assert.deepEqual(validateRecording([event]).summary, validateRecording(event).summary);
  assert.deepEqual(rules(createValidator().feed(Buffer.alloc(0))), ['AGUI502']);
  assert.throws(() => validateRecording(new DataView(event.buffer)), TypeError);
});

test('feed, finalize and report', () => {
  const { feed, finalize, report } = createValidator();
  assert.deepEqual(feed(JSON.parse(broken.split('\n')[0])), []);
  const found = [...feed('{\0\ud800'), ...feed(undefined)];
  assert.deepEqual(rules(found), ['AGUI502', 'AGUI502']);
  assert.deepEqual([found[1].eventIndex, found[1].line], [2, 3]);
  assert.deepEqual(report(), report());
  assert.deepEqual(report().diagnostics, found);
  assert.deepEqual(rules(finalize()), ['AGUI003']);
  assert.deepEqual([finalize(), feed('{')], [[], []]);
  assert.deepEqual(report().summary, { errors: 3, warnings: 0, info: 0 });
  assert.equal(report().eventCount, 3);
  assert.ok(rules(report().skipped).includes('AGUI506'));
});

test('the request is held against the run', () => {
  const request = { threadId: 't1', runId: 'other', messages: [] };
  assert.ok(rules(validateRecording(broken, { request }).diagnostics).includes('AGUI1001'));
});

test('totals count findings that are not listed', () => {
  const events = Array(5).fill('{');
  const report = validateRecording(events, { spec: '0.x', limits: { 'max-findings': 2 } });
  assert.equal(report.diagnostics.length, 2);
  assert.deepEqual(report.summary, validateRecording(events, { spec: '0.x' }).summary);
});

test('bad options name their cause', () => {
  for (const [options, cause] of [
    [{ spec: '2' }, /unknown spec '2'/],
    [{ features: [null] }, /unknown feature 'null'/],
    [{ features: 'shared-state' }, /array of names/],
    [{ severityOverrides: { AGUI0: 'off' } }, /AGUI0/],
    [{ severityOverrides: { AGUI203: 'loud' } }, /loud/],
    [{ limits: { 'max-fun': 1 } }, /max-fun/],
    [{ limits: { 'max-ids': -1 } }, /max-ids/],
    [{ limits: { 'max-ids': 'many' } }, /wrong type/],
  ]) {
    assert.throws(() => createValidator(options), cause);
  }
});

test('formats', () => {
  const report = validateRecording(`\n${broken}`);
  const [result] = formats.toSarif(report, { artifactUri: 'run.jsonl' }).runs[0].results;
  assert.deepEqual(result.locations[0].physicalLocation.region, { startLine: 4 });
  assert.match(formats.toJUnit(report, { name: '<run>' }), /name="&lt;run&gt;".* failures="1"/);
  assert.deepEqual(formats.toJsonReport(report).diagnostics, report.diagnostics);
  assert.match(formats.formatReportSummary(report), /^1 error, 0 warnings, 0 info across 3/);
  assert.ok(formats.formatReportSummary({ ...report }, { color: true }).includes('\x1b['));
  assert.match(formats.formatDiagnosticLine(report.diagnostics[0]), /^✖ AGUI203.*\n.*https.*$/);
  assert.match(formats.formatGroupedDiagnostics(report.diagnostics), /×1/);
  assert.throws(() => formats.toSarif({}), /no diagnostics/);
});

test('symptoms are marked and counted, even past the limit on findings', () => {
  const saidTwice = readFileSync('streams/said-twice.jsonl', 'utf8');
  const { diagnostics, summary } = validateRecording(saidTwice);
  assert.deepEqual(rules(diagnostics.filter(({ symptom }) => symptom)), ['AGUI2005']);
  assert.deepEqual(summary, { errors: 0, warnings: 0, info: 2, symptoms: 1 });
  const cut = validateRecording(saidTwice + saidTwice.replace(/"([mr])1"/g, '"$12"'), {
    limits: { 'max-findings': 1 },
  });
  assert.deepEqual([cut.diagnostics.length, cut.summary.symptoms], [1, 2]);
  assert.ok(!('symptoms' in validateRecording(saidTwice, { symptoms: 'off' }).summary));
  assert.throws(() => validateRecording(saidTwice, { symptoms: 'loud' }), RangeError);
});

test('a catalog may be an object or JSON, and a bad one is refused with the place', () => {
  const catalog = { catalogId: 'shop', components: { Price: { required: ['amount'] } } };
  const components = [{ id: 'root', component: 'Price' }];
  const stream = [
    { version: 'v0.9', createSurface: { surfaceId: 's', catalogId: 'shop' } },
    { version: 'v0.9', updateComponents: { surfaceId: 's', components } },
  ];
  const found = (a2uiCatalogs) => rules(validateRecording(stream, { a2uiCatalogs }).diagnostics);
  assert.deepEqual(found([]), []);
  const json = JSON.stringify(catalog);
  for (const form of [catalog, json, Buffer.from(`\ufeff${json}`)]) {
    assert.deepEqual(found([form]), ['MISSING_PROPERTY']);
  }
  assert.throws(() => found(catalog), /must be an array/);
  assert.throws(() => found(['']), /the catalog is empty/);
  assert.throws(() => found([catalog, '{"catalogId": 7}']), {
    name: 'RangeError',
    message: /^a2uiCatalogs\[1\]: line 1, column 15: '\/catalogId'/,
  });
});
