// From the time of a complaint to its conversation, among healthy runs and after a restart.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { ZONE } from '../browsers.mjs';
import { answer, call, result, startStage, temporaryFolder, times, user } from '../stage.mjs';

const HEALTHY_RUNS = 1000;
const SILENCE_MS = 1200;

/** `play` is given a request that the agent has not answered. `shows` is what explains it. */
const INCIDENTS = [
  {
    question: 'Summarise my invoices',
    async play(run) {
      await run.begin();
      await run.send(answer('You have three open inv').slice(0, -1));
      await sleep(SILENCE_MS);
      await run.giveUp();
    },
    shows: {
      '.words': /open inv$/,
      '.story': /No event came for .* after event 2.*client left/,
      '.finding': 'AGUI2017',
    },
  },
  {
    question: 'Is anyone there?',
    async play(run) {
      await sleep(SILENCE_MS);
      await run.giveUp();
    },
    shows: { '.story': /No response came for .* after the request/ },
  },
  {
    question: 'Find me a flight',
    async play(run) {
      await run.begin();
      await run.send(call('search_flights', { to: 'LIS' }));
      await sleep(SILENCE_MS);
      await run.send(result('TP 1359'), answer('Take TP 1359.'));
      await run.finish();
    },
    shows: { '.call': /search_flights.*took [\d.]+ s.*TP 1359/ },
  },
  {
    question: 'What is the capital of Australia?',
    async play(run) {
      await run.begin();
      await run.send(answer('Sydney.'));
      await run.finish();
    },
    shows: { '.from-assistant': 'Sydney.' },
  },
  {
    question: 'Cancel my order',
    async play(run) {
      await run.begin();
      await run.finish({ type: 'RUN_ERROR', message: 'The model is overloaded' });
    },
    shows: { '.story': 'The model is overloaded' },
  },
  {
    question: 'Write to my landlord',
    async play(run) {
      await run.begin();
      await run.send(answer('Dear Ms').slice(0, -1));
      await run.drop();
    },
    shows: { '.words': /Dear Ms$/, '.story': 'before the run did' },
  },
  {
    // This one hangs until the proxy is restarted.
    question: 'Refund my ticket',
    async play(run) {
      await run.begin();
      await run.send(call('refund', { ticket: 7 }));
      await sleep(SILENCE_MS);
    },
    shows: { '.call': /refund.*no result/, '.story': /No event came for .* after event 3/ },
  },
];

function nextSecond() {
  return sleep(1010 - (Date.now() % 1000));
}

/** Each complaint's time is known to the second. Healthy runs fill the seconds between them. */
export async function stageIncidents(t) {
  const history = join(temporaryFolder(), 'history.db');
  const stage = await startStage(t, [
    '--history',
    history,
    '--record',
    'all',
    '--stall-window',
    '1',
  ]);
  const playHealthy = () =>
    times(HEALTHY_RUNS / (INCIDENTS.length + 1), () => {
      return stage.play('/chat', answer('It ships today.'), {
        messages: [user('Where is my order?')],
      });
    });
  const moments = [];
  for (const { question, play } of INCIDENTS) {
    await playHealthy();
    await nextSecond();
    const run = await stage.ask('/chat', { messages: [user(question)] });
    moments.push(Date.now());
    await Promise.all([play(run), nextSecond()]);
  }
  await playHealthy();
  await stage.restart();
  return { stage, moments };
}

/** `staged` is the promise of stageIncidents(). */
export const incidentCases = (staged) => ({
  async 'reaches each of seven incidents among 1,000 healthy runs from its time'(t, page) {
    const { stage, moments } = await staged;
    await page.visit(stage);
    await page.see('.count', '1,007 kept');
    for (const [i, { question, shows }] of INCIDENTS.entries()) {
      await page.enter(
        'time',
        new Date(moments[i]).toLocaleTimeString('en-GB', { timeZone: ZONE }),
      );
      await page.see('.the-chat .from-user', question);
      await page.see('.row[aria-selected=true]');
      for (const [part, words] of Object.entries(shows)) await page.see(`#detail ${part}`, words);
    }

    // The last hang is found by a later time too, when no other exchange was open.
    const { exchanges } = await stage.live('exchanges?outcome=client_abort');
    await page.enter('time', new Date(exchanges[0].startedUnixMs + SILENCE_MS / 2).toISOString());
    await page.selectOption('[name=margin]', 'Exactly');
    assert.equal((await page.rows()).length, 1);
    await page.see('.the-chat .from-user', INCIDENTS.at(-1).question);
  },
});
