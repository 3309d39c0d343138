import assert from 'node:assert/strict';
import { describe, it } from 'node:test';

import { BASE, clientFor, copilotKitListener } from './copilotkit.mjs';
import { call, fail, say, scriptedModel, think } from './model.mjs';
import {
  SET_THEME,
  assertHealthy,
  assertNamedOnce,
  assertSymptom,
  assertUnjudged,
  lastText,
  playBothWays,
  typesOf,
} from './scenario.mjs';

const TODOS = { todos: [{ title: 'Water the plants', done: false }] };

const postJson = (body) => ({
  method: 'POST',
  headers: { 'content-type': 'application/json' },
  body: JSON.stringify(body),
});

/** One line for each message: who speaks, what it says and the tools that it calls. */
const transcript = ({ messages }) =>
  messages.map(({ role, toolCalls = [], content }) =>
    [`${role}:`, content, ...toolCalls.map((toolCall) => `${toolCall.function.name}()`)]
      .filter(Boolean)
      .join(' '),
  );

for (const mode of ['multi-route', 'single-route']) {
  const openChat = (frontend, config) => frontend.agent(BASE, config, clientFor(mode));

  const reconnect = (frontend, agent = openChat(frontend)) =>
    frontend.observe(agent, () => agent.connectAgent());

  const play = (t, turns, scenario) =>
    playBothWays(t, () => copilotKitListener(scriptedModel(turns), mode), scenario);

  describe(`CopilotKit, ${mode}`, () => {
    it('holds a conversation, with reasoning', async (t) => {
      const turns = [[...think('A greeting.'), ...say('Hel', 'lo 👋')], say('Goodbye')];
      const runs = await play(t, turns, async (frontend) => {
        const agent = openChat(frontend);
        await frontend.ask(agent, 'Hi');
        await frontend.ask(agent, 'Bye');
      });
      runs.forEach((run) => assertHealthy(run));
      assert.deepEqual(runs.map(lastText), ['Hello 👋', 'Goodbye']);
      assert.ok(typesOf(runs[0]).includes('REASONING_MESSAGE_CONTENT'));
    });

    it('runs two backend tools at once', async (t) => {
      const calls = ['Oslo', 'Lima'].flatMap((city) =>
        call(`call-${city}`, 'get_weather', { city }),
      );
      const [run] = await play(t, [calls, say('Mild in both.')], (frontend) =>
        frontend.ask(openChat(frontend), 'Oslo or Lima?'),
      );
      assertHealthy(run);
      assert.equal(typesOf(run).filter((type) => type === 'TOOL_CALL_RESULT').length, 2);
      assert.equal(lastText(run), 'Mild in both.');
    });

    it('calls a frontend tool and goes on with its answer', async (t) => {
      const turns = [call('call-theme', 'set_theme', { colour: 'green' }), say('It is green.')];
      const [asking, followUp] = await play(t, turns, async (frontend) => {
        const agent = openChat(frontend);
        await frontend.ask(agent, 'Make it green', { tools: [SET_THEME] });
        await frontend.answerTool(agent, 'call-theme', 'done', { tools: [SET_THEME] });
      });
      assertHealthy(asking);
      assertHealthy(followUp);
      assert.equal(asking.messages.at(-1).toolCalls[0].function.arguments, '{"colour":"green"}');
      assert.equal(lastText(followUp), 'It is green.');
    });

    it("patches the request's state, replaces it and patches it again", async (t) => {
      const turns = [
        call('call-tick', 'AGUISendStateDelta', {
          delta: [{ op: 'replace', path: '/todos/0/done', value: true }],
        }),
        call('call-reset', 'AGUISendStateSnapshot', { snapshot: { notes: [] } }),
        call('call-note', 'AGUISendStateDelta', {
          delta: [{ op: 'add', path: '/notes/-', value: 'All done' }],
        }),
        say('Tidied.'),
      ];
      const [run] = await play(t, turns, (frontend) =>
        frontend.ask(openChat(frontend, { initialState: TODOS }), 'Tidy up'),
      );
      assertHealthy(run);
      assert.equal(typesOf(run).filter((type) => type === 'STATE_DELTA').length, 2);
      assert.deepEqual(run.state, { notes: ['All done'] });
    });

    it("ends a run with the model's error", async (t) => {
      const [run] = await play(t, [fail('overloaded')], (frontend) =>
        frontend.ask(openChat(frontend), 'Hi'),
      );
      assertHealthy(run, 'run_error');
    });

    it('connects to a new thread, which has no events', async (t) => {
      const [replay] = await play(t, [], reconnect);
      assertHealthy(replay);
      assert.deepEqual(replay.events, []);
    });

    it('connects to a used thread and gets each of its runs again', async (t) => {
      const turns = [
        call('call-oslo', 'get_weather', { city: 'Oslo' }),
        say('Mild.'),
        say('Welcome.'),
      ];
      const exchanges = await play(t, turns, async (frontend) => {
        const agent = openChat(frontend, { initialState: TODOS });
        await frontend.ask(agent, 'Weather?');
        await frontend.ask(agent, 'Thanks');
        await reconnect(frontend);
      });
      exchanges.forEach((exchange) => assertHealthy(exchange));
      const replay = exchanges.at(-1);
      assert.equal(typesOf(replay).filter((type) => type === 'RUN_STARTED').length, 2);
      assert.equal(lastText(replay), 'Welcome.');
    });

    it('holds five turns with a frontend tool, a regenerate and a reload', async (t) => {
      const turns = [
        [...think('A greeting.'), ...say('Hello, ', 'how can I help?')],
        [...say('Let me look.'), ...call('call-oslo', 'get_weather', { city: 'Oslo' })],
        say('Oslo is mild, ', 'at 21 °C.'),
        call('call-theme', 'set_theme', { colour: 'green' }),
        say('The page is green now.'),
        say('Pack a coat ', 'and an umbrella.'),
        say('Pack a coat ', 'and good shoes.'),
        say('Have a good trip!'),
      ];
      const withTools = { tools: [SET_THEME] };
      const exchanges = await play(t, turns, async (frontend) => {
        const agent = openChat(frontend);
        await frontend.ask(agent, 'Hi', withTools);
        await frontend.ask(agent, 'Weather in Oslo?', withTools);
        await frontend.ask(agent, 'Make it green', withTools);
        await frontend.answerTool(agent, 'call-theme', 'done', withTools);
        await frontend.ask(agent, 'What do I pack?', withTools);
        await frontend.regenerate(agent, withTools);

        const reloaded = openChat(frontend);
        await reconnect(frontend, reloaded);
        await frontend.ask(reloaded, 'Thanks', withTools);
      });
      exchanges.forEach((exchange) => assertHealthy(exchange));

      const earlier = [
        'user: Hi',
        'reasoning: A greeting.',
        'assistant: Hello, how can I help?',
        'user: Weather in Oslo?',
        'assistant: Let me look. get_weather()',
        'tool: {"city":"Oslo","celsius":21}',
        'assistant: Oslo is mild, at 21 °C.',
        'user: Make it green',
        'assistant: set_theme()',
        'tool: done',
        'assistant: The page is green now.',
        'user: What do I pack?',
      ];
      const [regenerated, , last] = exchanges.slice(-3).map(transcript);
      assert.deepEqual(regenerated, [...earlier, 'assistant: Pack a coat and good shoes.']);
      assert.deepEqual(last, [
        ...earlier,
        // CopilotKit replays every run, so the reload brings the discarded answer back.
        'assistant: Pack a coat and an umbrella.',
        'assistant: Pack a coat and good shoes.',
        'user: Thanks',
        'assistant: Have a good trip!',
      ]);
    });

    it('answers what is not AG-UI, and the proxy does not judge it', async (t) => {
      const [info, preflight, missing] = await play(t, [], async (frontend) => {
        await (mode === 'single-route'
          ? frontend.request(BASE, postJson({ method: 'info' }))
          : frontend.request(`${BASE}/info`));
        await frontend.request(BASE, {
          method: 'OPTIONS',
          headers: { origin: 'http://localhost:3000', 'access-control-request-method': 'POST' },
        });
        await frontend.request('/elsewhere');
      });
      assertUnjudged(info);
      assertUnjudged(preflight);
      assertUnjudged(missing, 'http_error');
      assert.deepEqual(Object.keys(JSON.parse(info.body).agents), ['default']);
      assert.deepEqual([preflight.status, missing.status], [204, 404]);
    });

    it('succeeds when the model says nothing, and the proxy names the symptom', async (t) => {
      const [run] = await play(t, [[]], (frontend) => frontend.ask(openChat(frontend), 'Hi'));
      assert.deepEqual(typesOf(run), ['RUN_STARTED', 'RUN_FINISHED']);
      assert.deepEqual(transcript(run), ['user: Hi']);
      assertSymptom(run, 'AGUI2012');
    });

    it("forwards a model's patch that does not apply, and the proxy names it", async (t) => {
      const delta = [{ op: 'replace', path: '/todos/7/done', value: true }];
      const turns = [call('call-tick', 'AGUISendStateDelta', { delta }), say('Ticked.')];
      const [run] = await play(t, turns, (frontend) =>
        frontend.ask(openChat(frontend, { initialState: TODOS }), 'Tick it'),
      );
      assert.deepEqual([run.failure, run.state], [undefined, TODOS]);
      assertNamedOnce(run, {
        rule: 'AGUI302',
        eventIndex: typesOf(run).indexOf('STATE_DELTA'),
        pointer: '/delta/0',
        breaksClient: false,
      });
    });
  });
}
