// `check --scenarios` against an agent that can be broken in one place at a time.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { readFile, readdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { text as readText } from 'node:stream/consumers';
import { describe, it } from 'node:test';
import { setTimeout } from 'node:timers/promises';

import { HttpAgent } from '@ag-ui/client';

import { runCheck, runProgram, scratchFile } from '../support/check.mjs';
import { sseFrame, startServer } from '../support/server.mjs';

const BUILT_IN = JSON.parse(await readFile(new URL('../../spec/scenarios.json', import.meta.url)));

const text = (delta, messageId = randomUUID()) => [
  { type: 'TEXT_MESSAGE_START', messageId, role: 'assistant' },
  { type: 'TEXT_MESSAGE_CONTENT', messageId, delta },
  { type: 'TEXT_MESSAGE_END', messageId },
];

const call = (toolCallName, toolCallId = randomUUID()) => [
  { type: 'TOOL_CALL_START', toolCallId, toolCallName },
  { type: 'TOOL_CALL_ARGS', toolCallId, delta: '{' },
  { type: 'TOOL_CALL_ARGS', toolCallId, delta: '}' },
  { type: 'TOOL_CALL_END', toolCallId },
];

const CORS = { 'access-control-allow-origin': '*', 'access-control-allow-headers': '*' };
const STRAY_END = [{ type: 'TEXT_MESSAGE_END', messageId: 'never-started' }];

/** What is special about a request, in the words of the scenario that is to show it. */
function featureOf({ messages, tools, state, resume }, { wasLeft, origin }) {
  const last = messages.at(-1);
  const features = {
    preflight: origin,
    interrupt: resume,
    'call-cut-short': wasLeft && messages[1].toolCalls?.[0].function.arguments === '{',
    'client-leaves': wasLeft,
    'mixed-tools': tools.length === 1 && messages.filter(({ role }) => role === 'tool').length > 1,
    'agent-tool': !tools.length && messages.some(({ role }) => role === 'tool'),
    'frontend-tool': tools.length === 1 && last.role === 'tool',
    'parallel-tools': tools.length === 2 && messages.length > 1,
    'second-turn': messages.length > 1,
    state: state?.trip,
    attachment: Array.isArray(last.content),
    'other-scripts': /\p{Script=Cyrillic}/u.test(last.content),
    'first-turn': /^Hello!/.test(last.content),
  };
  return Object.keys(features).find((name) => features[name]);
}

function healthyAnswer({ messages, tools, resume }) {
  const { role, content } = messages.at(-1);
  const words = role === 'user' && !resume ? String(content) : '';
  const isSlow = words.includes('count');
  const result = { type: 'TOOL_CALL_RESULT', messageId: 'r', toolCallId: 'own', content: '21' };
  const lookUp = [...call('get_weather', 'own'), result];
  if (words && tools.length && messages.length === 1) {
    const calls = tools.flatMap(({ name }) => call(name));
    return { events: words.includes('only reads') ? [...calls, ...lookUp] : calls, isSlow };
  }
  if (words.includes('looks something up')) {
    return { events: [...lookUp, ...text('Mild.')] };
  }
  if (words.includes('approval')) {
    const interrupts = [{ id: 'ask', reason: 'confirmation' }];
    return { events: text('May I?'), outcome: { type: 'interrupt', interrupts } };
  }
  return { events: text(`${words} ${randomUUID()}`), isSlow };
}

/** `change(feature, input)` may give other `events`, an `outcome` or a `status`. */
async function startAgent(t, change = () => {}) {
  const requests = [];
  const leftThreads = new Set();
  const server = await startServer(async (request, response) => {
    const body = await readText(request);
    const input = body && JSON.parse(body);
    const { origin } = request.headers;
    requests.push({ method: request.method, headers: request.headers, body, input });
    const feature = input
      ? featureOf(input, { wasLeft: leftThreads.has(input.threadId), origin })
      : 'options';
    const answer = { ...(input && healthyAnswer(input)), ...change(feature, input) };
    const { events, outcome, isSlow, status = 200 } = answer;
    if (!input || status !== 200) {
      return response.writeHead(status, CORS).end();
    }
    const ids = { threadId: input.threadId, runId: input.runId };
    const started = { type: 'RUN_STARTED', ...ids, protocolVersion: '1.0' };
    const finished = events.at(-1)?.type === 'RUN_ERROR' ? [] : [{ type: 'RUN_FINISHED', ...ids }];
    const all = [started, ...events, ...finished.map((event) => ({ ...event, outcome }))];
    const frames = all.map((event) => sseFrame(event));
    response.writeHead(200, { 'content-type': 'text/event-stream', ...CORS });
    if (isSlow) {
      response.on('close', () => leftThreads.add(input.threadId));
      return response.write(frames.slice(0, 3).join(''));
    }
    response.end(frames.join(''));
  });
  t.after(server.stop);
  return { url: `${server.url}/agent`, requests };
}

