// The page while exchanges come and go.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { openPage } from '../browsers.mjs';
import { answer, content, MARKUP, startStage, temporaryFolder, user } from '../stage.mjs';

const TWICE = ['It is 18 degrees ', 'in Lisbon.', 'It is 18 degrees in Lisbon.'];

export default {
  async 'follows an open run, by keyboard, until the proxy stops'(t, page) {
    const stage = await startStage(t, ['--live-payloads']);
    await page.visit(stage);
    await page.see('#list', 'Point your frontend');

    const broken = await stage.open('/broken', { threadId: MARKUP });
    await broken.send(content(MARKUP, MARKUP));
    await page.see('.row.error:has(.open)', 'AGUI101');
    await page.keyboard.press('ArrowDown');
    await page.keyboard.press('Enter');
    await page.see('#detail:focus li:has(.finding) .step', 'TEXT_MESSAGE_CONTENT');
    await page.keyboard.press('n');
    await page.see('.finding:focus .explanation', 'TEXT_MESSAGE_START');
    assert.match(await page.getAttribute('.finding .spec', 'href'), /^https:\/\//);
    for (const place of ['.row', '.fact-list', '.finding', 'li:has(.finding) pre']) {
      assert.ok((await page.textContent(place)).includes(MARKUP), place);
    }
    assert.equal(await page.locator('main img, main b').count(), 0);

    await page.keyboard.press('Escape');
    await stage.play('/healthy');
    await broken.finish();
    await page.see('.row:first-child', '/healthy');
    await page.see('.row[aria-selected="true"]:focus', /\/broken.*broke the client/);

    await stage.stopProxy();
    await page.see('[role=alert]', 'does not answer');
    assert.deepEqual(await page.rows(), ['POST /healthy', 'POST /broken']);
  },

  async 'sets a symptom apart, and folds away the notes on the agent'(t, page) {
    const stage = await startStage(t);
    await stage.play('/broken', [content('early')]);
    await stage.idOf(await stage.play('/twice', answer(TWICE)));
    await page.visit(stage);
    await page.selectOption('[name=severity]', 'symptom');
    await page.see('.agent-notes', 'AGUI902');
    await page.see('.row.symptom:only-child', /\/twice.*success/);
    assert.deepEqual(await page.texts('.row .chip'), ['AGUI2005']);
    assert.deepEqual(await page.texts('.finding .chip'), ['symptom']);
    assert.deepEqual(await page.texts('.exchange header .chip'), ['1 symptom']);
    await page.see('#tally', /^1 error1 symptom$/);
  },

  async 'moves no row under the pointer'(t, page) {
    const stage = await startStage(t);
    const slow = await stage.open('/slow');
    await stage.idOf(await stage.play('/first', answer(TWICE)));
    await page.visit(stage);
    await page.find('.row', '/first').hover();
    const box = await page.find('.row', '/first').boundingBox();

    await stage.play('/second');
    await slow.finish();
    await page.see('#new', 'Show 1 new');
    await page.see('.row', /\/slow.*success/);
    assert.deepEqual(await page.find('.row', '/first').boundingBox(), box);
    await page.click('#new');
    assert.deepEqual(await page.rows(), ['POST /second', 'POST /first', 'POST /slow']);

    const ending = await stage.open('/ending');
    await page.check('[name=open]');
    await stage.open('/other');
    await page.see('.row', '/other');
    await page.find('.row', '/other').click();
    await ending.finish();
    await page.see('.row', /\/ending.*no longer listed/);

    await page.keyboard.press('2');
    await page.find('#sheet tbody tr', 'AGUI2005').hover();
    await stage.play('/broken', [content('early')]);
    await page.see('#new', 'Show 1 new');
    await page.see('#sheet tbody tr:first-child', 'AGUI2005');
    await page.mouse.move(0, 0);
    await page.see('#sheet tbody tr:first-child', 'AGUI101');
  },

  async 'works behind the token'(t, _, browser) {
    const file = join(temporaryFolder(), 'token');
    const password = 'a-token-that-is-long-enough-0123456789';
    writeFileSync(file, password);
    const flags = ['--record', 'all', '--admin-token-file', file];
    const stage = await startStage(t, flags, { Authorization: `Bearer ${password}` });
    const id = await stage.idOf(
      await stage.play('/chat', answer('Hello.'), { messages: [user('Hi')] }),
    );
    const page = await openPage(browser, { httpCredentials: { username: 'ops', password } });
    t.after(() => page.close());
    await page.visit(stage, `exchange=${id}`);
    await page.see('.from-assistant', 'Hello.');
    await page.goto(`${stage.adminUrl.replace('//', `//ops:${password}@`)}/?again#exchange=${id}`);
    await page.click('.tabs >> text=Request');
    await page.see('.block', '"content": "Hi"');
    assert.deepEqual(page.complaints, []);
  },
};
