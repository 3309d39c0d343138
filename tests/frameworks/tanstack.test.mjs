import assert from 'node:assert/strict';
import { describe, it } from 'node:test';

import {
  SET_THEME,
  assertHealthy,
  assertNamedOnce,
  lastText,
  playBothWays,
  typesOf,
} from './scenario.mjs';
import { tanstackListener } from './tanstack.mjs';

const play = (t, { responses, abortAfter }, scenario) =>
  playBothWays(
    t,
    () => tanstackListener(responses, abortAfter),
    (frontend) => scenario(frontend, frontend.agent('/api/chat')),
  );

describe('TanStack AI', () => {
  it('holds a conversation, with reasoning', async (t) => {
    const responses = [{ thinking: 'A greeting.', text: 'Hello there' }, { text: 'Goodbye' }];
    const runs = await play(t, { responses }, async (frontend, agent) => {
      await frontend.ask(agent, 'Hi');
      await frontend.ask(agent, 'Bye');
    });
    runs.forEach((run) => assertHealthy(run));
    assert.deepEqual(runs.map(lastText), ['Hello there', 'Goodbye']);
    assert.ok(typesOf(runs[0]).includes('REASONING_MESSAGE_CONTENT'));
  });

  it("ends a run with the model's error", async (t) => {
    const [run] = await play(t, { responses: [{ error: 'overloaded' }] }, (frontend, agent) =>
      frontend.ask(agent, 'Hi'),
    );
    assertHealthy(run, 'run_error');
  });

  it("sends a backend tool's result after RUN_FINISHED, and the proxy names it", async (t) => {
    const responses = [
      { toolCalls: [{ id: 'call-oslo', name: 'get_weather', input: { city: 'Oslo' } }] },
      { text: 'Mild.' },
    ];
    const [run] = await play(t, { responses }, (frontend, agent) =>
      frontend.ask(agent, 'Weather?'),
    );
    assert.match(run.failure, /TOOL_CALL_RESULT.*already finished/);
    assertNamedOnce(run, {
      rule: 'AGUI004',
      eventIndex: typesOf(run).indexOf('TOOL_CALL_RESULT'),
      relatedEventIndex: typesOf(run).indexOf('RUN_FINISHED'),
      breaksClient: true,
    });
  });

  it('reports a frontend tool as an interrupt, and the proxy names it', async (t) => {
    const responses = [
      { toolCalls: [{ id: 'call-theme', name: 'set_theme', input: { colour: 'green' } }] },
    ];
    const [run] = await play(t, { responses }, async (frontend, agent) => {
      await frontend.ask(agent, 'Make it green', { tools: [SET_THEME] });
      const answer = await frontend.answerTool(agent, 'call-theme', 'done', { tools: [SET_THEME] });
      assert.match(answer.failure, /pending interrupt/);
    });
    assert.equal(run.failure, undefined);
    assertNamedOnce(run, {
      rule: 'AGUI1202',
      eventIndex: run.events.length - 1,
      pointer: '/outcome',
    });
  });

  it('ends an aborted run with no terminal event, and the proxy names it', async (t) => {
    const script = {
      responses: [{ text: 'Once upon a time' }],
      abortAfter: 'TEXT_MESSAGE_CONTENT',
    };
    const [run] = await play(t, script, (frontend, agent) => frontend.ask(agent, 'A story'));
    assert.deepEqual([run.failure, lastText(run)], [undefined, 'Once']);
    assertNamedOnce(run, { rule: 'AGUI003', breaksClient: false });
    assert.deepEqual([run.log.outcome, run.log.events], ['truncated', run.events.length]);
  });
});