const only = (wanted, answer) => (feature) => (feature === wanted ? answer : undefined);

const marked = ({ scenarios }) =>
  scenarios.filter(({ result }) => result !== 'passed').map(({ name, result }) => [name, result]);

async function check(t, change, ...flags) {
  const agent = await startAgent(t, change);
  return { ...agent, ...(await runCheck(agent.url, ...flags)) };
}

describe('the built-in scenarios', { concurrency: true }, () => {
  it('pass a healthy agent, within the bound that was shown first', async (t) => {
    const { url, requests } = await startAgent(t);
    const { status, out, errors } = await runProgram('check', url, '--scenarios=all');
    assert.equal(status, 0);
    assert.deepEqual(
      [...out.matchAll(/^✔ (\S+) +passed$/gm)].map(([, name]) => name),
      BUILT_IN.map(({ name }) => name),
    );
    assert.equal(out.match(/^ℹ AGUI902/gm).length, 1, 'a habit of the agent is noted once');
    assert.ok(requests.length <= errors.match(/^sending: at most (\d+) requests/)[1]);
    const threads = requests.filter(({ input }) => input).map(({ input }) => input.threadId);
    assert.equal(new Set(threads).size, BUILT_IN.length);
  });

  for (const { name } of BUILT_IN) {
    it(`mark an agent that is broken only in ${name} only there`, async (t) => {
      const { status, report } = await check(
        t,
        only(name, { events: STRAY_END }),
        '--scenarios=all',
      );
      assert.deepEqual([status, marked(report)], [1, [[name, 'failed']]]);
      const errors = report.diagnostics.filter(({ severity }) => severity === 'error');
      assert.deepEqual(
        errors.map(({ rule, origin }) => [rule, origin.split(',')[0]]),
        [['AGUI102', name]],
      );
    });
  }

  it('are not exercised by a model that does not do as asked', async (t) => {
    const stubborn = () => ({ events: text(randomUUID()), outcome: undefined, isSlow: false });
    const { status, report } = await check(t, stubborn, '--scenarios=all', '--fail-on=warning');
    const needless = ['first-turn', 'second-turn', 'state', 'attachment', 'preflight'];
    const others = BUILT_IN.map(({ name }) => name).filter((name) => !needless.includes(name));
    assert.deepEqual([status, marked(report)], [0, others.map((name) => [name, 'not exercised'])]);
  });

  const RUN_ERROR = { events: [{ type: 'RUN_ERROR', message: 'no key' }] };
  const EMPTY = { events: [] };
  for (const [name, feature, answer, flags, result, status] of [
    ['second-turn', 'second-turn', EMPTY, [], 'symptom', 0],
    ['second-turn', 'second-turn', EMPTY, ['--symptoms=error'], 'failed', 1],
    ['second-turn', 'second-turn', EMPTY, ['--symptoms=warning'], 'warning', 0],
    ['second-turn', 'second-turn', RUN_ERROR, [], 'warning', 0],
    ['second-turn', 'second-turn', RUN_ERROR, ['--fail-on=warning'], 'warning', 1],
    ['client-leaves', 'client-leaves', RUN_ERROR, [], 'not exercised', 0],
    ['other-scripts', 'other-scripts', { events: text('GrÃ¼ÃŸe') }, [], 'failed', 1],
    ['state', 'state', { status: 500 }, [], 'failed', 1],
    ['second-turn', 'second-turn', { status: 500 }, [], 'failed', 1],
    ['second-turn', 'second-turn', { status: 422 }, ['--fail-on=none'], 'failed', 0],
    ['second-turn', 'second-turn', { status: 429 }, [], 'not exercised', 0],
    ['attachment', 'attachment', { status: 415 }, [], 'not exercised', 0],
    ['attachment', 'attachment', { status: 500 }, [], 'failed', 1],
    ['client-leaves', 'client-leaves', { status: 409 }, [], 'not exercised', 0],
    ['preflight', 'options', { status: 405 }, [], 'symptom', 0],
    ['preflight', 'options', { status: 405 }, ['--symptoms=off'], 'not exercised', 0],
    ['preflight', 'nothing', {}, ['--header=Authorization: secret'], 'symptom', 0],
  ]) {
    it(`call ${name} "${result}" for ${JSON.stringify(answer)} ${flags}`, async (t) => {
      const scenarios = `--scenarios=${name},first-turn`;
      const { report, ...checked } = await check(t, only(feature, answer), scenarios, ...flags);
      assert.deepEqual([checked.status, marked(report)], [status, [[name, result]]]);
      const mayBeRefused = ['attachment', 'client-leaves'].includes(name) && result !== 'failed';
      const isUnanswered = (answer === RUN_ERROR || 'status' in answer) && name !== 'preflight';
      assert.equal(Boolean(report.unchecked), isUnanswered && !mayBeRefused);
      const preflights = checked.requests.filter(({ method }) => method === 'OPTIONS');
      assert.ok(preflights.every(({ headers }) => !headers.authorization));
    });
  }

  it('stop at once if the agent answers nothing', async (t) => {
    const { url, requests } = await startAgent(t, () => ({ status: 401 }));
    const { status, errors } = await runProgram('check', url, '--scenarios=all');
    assert.deepEqual([status, requests.length], [2, 1]);
    assert.match(errors, /^error: .*status 401/m);
  });

  it('keep to their bound when the agent calls tools for ever', async (t) => {
    const endless = (_, { tools }) => ({ events: call(tools[0].name) });
    const { requests, report } = await check(t, endless, '--scenarios=frontend-tool');
    assert.equal(requests.length, 4);
    assert.equal(report.scenarios[0].detail, 'AGUI2016; turn 1 needs more follow-ups than 3');
  });

  it('put each result right after its call', async (t) => {
    const events = [...call('set_page_title'), ...call('set_font_size'), ...text('Wait.')];
    const { requests } = await check(t, only(undefined, { events }), '--scenarios=parallel-tools');
    assert.deepEqual(
      requests[1].input.messages.map(({ role }) => role),
      ['user', 'assistant', 'tool', 'assistant', 'tool', 'assistant'],
    );
  });

  it('approve nothing, and cancel what they cannot refuse', async (t) => {
    const schemaOf = (name) => ({ properties: { [name]: {} }, required: [name] });
    const interrupts = [undefined, schemaOf('approved'), schemaOf('date')].map(
      (responseSchema, index) => ({ id: `i${index}`, reason: 'input_required', responseSchema }),
    );
    const asking = only(undefined, { outcome: { type: 'interrupt', interrupts } });
    const { requests } = await check(t, asking, '--scenarios=interrupt');
    assert.deepEqual(requests[1].input.resume, [
      { interruptId: 'i0', status: 'resolved', payload: { approved: false } },
      { interruptId: 'i1', status: 'resolved', payload: { approved: false } },
      { interruptId: 'i2', status: 'cancelled' },
    ]);
  });
});

