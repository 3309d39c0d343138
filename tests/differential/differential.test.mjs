// The proxy against @ag-ui/client on generated streams. docs/testing.md has the method.
import assert from 'node:assert/strict';
import { after, before, it } from 'node:test';

import { EventType } from '@ag-ui/core';

import {
  describeVerdict,
  disagreement,
  falseAlarm,
  isAboveInfo,
  minimise,
  withoutMisspeltTypes,
} from './compare.mjs';
import { crowdedEvent, crowdedRequest, crowdedStart } from './crowded.mjs';
import { generateExchange } from './generate.mjs';
import { startJudges } from './judges.mjs';
import { MUTATION_NAMES, mutate } from './mutate.mjs';
import { Random } from './random.mjs';

const QUICK_SAMPLE = 600;
const STREAMS = Number(process.env.AGUI_DIFFERENTIAL_STREAMS ?? QUICK_SAMPLE);
const FIRST_SEED = Number(process.env.AGUI_DIFFERENTIAL_SEED ?? 1);
const CONCURRENT_STREAMS = 8;
const STEPS_PER_WALK = 25;

const validExchange = (seed) => generateExchange(new Random(seed));

function mutatedExchange(seed) {
  const random = new Random(seed);
  const { request, events } = generateExchange(random);
  return { request, ...mutate(random, events) };
}

let judges;

before(async () => {
  assert.ok(
    STREAMS >= 1 && Number.isInteger(STREAMS + FIRST_SEED),
    'the count and seed are whole numbers',
  );
  // The client prints each failure and each thing it forgives.
  console.error = console.warn = () => {};
  judges = await startJudges();
});

after(() => judges?.stop());

const faultOf = async (exchange) => disagreement(await judges.judge(exchange));

async function minimised(exchange) {
  const fault = await faultOf(exchange);
  return minimise(exchange, async (smaller) => (await faultOf(smaller)) === fault);
}

/** Grows a stream by the events that the client accepts, and stops early at a disagreement. */
async function walk(seed) {
  const random = new Random(seed);
  const request = crowdedRequest(random);
  let events = [crowdedStart(random)];
  for (let step = 0; step < STEPS_PER_WALK; step++) {
    const longer = [...events, crowdedEvent(random, events.at(-1))];
    const verdict = await judges.judge({ request, events: longer });
    if (disagreement(verdict)) {
      return { request, events: longer };
    }
    events = verdict.failure ? events : longer;
  }
  return { request, events };
}

/**
 * Calls `findFault(verdict, exchange)` on every seed's exchange. Returns the kinds of fault, each
 * with its seeds; the same fault with another first finding is another kind.
 */
async function survey(count, exchangeOf, findFault) {
  const kinds = new Map();
  const examine = async (seed) => {
    const exchange = await exchangeOf(seed);
    const verdict = await judges.judge(exchange);
    const fault = await findFault(verdict, exchange);
    if (fault) {
      const kind = `${fault} (first finding: ${verdict.findings.find(isAboveInfo)?.rule ?? 'none'})`;
      kinds.set(kind, [...(kinds.get(kind) ?? []), seed]);
    }
  };
  // The workers share one iterator, so that an error in one of them ends them all.
  const seeds = (function* () {
    for (let seed = FIRST_SEED; seed < FIRST_SEED + count; seed++) {
      yield seed;
    }
  })();
  const work = async () => {
    for (const seed of seeds) {
      await examine(seed).catch((cause) => {
        throw new Error(`seed ${seed} could not be judged: ${cause.message}`, { cause });
      });
    }
  };
  await Promise.all(Array.from({ length: CONCURRENT_STREAMS }, work));
  return kinds;
}

/** Fails with an example of each kind, which `exampleOf(seed)` supplies. */
async function assertNone(kinds, exampleOf) {
  const reports = [];
  for (const [kind, seeds] of kinds) {
    const example = await exampleOf(seeds[0]);
    reports.push(
      `== ${kind}\n${seeds.length} streams; seeds ${seeds.slice(0, 8).join(' ')}\n` +
        describeVerdict(example, await judges.judge(example)),
    );
  }
  assert.ok(
    reports.length === 0,
    `${reports.length} kinds of disagreement\n\n${reports.join('\n\n')}`,
  );
}

it('the quick sample has every event type and every mutation', () => {
  const seeds = Array.from({ length: QUICK_SAMPLE }, (_, index) => index + 1);
  const types = seeds.flatMap((seed) => validExchange(seed).events.map((event) => event.type));
  assert.deepEqual(new Set(types), new Set(Object.values(EventType)));
  assert.deepEqual(
    new Set(seeds.flatMap((seed) => mutatedExchange(seed).mutations)),
    new Set(MUTATION_NAMES),
  );
});

