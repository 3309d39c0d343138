import assert from 'node:assert/strict';
import { describe, it } from 'node:test';

import { AGUI_MEDIA_TYPE } from '@ag-ui/encoder';

import { mastraListener } from './mastra.mjs';
import { call, fail, say, scriptedModel, think } from './model.mjs';
import { SET_THEME, assertHealthy, lastText, playBothWays, typesOf } from './scenario.mjs';

const SSE = 'text/event-stream';
const WIRES = {
  SSE: { type: SSE, encoding: null },
  protobuf: { type: AGUI_MEDIA_TYPE, encoding: null },
  'gzipped SSE': { type: SSE, encoding: 'gzip' },
  'gzipped protobuf': { type: AGUI_MEDIA_TYPE, encoding: 'gzip' },
};

for (const [name, { type, encoding }] of Object.entries(WIRES)) {
  // The official client reads protobuf, but asks only for SSE.
  const openChat = (frontend) =>
    frontend.agent('/agents/host', {
      async fetch(path, init) {
        const headers = { ...init.headers, Accept: `${type}, ${SSE};q=0.5` };
        const response = await frontend.fetch(path, { ...init, headers });
        assert.equal(response.headers.get('content-type'), type);
        assert.equal(response.headers.get('content-encoding'), encoding);
        return response;
      },
    });

  const play = (t, turns, scenario) =>
    playBothWays(
      t,
      () => mastraListener(scriptedModel(turns), encoding),
      (frontend) => scenario(frontend, openChat(frontend)),
    );

  describe(`Mastra, ${name}`, () => {
    it('reasons, runs a backend tool and answers in chunks', async (t) => {
      const turns = [
        [...think('Look ', 'it up.'), ...call('call-oslo', 'get_weather', { city: 'Oslo' })],
        say('21 ', '', '°C'),
      ];
      const [run] = await play(t, turns, (frontend, agent) => frontend.ask(agent, 'Weather?'));
      assertHealthy(run);
      assert.equal(lastText(run), '21 °C');
      for (const expected of [
        'REASONING_MESSAGE_CONTENT',
        'TOOL_CALL_RESULT',
        'TEXT_MESSAGE_CHUNK',
      ]) {
        assert.ok(typesOf(run).includes(expected), expected);
      }
    });

    it('calls a frontend tool and goes on with its answer', async (t) => {
      const turns = [call('call-theme', 'set_theme', { colour: 'green' }), say('It is green.')];
      const [asking, followUp] = await play(t, turns, async (frontend, agent) => {
        await frontend.ask(agent, 'Make it green', { tools: [SET_THEME] });
        await frontend.answerTool(agent, 'call-theme', 'done', { tools: [SET_THEME] });
      });
      assertHealthy(asking);
      assertHealthy(followUp);
      assert.deepEqual(asking.events.at(-1).outcome.pendingToolCallIds, ['call-theme']);
      assert.equal(lastText(followUp), 'It is green.');
    });

    it('interrupts a run for approval and resumes it', async (t) => {
      const turns = [call('call-book', 'book_table', { guests: 4 }), say('Booked.')];
      const [interrupted, resumed] = await play(t, turns, async (frontend, agent) => {
        await frontend.ask(agent, 'A table for four');
        const resume = agent.pendingInterrupts.map(({ id }) => ({
          interruptId: id,
          status: 'resolved',
          payload: { approved: true },
        }));
        await frontend.run(agent, { resume });
      });
      assertHealthy(interrupted, 'interrupt');
      assertHealthy(resumed);
      assert.equal(resumed.messages.find(({ role }) => role === 'tool').content, '{"booked":4}');
      assert.equal(lastText(resumed), 'Booked.');
    });

    it("ends a run with the model's error", async (t) => {
      const [run] = await play(t, [fail('overloaded')], (frontend, agent) =>
        frontend.ask(agent, 'Hi'),
      );
      assertHealthy(run, 'run_error');
    });
  });
}