/** Numbers the random ids in order of appearance. */
function comparable(inputs) {
  const ids = [];
  const named = ({ threadId, runId, messages, ...rest }) => [threadId, runId, messages, rest];
  const sorted = (_, value) =>
    value?.constructor === Object ? Object.fromEntries(Object.entries(value).sort()) : value;
  const numbered = (id) => `#${ids.includes(id) ? ids.indexOf(id) : ids.push(id) - 1}`;
  const all = JSON.stringify(inputs.map(named), sorted);
  return JSON.parse(all.replace(/[0-9a-f-]{36}/g, numbered));
}

describe('a file of turns', { concurrency: true }, () => {
  const TOOL = { name: 'pick', description: 'Picks', parameters: { type: 'object' } };

  it('sends what the official client would', async (t) => {
    const answers = (_, { messages }) => ({
      events: {
        One: [
          { type: 'STATE_DELTA', delta: [{ op: 'add', path: '/n', value: 1e21 }] },
          { type: 'ACTIVITY_SNAPSHOT', messageId: 'card', activityType: 'plan', content: {} },
          ...text('Half \ud83d and nul \0'),
          ...call('pick'),
        ],
        '{"picked":1}': text('Good.'),
        Two: [
          { type: 'STATE_SNAPSHOT', snapshot: null },
          { type: 'MESSAGES_SNAPSHOT', messages: messages.slice(-1) },
          ...text('Fresh.'),
        ],
        Three: text('Done.'),
      }[messages.at(-1).content],
    });
    const input = { tools: [TOOL], state: { n: 0 }, forwardedProps: { user: 'u1' } };
    const scenario = {
      input,
      toolResults: { pick: { picked: 1 } },
      turns: ['One', 'Two', 'Three'],
    };
    const file = await scratchFile(t, `\ufeff${JSON.stringify(scenario, null, 1)}\r\n\r\n`);
    const ours = await check(t, answers, '--scenarios', file, '--symptoms=off');

    const theirs = await startAgent(t, answers);
    const client = new HttpAgent({ url: theirs.url, initialState: input.state });
    const send = (message) => {
      client.addMessage({ id: randomUUID(), ...message });
      return client.runAgent(input);
    };
    await send({ role: 'user', content: 'One' });
    const toolCallId = client.messages.at(-1).toolCalls[0].id;
    await send({ role: 'tool', toolCallId, content: '{"picked":1}' });
    await send({ role: 'user', content: 'Two' });
    await send({ role: 'user', content: 'Three' });

    const [sent, expected] = [ours, theirs].map(({ requests }) => requests);
    assert.deepEqual(
      comparable(sent.map(({ input }) => input)),
      comparable(expected.map(({ input }) => input)),
    );
    assert.equal(sent[0].headers.accept, expected[0].headers.accept);
  });

  it('may be a bare list, or hold several scenarios with their own answers', async (t) => {
    const bare = await scratchFile(t, '["Hi", "Bye"]');
    const several = await scratchFile(
      t,
      JSON.stringify([
        { name: 'approve', resume: { approved: true }, turns: ['My approval?'] },
        { followUps: 0, turns: ['My approval?', 'Well?'] },
      ]),
    );
    const { report, requests } = await check(t, undefined, `--scenarios=${bare},${several}`);
    assert.deepEqual(report.scenarios, [
      { name: bare, result: 'passed' },
      { name: 'approve', result: 'passed' },
      {
        name: `${several} 2`,
        result: 'not exercised',
        detail: 'turn 1 needs more follow-ups than 0',
      },
    ]);
    assert.deepEqual(requests[3].input.resume[0].payload, { approved: true });
  });

  it('builds on the example of --request', async (t) => {
    const example = {
      threadId: 'old',
      messages: [{ id: 'm', role: 'user', content: 'Old' }],
      resume: [{ interruptId: 'old', status: 'cancelled' }],
      tools: [TOOL, { ...TOOL, name: 'set_page_colour' }],
      state: { mine: 1 },
      forwardedProps: { user: 'u1' },
    };
    const file = await scratchFile(t, JSON.stringify(example));
    const { requests } = await check(
      t,
      undefined,
      '--scenarios=state,frontend-tool',
      '--request',
      file,
    );
    const [state, tool] = [0, 2].map((index) => requests[index].input);
    assert.deepEqual(Object.keys(state.state), ['mine', 'trip']);
    assert.deepEqual(tool.state, example.state);
    assert.deepEqual(
      tool.tools.map(({ name }) => name),
      ['pick', 'set_page_colour'],
    );
    assert.deepEqual([tool.messages.length, tool.resume], [1, undefined]);
    assert.deepEqual(tool.forwardedProps, example.forwardedProps);
    assert.notEqual(tool.threadId, 'old');
  });

  it('is refused with the cause, before any request', async (t) => {
    const { url, requests } = await startAgent(t);
    for (const [content, cause] of [
      ['["Hi",\n]', /line 2/],
      ['[]', /1 to 100 "turns"/],
      ['{"turn": ["Hi"]}', /"turn" is none of name, about, turns/],
      ['["Hi", {"sya": "Hi"}]', /turn 2: "sya" is none of say/],
      ['[{"say": "Hi", "leave": "now"}]', /"leave" must be "text" or/],
      ['["Hi", 7]', /turn 2: expected a string/],
      ['[{"say": "Hi", "needs": {"interrupts": -1}}]', /"interrupts" must be a whole number/],
      ['[{"turns": ["Hi"]}, {"turns": ["Hi"], "followUps": 99}]', /scenario 2: "followUps" must/],
      ['{"name": "state", "turns": ["Hi"]}', /another scenario is named "state"/],
      [Buffer.from('\ufeff["Hi"]', 'utf16le'), /UTF-16/],
    ]) {
      const file = await scratchFile(t, content);
      const { status, errors } = await runProgram('check', url, `--scenarios=state,${file}`);
      assert.equal(status, 2);
      assert.match(errors, cause);
    }
    const { errors } = await runProgram('check', url, '--scenarios=frist-turn');
    assert.match(errors, /"frist-turn" is none of all, first-turn, /);
    assert.deepEqual(requests, []);
  });
});