it("the client's failure is placed at the wire event that causes it", async () => {
  const { request } = validExchange(1);
  const chunk = { type: 'TEXT_MESSAGE_CHUNK', messageId: 'one', delta: 'a' };
  const start = { type: 'RUN_STARTED', threadId: request.threadId, runId: request.runId };
  // One for each stage of the client: framing, schema, chunks and order.
  for (const faulty of [{}, { ...chunk, delta: 7 }, { ...chunk, role: 'user' }, start]) {
    const events = [start, { type: 'DROPPED_BY_THE_CLIENT' }, chunk, faulty, chunk, chunk];
    assert.equal((await judges.judge({ request, events })).failure.at, 3);
  }
});

it('the two agree on what the client translates or strips before it checks', async () => {
  const { request } = validExchange(1);
  const start = { type: 'RUN_STARTED', threadId: request.threadId, runId: request.runId };
  const alienPart = { type: 'image', id: 7, source: { type: 'alien' } };
  for (const event of [
    { type: 'THINKING_START', title: 7 },
    { type: 'THINKING_START', title: null },
    { type: 'THINKING_START', subagentRunId: 7 },
    { type: 'MESSAGES_SNAPSHOT', messages: [{ id: 'a', role: 'user', content: [alienPart] }] },
  ]) {
    const verdict = await judges.judge({ request, events: [start, event] });
    assert.equal(disagreement(verdict), undefined, JSON.stringify(event));
  }
});

it('a chunk for an item that was ended behind its chunk stream fails only if it has content', async () => {
  const { request } = validExchange(1);
  const start = { type: 'RUN_STARTED', threadId: request.threadId, runId: request.runId };
  const finish = { ...start, type: 'RUN_FINISHED' };
  const empty = [{}, { rawEvent: null }, { timestamp: 1 }, { unknown: 1 }, { subagentRunId: 'y' }];
  const filled = [{ delta: '' }, { rawEvent: 1 }, { metadata: {} }];
  for (const [family, id, opener] of [
    ['TEXT_MESSAGE', { messageId: 'a' }],
    ['REASONING_MESSAGE', { messageId: 'a' }],
    ['TOOL_CALL', { toolCallId: 'a' }, { toolCallName: 'f' }],
  ]) {
    for (const fields of [...empty, ...filled]) {
      const chunk = { type: `${family}_CHUNK`, ...id };
      const events = [
        start,
        { ...chunk, ...opener, subagentRunId: 'y' },
        { type: `${family}_END`, ...id },
        { ...chunk, ...fields },
        finish,
      ];
      const { failure, findings } = await judges.judge({ request, events });
      const breaks = findings.filter((finding) => finding.breaksClient);
      const at = filled.includes(fields) ? 3 : 4;
      assert.deepEqual(
        [failure.at, ...breaks.map((finding) => finding.eventIndex)],
        [at, at],
        JSON.stringify(events[3]),
      );
    }
  }
});

it('valid streams pass the client and draw no warning or error', async (t) => {
  const kinds = await survey(STREAMS, validExchange, falseAlarm);
  t.diagnostic(`${STREAMS} valid streams`);
  // Shown whole: with events taken away the stream would no longer be valid.
  await assertNone(kinds, validExchange);
});

it('the client fails a mutated stream exactly when the proxy says breaksClient', async (t) => {
  let clientFailures = 0;
  let accepted = 0;
  const kinds = await survey(STREAMS, mutatedExchange, async (verdict, exchange) => {
    clientFailures += verdict.failure ? 1 : 0;
    const fault = disagreement(verdict);
    const asClientSeesIt = fault && withoutMisspeltTypes(exchange, verdict);
    if (asClientSeesIt && !(await faultOf(asClientSeesIt))) {
      accepted++;
      return undefined;
    }
    return fault;
  });
  t.diagnostic(`${STREAMS} mutated streams: the client fails ${clientFailures}`);
  t.diagnostic(`${accepted} accepted disagreements over a misspelt type`);
  await assertNone(kinds, (seed) => minimised(mutatedExchange(seed)));
});

it('the same holds at each step of a walk among a few ids and tags', async (t) => {
  const walks = Math.ceil(STREAMS / STEPS_PER_WALK);
  const kinds = await survey(walks, walk, disagreement);
  t.diagnostic(`${walks} walks of ${STEPS_PER_WALK} steps`);
  await assertNone(kinds, async (seed) => minimised(await walk(seed)));
});
