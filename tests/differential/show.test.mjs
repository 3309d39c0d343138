// `show --json` against the messages and state of @ag-ui/client. docs/show.md has the method.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { before, it } from 'node:test';
import { Worker } from 'node:worker_threads';

import { EDIT_NAMES } from './chat-messages.mjs';
import { TASK_NAMES } from './chats.mjs';

const CHATS = Number(process.env.AGUI_DIFFERENTIAL_CHATS ?? 20_000);
const FIRST_SEED = Number(process.env.AGUI_DIFFERENTIAL_SEED ?? 1);
const THREADS = 2;

const FEATURES = [
  ...TASK_NAMES,
  ...EDIT_NAMES,
  ...['chunks', 'metadata', 'echo', 'several runs', 'authoritative activity types'],
  ...['reused message id', 'reused call id', 'result again', 'long id'],
  ...['unknown member', 'unknown role', 'unknown part', 'binary part', 'null in a part'],
  ...['lone surrogate', 'split surrogate pair', 'huge number'],
  ...['failed state patch', 'failed activity patch', 'misspelt type', 'cut stream', 'failure'],
];

let outcomes;
const countOf = (feature) => outcomes.reduce((sum, { counts }) => sum + (counts[feature] ?? 0), 0);

before(async () => {
  const count = Math.ceil(CHATS / THREADS);
  const shares = Array.from({ length: THREADS }, async (_, thread) => {
    const workerData = { firstSeed: FIRST_SEED + thread * count, count };
    const worker = new Worker(new URL('show-worker.mjs', import.meta.url), { workerData });
    return (await once(worker, 'message'))[0];
  });
  outcomes = await Promise.all(shares);
});

it('shows what the client holds', () => {
  const seeds = outcomes.flatMap(({ differing }) => differing);
  const examples = outcomes.flatMap(({ example }) => (example ? [JSON.stringify(example)] : []));
  assert.ok(
    seeds.length === 0,
    `${seeds.length} differ, as seeds ${seeds.slice(0, 10)} do. Cut down:\n${examples.join('\n')}`,
  );
  assert.ok(outcomes.reduce((sum, { compared }) => sum + compared, 0) >= CHATS);
});

it('meets each feature often, and mostly in chats that the client accepts', (test) => {
  test.diagnostic(FEATURES.map((feature) => `${feature}: ${countOf(feature)}`).join(', '));
  assert.deepEqual(
    FEATURES.filter((feature) => countOf(feature) < CHATS / 1000),
    [],
  );
  assert.ok(countOf('failure') < CHATS / 4);
});
