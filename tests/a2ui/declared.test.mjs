// The catalog as CopilotKit declares it in a request, with the renderer's examples.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { extractA2UICatalogSchemas } from '@copilotkit/shared';

import { runCheck, scratchFile } from '../support/check.mjs';
import { examples, officialCatalogs, refusalOf } from './examples.mjs';

const RUN = { threadId: 't', runId: 'r' };

/** One run with an activity for each list, under an id that only the request explains. */
async function judge(t, catalog, lists) {
  const value = JSON.stringify({ ...extractA2UICatalogSchemas(catalog), catalogId: 'own' });
  const request = {
    ...RUN,
    messages: [],
    context: [{ description: 'A2UI Component Schema', value }],
  };
  const activities = lists.map((messages, i) => ({
    type: 'ACTIVITY_SNAPSHOT',
    messageId: `a${i}`,
    activityType: 'a2ui-surface',
    content: {
      a2ui_operations: JSON.parse(JSON.stringify(messages), (key, inner) =>
        key === 'surfaceId' ? `s${i}` : key === 'catalogId' ? 'own' : inner,
      ),
    },
  }));
  const events = [{ type: 'RUN_STARTED', ...RUN }, ...activities, { type: 'RUN_FINISHED', ...RUN }];
  const { report } = await runCheck(
    await scratchFile(t, JSON.stringify(events)),
    ...['--request', await scratchFile(t, JSON.stringify(request))],
  );
  return {
    alarms: report.diagnostics.filter(({ severity, symptom }) => severity !== 'info' || symptom),
    skipped: report.skipped.filter(({ rule }) => !rule.startsWith('AGUI')),
  };
}

for (const catalog of officialCatalogs) {
  test(`the examples are quiet, and judged in full, with ${catalog.id} declared`, async (t) => {
    const lists = examples
      .map(({ messages }) => messages)
      .filter((messages) => !refusalOf(structuredClone(messages), [catalog]));
    assert.ok(lists.length >= 7);
    assert.deepEqual(await judge(t, catalog, lists), { alarms: [], skipped: [] });
  });
}

test('the common types and functions that come with it are used', async (t) => {
  const [catalog] = officialCatalogs;
  const check = { condition: { call: 'email', args: {} }, message: 'No.' };
  const components = [
    { id: 'root', component: 'Modal', trigger: 'open', content: 'gone' },
    { id: 'open', component: 'Button', child: 'label', action: { event: 'go' }, checks: [check] },
    { id: 'label', component: 'Text', text: { call: 'required', args: { value: 1 } } },
  ];
  const list = [
    { version: 'v0.9', createSurface: { surfaceId: 's', catalogId: catalog.id } },
    { version: 'v0.9', updateComponents: { surfaceId: 's', components } },
  ];
  const { alarms } = await judge(t, catalog, [list]);
  assert.deepEqual(
    alarms.map(({ rule, pointer }) => `${rule} ${pointer.split('/components/')[1]}`),
    [
      'INVALID_PROPERTY 1/action/event',
      'INVALID_PROPERTY 1/checks/0/condition/args',
      'INVALID_PROPERTY 2/text',
      'MISSING_CHILD 0/content',
    ],
  );
});
