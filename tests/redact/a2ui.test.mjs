// A redacted capture of A2UI draws the findings of the original, and has none of its words.
// AGUI_TEST_SEED and AGUI_TEST_ROUNDS widen a run.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';

import { extractA2UICatalogSchemas } from '@copilotkit/shared';

import { damage } from '../a2ui/damage.mjs';
import { examples, officialCatalogs } from '../a2ui/examples.mjs';
import { Random } from '../differential/random.mjs';
import { bytesOf } from './wire.mjs';

const ROUNDS = Number(process.env.AGUI_TEST_ROUNDS ?? 100);
const RUN = { threadId: 't1', runId: 'r1' };
const json = JSON.stringify;

function captureOf(request, payloads) {
  const text = payloads.map((each) => `data: ${json(each)}\n\n`).join('');
  const headers = { 'content-type': 'application/json', accept: 'text/event-stream' };
  const body = { text: json(request) };
  return {
    format: 'agui-proxy-capture',
    version: 1,
    settings: {},
    request: { method: 'POST', path: '/agent', headers, body, cut: false, sent: { atMs: 0 } },
    response: {
      status: 200,
      headers: { 'content-type': 'text/event-stream' },
      hasContentLength: false,
      began: { atMs: 0 },
      reads: [{ atMs: 1, text }],
      cut: false,
    },
    ending: { kind: 'complete', atMs: 1 },
  };
}

/** A run with an activity for each list of messages. */
function runOf(lists, catalog, more = {}) {
  const context = catalog ? [{ description: 'A2UI Component Schema', value: json(catalog) }] : [];
  const activities = lists.map((messages, i) => ({
    type: 'ACTIVITY_SNAPSHOT',
    messageId: `a${i}`,
    activityType: 'a2ui-surface',
    content: { a2ui_operations: messages },
  }));
  return captureOf({ ...RUN, messages: [], tools: [], context, ...more }, [
    { type: 'RUN_STARTED', ...RUN },
    ...activities,
    { type: 'RUN_FINISHED', ...RUN },
  ]);
}

function command(args, input) {
  const options = { input: json(input), encoding: 'utf8', maxBuffer: 1 << 26 };
  return spawnSync(process.env.AGUI_TEST_BINARY, args, options);
}

/** Asserts that no finding differs. Gives the rules of A2UI's findings, and both bodies. */
function redacted(capture) {
  const { status, stdout, stderr } = command(['redact', '-'], capture);
  assert.deepEqual([status, stderr], [0, '']);
  const copy = JSON.parse(stdout);
  const { diagnostics } = JSON.parse(command(['check', '-', '--json'], copy).stdout);
  return {
    rules: diagnostics.map(({ rule }) => rule).filter((rule) => !/^AGUI(902|1\d+)$/.test(rule)),
    isHealthy: diagnostics.every(({ severity }) => severity === 'info'),
    request: bytesOf(copy.request.body).toString(),
    response: copy.response.reads.map(bytesOf).join(''),
  };
}

const ALL = examples.map(({ messages }) => messages);
const DECLARED = officialCatalogs.map((catalog) => extractA2UICatalogSchemas(catalog));

test('the official examples stay healthy', () => {
  assert.ok(redacted(runOf(ALL)).isHealthy);
});

test('they gain nothing under a declared catalog, in either form', () => {
  const files = ['v0_9', 'v1_0'].map((version) => {
    const path = `../../node_modules/@a2ui/web_core/src/${version}/schemas/catalogs/basic/catalog.json`;
    return JSON.parse(readFileSync(new URL(path, import.meta.url)));
  });
  [...DECLARED, ...files].forEach((catalog) => redacted(runOf(ALL, catalog)));
});

test('damaged examples keep their findings', () => {
  const random = new Random(process.env.AGUI_TEST_SEED ?? 'a2ui');
  for (let done = 0; done < ROUNDS; done += 50) {
    const lists = Array.from({ length: 100 }, (_, i) => {
      const renamed = (key, value) => (key === 'surfaceId' ? `s${i}` : value);
      const messages = JSON.parse(json(random.pick(ALL)), renamed);
      damage(random, messages);
      return messages;
    });
    const { rules } = redacted(runOf(lists, done % 100 ? random.pick(DECLARED) : undefined));
    assert.ok(rules.length > 30);
  }
});

