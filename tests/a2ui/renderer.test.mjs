// The validator and @a2ui/web_core judge the same damaged examples. Whatever the renderer refuses
// must draw a warning, and what it accepts no error of form. docs/a2ui.md explains each exception.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { test } from 'node:test';

import { Random } from '../differential/random.mjs';
import { BINARY } from '../support/proxy.mjs';
import { damage, DAMAGE_KINDS } from './damage.mjs';
import { examples, refusalOf } from './examples.mjs';

const COUNT = Number(process.env.AGUI_DIFFERENTIAL_SURFACES ?? 20000);
const FIRST_SEED = Number(process.env.AGUI_DIFFERENTIAL_SEED ?? 1);
const FILES_AT_ONCE = 1000;

// The renderer is not asked about the graph, and it does not know where a template is.
const OF_THE_GRAPH = /^(MISSING_ROOT|MISSING_CHILD|UNREACHABLE_COMPONENT|AGUI\d+)$/;
const isOfForm = ({ rule, message }) =>
  !OF_THE_GRAPH.test(rule) && !/no template is around/.test(message);

/** By the words that the manual has for each. */
const EXCEPTIONS = {
  'A type that an official catalog lacks': ({ refusal, findings }) =>
    /^Unknown component type/.test(refusal) &&
    findings.some(({ rule }) => rule === 'UNKNOWN_COMPONENT'),
  'A catalog that is not known here': ({ refusal }) => /^Catalog not found/.test(refusal),
  'A loop that is gone when the list ends': ({ refusal, name }) =>
    /^Circular reference|Self-reference/.test(refusal) && /incremental/.test(name),
  'A message for a surface whose id is empty': ({ refusal, text }) =>
    !refusal && text.includes('"surfaceId":""'),
  'Data or a literal object with the key `path` or `call`': ({ refusal, path }) =>
    (path.includes('context') || path[2] === 'value') &&
    /^Invalid path syntax|context\.\w+: Invalid input/.test(refusal),
};

function trialOf(seed, usable) {
  const random = new Random(seed);
  const example = random.pick(usable);
  const messages = structuredClone(example.messages);
  const change = damage(random, messages);
  const text = JSON.stringify(messages);
  return { seed, name: example.name, ...change, text, refusal: refusalOf(messages), findings: [] };
}

/** Gives each trial its findings. A file's first line only shows it to be A2UI. */
function judge(trials) {
  const opening = '{"version":"v0.9","createSurface":{"surfaceId":"first","catalogId":"any"}}';
  const folder = mkdtempSync(join(tmpdir(), 'agui-test-'));
  trials.forEach(({ text }, i) =>
    writeFileSync(join(folder, `${i}.jsonl`), `${opening}\n${text}\n`),
  );
  const { stdout, stderr } = spawnSync(BINARY, ['check', folder, '--json'], {
    encoding: 'utf8',
    maxBuffer: 1 << 28,
  });
  rmSync(folder, { recursive: true });
  assert.equal(stderr, '');
  const { diagnostics, skipped } = JSON.parse(stdout);
  assert.deepEqual(skipped, []);
  for (const finding of diagnostics.filter(isOfForm)) {
    trials[basename(finding.file, '.jsonl')].findings.push(finding);
  }
}

function differs({ refusal, findings }) {
  const has = (...severities) => findings.some(({ severity }) => severities.includes(severity));
  return refusal === undefined ? has('error') : !has('warning', 'error');
}

function summaryOf({ seed, name, kind, path, refusal, findings }) {
  const said = findings.map(({ severity, message }) => `${severity}: ${message}`).join(' | ');
  return `seed ${seed}, ${name}, ${kind} at ${path.join('/')}\n  renderer: ${refusal?.slice(0, 200) ?? 'accepts'}\n  validator: ${said}`;
}

test('what the renderer refuses draws a warning, and what it accepts no error of form', (t) => {
  t.mock.method(console, 'error', () => {});
  t.mock.method(console, 'warn', () => {});
  const usable = examples.filter(({ messages }) => !refusalOf(structuredClone(messages)));
  assert.deepEqual(
    examples.filter((example) => !usable.includes(example)).map(({ name }) => name),
    ['v0_9/schemas/catalogs/basic/native-grid.json'],
  );
  const tally = { refused: 0, accepted: 0, 'accepted, with a warning': 0 };
  const kinds = new Set();
  const unexplained = [];
  for (let first = 0; first < COUNT; first += FILES_AT_ONCE) {
    const length = Math.min(FILES_AT_ONCE, COUNT - first);
    const trials = Array.from({ length }, (_, i) => trialOf(FIRST_SEED + first + i, usable));
    judge(trials);
    for (const trial of trials) {
      const hasWarning = trial.findings.some(({ severity }) => severity === 'warning');
      tally[trial.refusal ? 'refused' : hasWarning ? 'accepted, with a warning' : 'accepted']++;
      kinds.add(trial.refusal && trial.kind);
      const exception =
        differs(trial) && Object.keys(EXCEPTIONS).find((name) => EXCEPTIONS[name](trial));
      if (exception) {
        tally[exception] = (tally[exception] ?? 0) + 1;
      } else if (differs(trial)) {
        unexplained.push(summaryOf(trial));
      }
    }
  }
  t.diagnostic(JSON.stringify(tally));
  assert.ok(
    !unexplained.length,
    `${unexplained.length} differ:\n${unexplained.slice(0, 5).join('\n')}`,
  );
  if (COUNT >= FILES_AT_ONCE) {
    assert.ok(tally.refused > COUNT / 2 && tally.accepted > COUNT / 10);
    assert.deepEqual(
      DAMAGE_KINDS.filter((kind) => !kinds.has(kind)),
      [],
    );
  }
});

test('the manual has each exception', () => {
  const manual = readFileSync(new URL('../../docs/a2ui.md', import.meta.url), 'utf8');
  assert.deepEqual(
    Object.keys(EXCEPTIONS).filter((name) => !manual.includes(`| ${name}`)),
    [],
  );
});
