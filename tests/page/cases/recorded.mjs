// A recorded exchange.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { answer, call, content, MARKUP, result, startStage, user } from '../stage.mjs';

const RECORD = ['--record', 'all'];

async function show(page, stage, exchange, more = '') {
  await page.visit(stage, `exchange=${await stage.idOf(exchange)}${more}`);
}

export default {
  async 'shows the chat, calls, state, request and events, and downloads the capture'(t, page) {
    const stage = await startStage(t, RECORD);
    const delta = [{ op: 'replace', path: '/city', value: 'Lisbon' }];
    const events = [
      ...call('weather', { city: 'Lisbon' }),
      result('18 degrees'),
      { type: 'STATE_DELTA', delta },
      ...answer(['It is ', 'mild.']),
    ];
    const input = { messages: [user('Card 4111 1111')], state: { city: 'Oslo', unit: 'C' } };
    await show(page, stage, await stage.play('/chat', events, input));
    await page.see('.call', /weather.*took [\d.]+ m?s.*"city":"Lisbon".*18 degrees/);
    assert.deepEqual(await page.texts('.words'), ['Card 4111 1111', 'It is mild.']);
    assert.deepEqual(await page.texts('.changes tbody tr > *'), ['/city', '"Oslo"', '"Lisbon"']);

    await page.click('.tabs >> text=Events');
    await page.find('.event-head', /^7TEXT/).click();
    await page.see('aside .words', /^It is $/);
    assert.deepEqual(await page.texts('.event .index'), [...Array(11).keys()].map(String));
    assert.deepEqual(
      (await page.texts('.event pre')).slice(1, -1),
      events.map((each) => JSON.stringify(each)),
    );
    await page.keyboard.press(']');
    await page.see('aside .words', 'It is mild.');
    await page.goToEvent(3);
    await page.see('aside .call', 'no result');
    await page.click('.tabs >> text=Request');
    await page.see('.part', /POST \/chat.*content-type.*"content": "Card 4111 1111"/s);

    for (const [button, hasCard] of [
      ['Download capture', true],
      ['Download redacted', false],
    ]) {
      const [download] = await Promise.all([
        page.waitForEvent('download'),
        page.click(`text=${button}`),
      ]);
      const capture = readFileSync(await download.path(), 'utf8');
      assert.equal(JSON.parse(capture).format, 'agui-proxy-capture');
      assert.equal(capture.includes('4111 1111'), hasCard);
    }
  },

  async 'shows before and after a snapshot, and where the client fails'(t, page) {
    const stage = await startStage(t, RECORD);
    const messages = [user('What bird is this?')];
    const snapshot = { type: 'MESSAGES_SNAPSHOT', messages };
    await stage.play('/breaks', [...answer('A heron'), content(', I think.')], { messages });
    const state = { name: 'Ada', city: 'Oslo' };
    await stage.play('/form', [{ type: 'STATE_SNAPSHOT', snapshot: {} }, ...answer('Saved.')], {
      messages,
      state,
    });
    await show(
      page,
      stage,
      await stage.play('/vanishes', [...answer('A grey heron.'), snapshot], { messages }),
    );
    await page.see('.finding', 'AGUI2004');
    await page.see('.side:first-child .message:has(.removed)', 'A grey heron.');
    assert.deepEqual(await page.texts('.side:last-child .words'), ['What bird is this?']);
    assert.deepEqual(await page.texts('.the-chat .words'), ['What bird is this?']);

    await page.find('.row', '/form').click();
    await page.see('.comparison tr', '/name"Ada"absent');
    await page.find('.row', '/breaks').click();
    await page.see('.the-chat .divider', 'The client fails the run at event 4');
    assert.deepEqual(await page.texts('.from-assistant .words'), ['A heron']);
    await page.click('text=see event 3');
    await page.see('.event:focus', 'TEXT_MESSAGE_END');
  },

  async 'names the error of an earlier run of the response'(t, page) {
    const stage = await startStage(t, RECORD);
    const ids = { threadId: 'talk', runId: 'second' };
    const events = [
      { type: 'RUN_ERROR', message: 'Overloaded' },
      { type: 'RUN_STARTED', ...ids },
    ];
    const last = { type: 'RUN_FINISHED', ...ids };
    await show(page, stage, await stage.play('/chat', events, { threadId: 'talk' }, last));
    await page.see('.story', /an earlier run with RUN_ERROR at event 1:Overloaded/);
  },

  async 'reaches any of 100,000 events, and all of a large one'(t, page) {
    const stage = await startStage(t, [
      ...RECORD,
      '--capture-max-bytes',
      '32000000',
      '--history-max-bytes',
      '128000000',
    ]);
    const deltas = Array.from({ length: 99_991 }, (_, i) => `${i + 2} `);
    const large = `${'x'.repeat(50_000)}the end`;
    const events = [
      ...answer(deltas),
      ...call('search', {}),
      result(large),
      { type: 'CUSTOM', name: 'n', value: 1 },
    ];
    await show(
      page,
      stage,
      await stage.play('/long', events, { messages: [user('Count')] }),
      '&tab=events',
    );
    await page.see('.pager', 'Events 0 to 99 of 100,000');
    await page.click('text=Later');
    await page.see('.pager', 'Events 100 to 199');
    await page.goToEvent(67500);
    await page.see('.event[aria-current]', '"delta":"67500 "');
    await page.see('aside .words', / 67499 67500 $/);
    await page.click('aside >> text=Show all');
    await page.see('aside .words', ' 40000 40001 ');

    await page.goToEvent(99997);
    await page.click('.event[aria-current] >> text=Show all');
    await page.see('.event[aria-current]', large);
    await page.see('aside .call', 'took');
    assert.equal(await page.locator('.event').count(), 100);
  },

  async 'keeps the words of peers as text, and fetches no attachment'(t, page) {
    const stage = await startStage(t, RECORD);
    const words = `${MARKUP}\u202e${'W'.repeat(500)}`;
    const url = `${stage.agentUrl}/picture.png`;
    const picture = { type: 'image', source: { type: 'url', value: url, mimeType: 'image/png' } };
    const messages = [user([{ type: 'text', text: words }, picture], words.slice(0, 60))];
    const events = [
      ...answer(words),
      ...call(words, { [words]: words }),
      result(words),
      { type: 'STATE_SNAPSHOT', snapshot: { [words]: words } },
    ];
    const input = { threadId: words.slice(0, 120), messages };
    await show(
      page,
      stage,
      await stage.play('/chat', events, input, { type: 'RUN_ERROR', message: words }),
    );
    await page.see('.attachment', url);

    const views = [
      ['.tabs >> text=Conversation', '.the-chat'],
      ['.tabs >> text=Events', '.event'],
      ['.tabs >> text=Request', '.headers'],
      ['[data-key=Thread] a', '.turn .words'],
    ];
    for (const [link, part] of views) {
      await page.click(link);
      await page.see(part);
      const shown = await page.textContent('body');
      assert.ok(shown.includes(`${MARKUP}\\u202e`) && !shown.includes('\u202e'), part);
      assert.equal(await page.locator('main :is(img, b)').count(), 0, part);
      assert.deepEqual(await page.cutOff(), [], part);
    }
    // A request that the policy stopped would be among the page's complaints.
    const loaded = await page.evaluate(() => {
      return performance.getEntriesByType('resource').map(({ name }) => name);
    });
    const origins = new Set(loaded.map((each) => new URL(each).origin));
    assert.deepEqual([...origins], [stage.adminUrl]);
  },
};