test("CopilotKit's catalog loses its prose, and nothing else", () => {
  const [catalog] = DECLARED;
  const { request } = redacted(runOf([], catalog));
  const bare = (each) => json(each, (key, value) => (/^(description|default)$/.test(key) ? 0 : value));
  assert.equal(bare(JSON.parse(JSON.parse(request).context[0].value)), bare(catalog));
  assert.match(json(catalog), / the /);
  assert.doesNotMatch(request, / the /);
});

const PROPERTIES = {
  size: { $ref: 'urn:shop#/$defs/Size' },
  tags: { type: 'array', items: { enum: ['new', 'sale'] } },
  columns: { enum: [2, 4, 12] },
  stars: { type: 'number', minimum: 0, maximum: 5, multipleOf: 0.5 },
  year: { type: 'integer', minimum: 1900, exclusiveMaximum: 2100 },
  share: { type: 'number', exclusiveMinimum: 0.7, maximum: 0.8 },
  day: { type: 'string', format: 'date', default: 'quokka', examples: ['quokka'] },
  mail: { type: 'string', format: 'email', title: 'quokka' },
  booking: { type: 'string', pattern: '^BK-[A-Z]{6}-\\d{4}$', description: 'quokka' },
  link: { type: 'string', pattern: '^https://' },
  label: { $ref: 'common_types.json#/$defs/DynamicString' },
  rows: { $ref: 'common_types.json#/$defs/ChildList' },
  extra: {},
};
const SHOP = {
  $id: 'urn:shop',
  catalogId: 'shop',
  instructions: 'quokka',
  components: {
    Offer: { type: 'object', properties: PROPERTIES, dependentRequired: { share: ['stars'] } },
    Badge: { type: 'object', allowedParents: ['Shelf'] },
  },
  $defs: { Size: { enum: ['small', 'large'] } },
  functions: [
    {
      name: 'shout',
      description: 'quokka',
      returnType: 'string',
      parameters: { properties: { tone: { const: 'loud' } }, required: ['tone'] },
    },
    { name: 'count', returnType: 'number', parameters: {} },
  ],
  theme: { accent: { type: 'string', pattern: '^#[0-9a-f]{6}$' } },
};
const WORDS = /quokka|QUOKKA|4539|1987|09-28|c0ffee|0\.7391/;

function offer(properties, { theme, others = [], data = {} } = {}) {
  const components = [{ id: 'root', component: 'Offer', ...properties }, ...others];
  const messages = [
    { createSurface: { surfaceId: 's', catalogId: 'shop', theme } },
    { updateComponents: { surfaceId: 's', components } },
    { updateDataModel: { surfaceId: 's', value: data } },
  ];
  const found = redacted(runOf([messages.map((each) => ({ version: 'v0.9', ...each }))], SHOP));
  assert.doesNotMatch(found.request + found.response, WORDS);
  return found;
}

test("values that fit a client's catalog still do, and only its options stay", () => {
  const { rules, response } = offer(
    {
      size: 'large',
      tags: ['sale', 'new'],
      columns: 12,
      stars: 4.5,
      year: 1987,
      share: 0.7391,
      day: '1987-09-28',
      mail: 'quokkañ@quokka.example',
      booking: 'BK-QUOKKA-4539',
      link: `https://quokka.example/${'quokka/'.repeat(40)}`,
      label: { call: 'shout', args: { tone: 'loud' }, returnType: 'string' },
      extra: [{ note: 'small', call: 'quokka', catalogId: 'quokka', card: 4539 }],
    },
    { theme: { accent: '#c0ffee' } },
  );
  assert.deepEqual(rules, []);
  assert.match(response, /"size":"large","tags":\["sale","new"\],"columns":12,/);
  assert.match(response, /"day":"1111-11-11".*"booking":"BK-AAAAAA-1111".*"call":"shout"/);
  assert.doesNotMatch(response, /small/);
});

