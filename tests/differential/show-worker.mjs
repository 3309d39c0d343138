// Compares `show --json` with the official client on a range of seeds, on a thread of its own.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { parentPort, workerData } from 'node:worker_threads';

import { HttpAgent } from '@ag-ui/client';

import { sseFrame } from '../support/server.mjs';
import { HUGE_NUMBERS } from './chat-messages.mjs';
import { generateChat } from './chats.mjs';
import { generateExchange } from './generate.mjs';
import { Random } from './random.mjs';

const BATCH = 250;
const SHOW_EACH = join(process.env.AGUI_TEST_BUILD ?? 'build', 'tests/differential/show_each');
// The client gives each THINKING message a random id.
const MADE_UP_ID = /"(\(THINKING text \d+\)|[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12})"/g;

const spellNumbers = (json) => json.replace(/"(HUGE_\w+)"/g, (_, name) => HUGE_NUMBERS[name]);
const comparable = (value) => JSON.parse(JSON.stringify(value).replace(MADE_UP_ID, '"made up"'));

/** Every eighth is a valid exchange from the other generator, with its nested subagents. */
function generate(seed) {
  const random = new Random(seed);
  return seed % 8 === 0 ? { ...generateExchange(random), features: new Set() } : generateChat(random);
}

async function askClient(requestText, body) {
  const request = JSON.parse(requestText);
  const agent = new HttpAgent({
    url: 'unused',
    threadId: request.threadId,
    initialMessages: request.messages,
    initialState: request.state,
    fetch: async () => new Response(body, { headers: { 'content-type': 'text/event-stream' } }),
  });
  const seen = new Set();
  console.error = () => {};
  console.warn = (warning) => {
    const patched = /^Failed to apply (state|activity) patch/.exec(warning);
    return patched && seen.add(`failed ${patched[1]} patch`);
  };
  const failure = await agent.runAgent(request).then(
    () => undefined,
    (error) => error.message,
  );
  return { held: comparable({ messages: agent.messages, state: agent.state }), failure, seen };
}

/** Returns for each exchange what the client `held`, what was `shown`, and more. */
async function judgeAll(folder, exchanges) {
  const verdicts = [];
  const paths = [];
  for (const { request, events } of exchanges) {
    const body = spellNumbers(events.map((event) => sseFrame(event)).join(''));
    const requestText = spellNumbers(JSON.stringify(request));
    for (const content of [body, requestText]) {
      paths.push(join(folder, String(paths.length)));
      writeFileSync(paths.at(-1), content);
    }
    verdicts.push(await askClient(requestText, body));
  }
  const outputs = execFileSync(SHOW_EACH, paths, {
    encoding: 'utf8',
    maxBuffer: Infinity,
    stdio: 'pipe',
  });
  return outputs
    .split('\0', verdicts.length)
    .map((output, at) => ({ ...verdicts[at], shown: comparable(JSON.parse(output)) }));
}

const differs = ({ held, shown }) => !isDeepStrictEqual(held, shown);

async function minimise(folder, { request, events }) {
  const without = (list) => list.map((_, at) => list.toSpliced(at, 1));
  const smaller = [
    ...without(events).map((fewer) => ({ request, events: fewer })),
    ...without(request.messages).map((messages) => ({ request: { ...request, messages }, events })),
  ].filter((exchange) => exchange.events.length > 0);
  const next = smaller[(await judgeAll(folder, smaller)).findIndex(differs)];
  return next ? minimise(folder, next) : { request, events };
}

async function compare(folder, { firstSeed, count }) {
  const outcome = { compared: 0, counts: {}, differing: [] };
  for (let done = 0; done < count; done += BATCH) {
    const length = Math.min(BATCH, count - done);
    const exchanges = Array.from({ length }, (_, at) => generate(firstSeed + done + at));
    for (const [at, verdict] of (await judgeAll(folder, exchanges)).entries()) {
      // A feature counts only where the client is sure to have met it.
      const met = verdict.failure ? ['failure'] : [...exchanges[at].features, ...verdict.seen];
      met.forEach((feature) => (outcome.counts[feature] = (outcome.counts[feature] ?? 0) + 1));
      outcome.compared++;
      if (differs(verdict)) {
        outcome.differing.push(firstSeed + done + at);
      }
    }
  }
  if (outcome.differing.length > 0) {
    const smallest = await minimise(folder, generate(outcome.differing[0]));
    outcome.example = { ...smallest, ...(await judgeAll(folder, [smallest]))[0] };
  }
  return outcome;
}

const scratch = mkdtempSync(join(tmpdir(), 'agui-show-'));
try {
  parentPort.postMessage(await compare(scratch, workerData));
} finally {
  rmSync(scratch, { recursive: true });
}
