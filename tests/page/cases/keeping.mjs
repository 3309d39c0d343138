// What the page says of the things that were kept, and of those that were not.
import assert from 'node:assert/strict';
import { readdirSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { answer, content, startStage, temporaryFolder, user } from '../stage.mjs';

export default {
  async 'numbers payloads, marks gaps, and shows what stands around a fault'(t, page) {
    const stage = await startStage(t, ['--live-payloads']);
    const events = answer(Array.from({ length: 96 }, (_, i) => `word${i + 2} `));
    events[61] = {
      type: 'TEXT_MESSAGE_CONTENT',
      delta: 'x'.repeat(300_000),
      messageId: 'never-begun',
    };
    await page.visit(stage, `exchange=${await stage.idOf(await stage.play('/chat', events))}`);
    await page.see('.payload.faulty', /^62.*never-begun.*cut from 300,0\d\d bytes/s);
    for (const index of [61, 63])
      await page.see('.payload', new RegExp(`^${index}\\{.*word${index} `));

    // Each event is either there under its number, or in a gap.
    const told = (await page.texts('.payload .index, .payloads .gap')).flatMap((words) => {
      const [first, last = first] = words.match(/\d+/g).map(Number);
      return Array.from({ length: last - first + 1 }, (_, i) => first + i);
    });
    assert.deepEqual(told, [...Array(100).keys()]);
    await page.see('.payloads .gap', /^Events 22 to \d\d were not kept$/);
  },

  async 'says which captures are deleted, cut or missing'(t, page) {
    const folder = temporaryFolder();
    const stage = await startStage(t, ['--capture', folder, '--capture-max-bytes', '8192']);
    const fault = content('early', 'never-begun');
    const long = 'x'.repeat(20_000);
    const deleted = await stage.play('/deleted', [fault]);
    await stage.play('/cut', [fault, ...answer(long)]);
    await stage.idOf(await stage.play('/missing', [fault], { messages: [user(long)] }));
    await page.visit(stage, `exchange=${await stage.idOf(deleted)}`);
    await page.see('.fact-list', basename(deleted.capture));
    rmSync(deleted.capture);
    await page.see('.remark', 'has been deleted');
    assert.doesNotMatch(await page.textContent('#detail'), /capture-/);

    await page.find('.row', '/cut').click();
    await page.see('.remark', 'capture file is cut');
    await page.see('.fact-list', readdirSync(folder)[0]);
    await page.find('.row', '/missing').click();
    await page.see('.remark', /No capture file.*--capture-max-bytes/);
  },

  async 'says why an exchange is not recorded'(t, page) {
    const stage = await startStage(t, ['--record', 'problems', '--capture-max-bytes', '8192']);
    await stage.open('/open');
    await stage.play('/healthy', answer('Fine'));
    await stage.idOf(
      await stage.play('/large', [content('early')], { messages: [user('x'.repeat(20_000))] }),
    );
    await page.visit(stage);
    const reasons = {
      '/open': 'when it has ended',
      '/healthy': 'had no problem',
      '/large': 'outgrew',
    };
    for (const [path, reason] of Object.entries(reasons)) {
      await page.find('.row', path).click();
      await page.see('.unrecorded', reason);
    }
    await page.visit(stage, 'exchange=12345');
    await page.see('#detail', 'Not in the history');
  },

  async 'shows what there is of a cut, a refused and an unfinished exchange'(t, page) {
    const file = join(temporaryFolder(), 'history.db');
    const stage = await startStage(t, [
      '--history',
      file,
      '--record',
      'all',
      '--capture-max-bytes',
      '8192',
    ]);
    const messages = [user('Go on')];
    await stage.open('/unfinished');
    const cut = await stage.open('/cut', { messages });
    await cut.send(answer('It begins').slice(0, -1));
    await cut.send(answer('x'.repeat(20_000)).slice(1));
    await cut.finish();
    const odd = [
      ...messages,
      { id: 7, role: 'user' },
      { id: 'x', role: 'assistant', content: [null], toolCalls: [3] },
    ];
    const refused = await stage.ask('/refused', { messages: odd });
    await stage.idOf(await refused.refuse(500, 'KeyError: city'));
    await stage.restart('kill');
    await page.visit(stage);

    await page.find('.row', '/cut').click();
    await page.see('.remark', 'capture in the history is cut');
    await page.see('.from-assistant', 'It begins');
    await page.goToEvent(5);
    await page.see('.remark', /There is no event 5.*cut short/);
    await page.click('.tabs >> text=Events');
    await page.click('text=Show event 5 on the timeline');
    await page.see('.timeline :focus', 'RUN_FINISHED');
    await page.click('.tabs >> text=Conversation');
    await page.find('.row', '/refused').click();
    await page.see('.story', 'HTTP 500:KeyError: city');
    await page.see('.from-user', 'Go on');
    await page.find('.row.unfinished', '/unfinished').click();
    await page.see('.story', 'The proxy died');
  },

  async 'says when the proxy wants its token again'(t, page) {
    const stage = await startStage(t);
    await page.visit(stage);
    await page.see('#status', 'Live');
    await page.route(/live\/(totals|exchanges)/, (route) => route.fulfill({ status: 401 }));
    t.after(() => page.unrouteAll());
    await page.see('#status', 'Locked');
    await page.see('[role=alert]', 'asks for its token');
  },

  async 'says when history is being lost'(t, page) {
    const file = join(temporaryFolder(), 'history.db');
    const stage = await startStage(t, ['--history', file, '--record', 'all']);
    await page.visit(stage);
    await page.see('#status', 'Live');
    stage.limitFileSize(1);
    await stage.play('/chat', answer('Fine'));
    await page.see('[role=alert]', /History is being lost.*lost 1 exchange/);
  },
};