test('values that miss it still do', () => {
  for (const properties of [
    { size: 'quokka', tags: ['new', 'quokka'], columns: 3 },
    { stars: 4.4, year: 4539, share: 0.8001 },
    { day: '1987-19-28', mail: 'quokka', booking: 'BK-QUOKKA-45390', link: 'http://quokka' },
  ]) {
    assert.deepEqual(
      offer(properties).rules,
      Object.keys(properties).map(() => 'INVALID_PROPERTY'),
    );
  }
  for (const label of [
    { call: 'quokka', args: {} },
    { call: 'count', args: {} },
    { call: 'shout', args: { tone: 'quokka' } },
  ]) {
    assert.deepEqual(offer({ label }).rules, ['INVALID_PROPERTY']);
  }
  assert.equal(offer({}, { theme: { accent: '#quokka' } }).rules.length, 1);
});

test('a template under any name keeps its path, and a type its allowed parents', () => {
  const others = [{ id: 'row', component: 'Badge' }];
  const data = { offers: 'quokka' };
  const { rules } = offer({ rows: { componentId: 'row', path: '/offers' } }, { others, data });
  assert.equal(rules.length, 2, rules);
});

test('JSON in a string of v0.8 keeps its keys', () => {
  const text = { Text: { text: { path: '/user/nmae' } } };
  const contents = [{ key: 'user', valueString: json({ name: 'quokka', card: 4539 }) }];
  const { rules, response } = redacted(
    captureOf({}, [
      { surfaceUpdate: { surfaceId: 's', components: [{ id: 'top', component: text }] } },
      { dataModelUpdate: { surfaceId: 's', contents } },
      { beginRendering: { surfaceId: 's', root: 'top', styles: { primaryColor: '#c0ffee' } } },
    ]),
  );
  assert.equal(rules.length, 1, rules);
  assert.doesNotMatch(response, WORDS);
});

test("the client's messages keep their findings, wherever they stand", () => {
  const action = {
    name: 'quokka',
    surfaceId: 's',
    sourceComponentId: 'buy',
    timestamp: '1987-09-28T10:30:59.250Z',
    context: { name: 'quokka', timestamp: '1987-09-28' },
  };
  const error = { code: 'VALIDATION_FAILED', surfaceId: 's', path: '/quokka', message: 'quokka' };
  const update = { version: 'v0.9', updateDataModel: { surfaceId: 's', value: {} } };
  const create = { version: 'v0.9', createSurface: { surfaceId: 's', catalogId: 'shop' } };
  for (const [message, count] of [
    [{ version: 'v0.9', action }, 0],
    [{ userAction: action }, 0],
    [{ version: 'v0.9', action: { ...action, timestamp: 'quokka' } }, 1],
    [{ version: 'v0.9', error }, 1],
  ]) {
    for (const capture of [
      captureOf({}, [create, message]),
      captureOf(message, [message.error ? create : update]),
      runOf([], undefined, { forwardedProps: { a2uiAction: message } }),
    ]) {
      const { rules, request, response } = redacted(capture);
      assert.equal(rules.length, count, `${rules} for ${json(capture)}`);
      assert.doesNotMatch(request + response, WORDS);
    }
  }
});

test('a pattern that is too costly to fit leaves no words', () => {
  const catalog = {
    catalogId: 'shop',
    components: { Offer: { properties: { note: { pattern: '^(?=.*-$)(\\w+\\w+\\w+\\w+!|.*)$' } } } },
  };
  const components = Array.from({ length: 200 }, (_, i) => {
    return { id: `c${i}`, component: 'Offer', note: `${'quokka'.repeat(5)}${i}-` };
  });
  const messages = [
    { version: 'v0.9', createSurface: { surfaceId: 's', catalogId: 'shop' } },
    { version: 'v0.9', updateComponents: { surfaceId: 's', components } },
  ];
  const { status, stdout } = command(['redact', '-'], runOf([messages], catalog));
  assert.equal(status, 0);
  const response = JSON.parse(stdout).response.reads.map(bytesOf).join('');
  const fitted = response.match(/"1+-"/g).length;
  assert.ok(fitted < components.length, 'the work ran out');
  assert.doesNotMatch(response, /quo|kka/);
});
