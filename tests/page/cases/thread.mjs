// A thread's exchanges as one conversation.
import assert from 'node:assert/strict';
import { answer, assistant, call, startStage, user } from '../stage.mjs';

const RECORD = ['--record', 'all'];

async function showThread(page, stage, exchange) {
  await page.visit(stage, `exchange=${await stage.idOf(exchange)}`);
  await page.click('[data-key=Thread] a');
}

export default {
  async 'reads a thread as one conversation'(t, page) {
    const stage = await startStage(t, RECORD);
    const first = [user('One?')];
    const second = [...first, assistant('One.'), user('Two?', 'u2')];
    const third = [...second, assistant('Two.', 'a2'), user('Three?', 'u3')];
    await stage.play('/chat', answer('One.'), { threadId: 'talk', messages: first });
    await stage.play('/chat', answer('Other.'), { threadId: 'talk-2', messages: first });
    await stage.play('/chat', answer('Two.', 'a2'), { threadId: 'talk', messages: second });
    const error = { type: 'RUN_ERROR', message: 'Out of credit' };
    await showThread(
      page,
      stage,
      await stage.play('/chat', [], { threadId: 'talk', messages: third }, error),
    );
    await page.see('.turn:last-child .story', 'Out of credit');
    assert.deepEqual(await page.texts('.turn .words'), ['One?', 'One.', 'Two?', 'Two.', 'Three?']);
  },

  async 'tells of a frontend tool, an interrupt, a retry and a change of state'(t, page) {
    const stage = await startStage(t, RECORD);
    const play = (runId, events, input, outcome) => {
      const ids = { threadId: 'talk', runId };
      return stage.play(
        '/chat',
        events,
        { ...ids, ...input },
        { type: 'RUN_FINISHED', ...ids, outcome },
      );
    };
    const asked = [user('Pay the bill')];
    const toolCalls = [
      { id: 'c1', type: 'function', function: { name: 'amount', arguments: '{}' } },
    ];
    const messages = [
      ...asked,
      { id: 'c1', role: 'assistant', toolCalls },
      { id: 'r1', role: 'tool', toolCallId: 'c1', content: '40 EUR' },
    ];
    const interrupts = [{ id: 'i1', reason: 'confirmation', message: 'Really pay?' }];
    const resume = [{ interruptId: 'i1', status: 'resolved', payload: { approved: false } }];
    await play('calls', call('amount', {}), { messages: asked });
    await play('asks', [], { messages }, { type: 'interrupt', interrupts });
    const resumed = await play('resumes', answer('Not paid'), { messages, resume });
    await stage.idOf(
      await play('retries', [{ type: 'STATE_SNAPSHOT', snapshot: { paid: true } }], {
        messages: asked,
      }),
    );

    await showThread(page, stage, resumed);
    await page.see('.turn:nth-child(1) .call', /amount.*Result40 EUR/);
    await page.see('.turn:nth-child(2) .story', /wait for the user at event 1:Really pay\?/);
    await page.see('.turn:nth-child(3)', /resolved {"approved":false}.*Not paid/);
    await page.see('.turn:nth-child(4)', /lacks 3 messages.*\/paidabsenttrue/);
    assert.equal(await page.locator('.dropped, .from-tool').count(), 1);
    await page.go(-1);
    await page.see('.exchange:not(.thread-view) .answers', '{"approved":false}');
  },

  async 'opens a long thread at the turn that the reader comes from'(t, page) {
    const stage = await startStage(t, RECORD);
    const turns = [];
    for (let i = 0; i < 30; i++) {
      const input = { threadId: 'talk', messages: [user(`Question ${i}.`, `u${i}`)] };
      turns.push(await stage.play('/chat', [], input));
    }
    await stage.idOf(turns.at(-1));
    await showThread(page, stage, turns[3]);
    await page.see('.turn:focus', 'Question 3.');
    await page.find('.turn', 'Question 14.').locator('.turn-head a').click();
    await page.see('.the-chat', 'Question 14.');
    await page.go(-1);
    await page.see('.turn:focus', 'Question 14.');
    await page.click('text=Show later turns');
    await page.see('.turn:last-child', 'Question 29.');
  },
};
