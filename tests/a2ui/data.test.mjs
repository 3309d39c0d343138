// The validator and @a2ui/web_core apply the same random updates to a data model. They must refuse
// the same ones, and a template then shows what each has at some path.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { MessageProcessor } from '@a2ui/web_core';

import { Random } from '../differential/random.mjs';
import { runProgram, scratchFile } from '../support/check.mjs';
import { officialCatalogs } from './examples.mjs';

const COUNT = 1000;
const STEPS = ['a', 'a', 'b', '0', '0', '1', '3', '01', '-', 'x~1y'];
const VALUES = [null, 1, 'text', true, [], {}, [{ a: 1 }, []], { a: { b: [0] }, 'x/y': 'text' }];

const pathOf = (random, least) =>
  `/${random.several(least, 3, () => random.pick(STEPS)).join('/')}`;

function kindOf(value) {
  if (value === undefined || value === null || Array.isArray(value)) return undefined;
  return typeof value === 'object' ? 'an object' : `a ${typeof value}`;
}

function trialOf(seed) {
  const random = new Random(seed);
  const [version, catalog] = random.pick([
    ['v0.9', officialCatalogs[0]],
    ['1.0', officialCatalogs[2]],
  ]);
  const surfaceId = `s${seed}`;
  const updates = random.several(1, 5, () => ({
    surfaceId,
    path: pathOf(random, random.chance(0.2) ? 0 : 1),
    value: version === 'v0.9' && random.chance(0.1) ? undefined : random.pick(VALUES),
  }));
  const path = random.pick([random.pick(updates).path, pathOf(random, 1)]);
  const components = [
    { id: 'root', component: 'List', children: { componentId: 'row', path } },
    { id: 'row', component: 'Divider' },
  ];
  const messages = JSON.parse(
    JSON.stringify([
      { version, createSurface: { surfaceId, catalogId: catalog.id } },
      { version, updateComponents: { surfaceId, components } },
      ...updates.map((updateDataModel) => ({ version, updateDataModel })),
    ]),
  );
  const renderer = new MessageProcessor([catalog]);
  for (const [index, message] of messages.entries()) {
    try {
      renderer.processMessages([structuredClone(message)]);
    } catch {
      return { messages, expected: `refused ${index}` };
    }
  }
  return { messages, expected: kindOf(renderer.getSurface(surfaceId).dataModel.get(path)) };
}

test('updates are refused, and leave values, as in the renderer', async (t) => {
  t.mock.method(console, 'error', () => {});
  const trials = Array.from({ length: COUNT }, (_, seed) => trialOf(seed));
  const lines = trials.map(({ messages }) => JSON.stringify(messages)).join('\n');
  const { out } = await runProgram('check', '--json', await scratchFile(t, lines));
  const found = [];
  for (const { rule, eventIndex, pointer, message } of JSON.parse(out).diagnostics) {
    if (rule !== 'AGUI2023') {
      found[eventIndex] =
        rule === 'AGUI2022'
          ? /leads to (an? \w+)/.exec(message)[1]
          : `refused ${pointer.split('/')[1]}`;
    }
  }
  for (const [seed, { messages, expected }] of trials.entries()) {
    assert.equal(found[seed], expected, `seed ${seed}: ${JSON.stringify(messages.slice(1))}`);
  }
  assert.ok(new Set(found).size > 8);
});