describe('--capture', () => {
  it('saves the request that failed, and --request sends it again', async (t) => {
    let isFixed = false;
    const broken = (feature) =>
      feature === 'second-turn' && !isFixed ? { events: STRAY_END } : {};
    const folder = join(dirname(await scratchFile(t, '')), 'captures');
    const flags = ['--capture', folder, '--header=Authorization: secret'];
    const { url, requests } = await check(
      t,
      broken,
      '--scenarios=first-turn,second-turn',
      ...flags,
    );
    const names = await readdir(folder);
    assert.equal(names.length, 1);
    const capture = join(folder, names[0]);
    assert.doesNotMatch(await readFile(capture, 'utf8'), /secret/);

    const errorsOf = ({ report }) =>
      report.diagnostics.filter(({ severity }) => severity === 'error').map(({ rule }) => rule);
    assert.deepEqual(errorsOf(await runCheck(capture)), ['AGUI102']);
    assert.deepEqual(errorsOf(await runCheck(url, '--request', capture)), ['AGUI102']);
    const [failed, again] = requests.slice(-2);
    assert.deepEqual([again.body, again.headers.accept], [failed.body, failed.headers.accept]);

    isFixed = true;
    assert.equal((await runCheck(url, '--request', capture, ...flags)).status, 0);
    assert.deepEqual(await readdir(folder), names);
  });

  it("sends a browser's request again as a browser's", async (t) => {
    const server = await startServer(async (request, response) => {
      if (request.method === 'OPTIONS') {
        return response.writeHead(204, CORS).end();
      }
      const { threadId, runId } = JSON.parse(await readText(request));
      response.writeHead(200, { 'content-type': 'text/event-stream' });
      response.end(
        sseFrame({ type: 'RUN_STARTED', threadId, runId }) +
          sseFrame({ type: 'RUN_ERROR', message: 'no' }),
      );
    });
    t.after(server.stop);
    const folder = dirname(await scratchFile(t, ''));
    const { errors } = await runCheck(server.url, '--scenarios=preflight', '--capture', folder);
    const again = await runCheck(server.url, '--request', errors.match(/^saved: (.*)$/m)[1]);
    assert.ok(again.report.diagnostics.some(({ rule }) => rule === 'AGUI2020'));
    assert.match(again.errors, /^warning: the run ended in RUN_ERROR/m);
  });

  it('does not take a HAR export for a request', async (t) => {
    const { url, requests } = await startAgent(t);
    const har = await scratchFile(t, '{"log": {"entries": []}}');
    const { status, errors } = await runProgram('check', url, '--request', har);
    assert.deepEqual([status, requests], [2, []]);
    assert.match(errors, /is a HAR export/);
  });

  it('saves a refusal, and a silence with its times', async (t) => {
    const server = await startServer(async (request, response) => {
      if (request.url === '/refuse') {
        return response.writeHead(500).end('oops');
      }
      const { threadId, runId } = JSON.parse(await readText(request));
      response.writeHead(200, { 'content-type': 'text/event-stream' });
      response.write(sseFrame({ type: 'RUN_STARTED', threadId, runId }));
      await setTimeout(600);
      response.destroy();
    });
    t.after(server.stop);
    const folder = join(dirname(await scratchFile(t, '')), 'captures');
    const saved = ({ errors }) => errors.match(/^saved: (.*)$/m)[1];
    const refused = await runProgram('check', `${server.url}/refuse`, '--capture', folder);
    assert.equal(JSON.parse(await readFile(saved(refused))).response.status, 500);

    const live = await runCheck(server.url, '--capture', folder, '--keepalive-window=0.1');
    const rules = ({ report }) => report.diagnostics.map(({ rule }) => rule);
    assert.ok(rules(live).includes('AGUI508'));
    assert.deepEqual(rules(await runCheck(saved(live))), rules(live));
  });
});
