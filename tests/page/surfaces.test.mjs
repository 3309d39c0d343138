// The outlines of A2UI surfaces on the live page. AGUI_PAGE_SHOTS names a folder for screenshots.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { LAUNCHERS, openPage } from './browsers.mjs';
import { call, MARKUP, result, startStage, user } from './stage.mjs';

const build = process.env.AGUI_TEST_BUILD ?? 'build';
const isSanitized = /^AGUI_SANITIZE:STRING=./m.test(readFileSync(join(build, 'CMakeCache.txt')));
const skip = isSanitized && 'the page is the same in every build, and tests/e2e covers its JSON';

const catalogId = 'https://a2ui.org/specification/v0_9/catalogs/basic/catalog.json';
const message = (key, payload) => ({ version: 'v0.9', [key]: { surfaceId: 'trip', ...payload } });
const surface = (components, value = {}) => [
  message('createSurface', { catalogId }),
  message('updateComponents', { components }),
  message('updateDataModel', { value }),
];
const activity = (operations) => ({
  type: 'ACTIVITY_SNAPSHOT',
  messageId: 'drawn',
  activityType: 'a2ui-surface',
  content: { a2ui_operations: operations },
});
const label = (id, text) => ({ id, component: 'Text', text });

const HOTELS = surface(
  [
    { id: 'root', component: 'Column', children: ['title', 'hotels', 'total'] },
    label('title', { path: '/city' }),
    { id: 'hotels', component: 'List', children: { componentId: 'name', path: '/hotels' } },
    label('name', { path: 'nmae' }),
  ],
  { city: 'Lisbon', hotels: [{ name: 'Tejo' }, { name: 'Alfama' }] },
);

async function lines(page) {
  return (await page.texts('.component')).map((line) => line.replace(/\s/g, ' ').trim());
}

async function shoot(page, name) {
  const folder = process.env.AGUI_PAGE_SHOTS;
  for (const colorScheme of folder ? ['dark', 'light'] : []) {
    await page.emulateMedia({ colorScheme });
    await page.screenshot({ path: join(folder, `${name}-${colorScheme}.png`) });
  }
}

test('surfaces on the live page', { skip }, async (t) => {
  const [stage, browser] = await Promise.all([
    startStage(t, ['--record', 'all']),
    LAUNCHERS.Chromium(),
  ]);
  t.after(() => browser.close());
  const page = await openPage(browser, { viewport: { width: 1200, height: 1400 } });
  const show = async (exchange) => page.visit(stage, `exchange=${await stage.idOf(exchange)}`);

  await t.test('a result is drawn with its call, and each finding once, at its row', async () => {
    const broken = { version: 'v0.9', updateData: { surfaceId: 'other' } };
    const operations = JSON.stringify({ a2ui_operations: [...HOTELS, broken] });
    const events = [...call('hotels', {}), result(operations), activity(HOTELS)];
    await show(await stage.play('/chat', events, { threadId: 'trip', messages: [user('Hotels?')] }));
    await page.see('.call .surface');
    assert.deepEqual(await lines(page), [
      'Column root',
      'Text title text: Lisbon ← /city',
      'List hotels children: an array of 2 ← /hotels',
      'Text name text: nothing ← nmae',
      'Text name text: nothing ← nmae',
      'total missing',
    ]);
    assert.equal(await page.locator('.components ul ul > li .blank').count(), 2);
    await page.see('.component:has-text("root") + .finding', 'MISSING_CHILD');
    await page.see('.component:has-text("nmae") + .finding', "write 'name'");
    assert.deepEqual(await page.texts('.finding h3 a.mono'), [
      'MESSAGE_ENVELOPE',
      'MISSING_CHILD',
      'AGUI2023',
    ]);
    await page.see('.left-out', 'updateData');
    await page.see('.from-activity .surface', 'as drawn for another message');
    await shoot(page, 'result');

    await page.seeNo('.call details pre');
    await page.click('.call summary:text("JSON as sent")');
    await page.see('.call details pre', operations);
    await page.click('.exchange header .chip.symptom');
    await page.see('.surface .finding:focus', 'AGUI2023');

    await page.goToEvent(3);
    await page.seeNo('.surface');
    await page.visit(stage, 'threadId=trip');
    await page.see('.turn .surface .finding', 'MISSING_CHILD');
    assert.equal(await page.locator('.finding').count(), 3);
  });

  await t.test('a bare stream is drawn in place of a chat', async () => {
    const run = await stage.ask('/ui');
    await show(await run.refuse(200, HOTELS.map((each) => `${JSON.stringify(each)}\n`).join('')));
    await page.see('.the-chat h3', 'The surfaces at the end');
    await page.see('.surface .finding', 'MISSING_CHILD');
    await page.seeNo('.the-chat', 'No messages');
    await shoot(page, 'bare');
    await page.click('text=Show the JSON as sent');
    await page.see('.event pre', 'createSurface');
  });

  await t.test('text stays text, and a deep or long outline fits a phone', async () => {
    const cards = Array.from({ length: 30 }, (_, i) => {
      return { id: i ? `c${i}` : 'root', component: 'Column', children: [`c${i + 1}`] };
    });
    const components = [
      ...cards,
      { id: 'c30', component: 'Column', children: [MARKUP, ...Array(120).fill('long')] },
      label(MARKUP, `${MARKUP}\u202e`),
      label('long', 'x'.repeat(300)),
    ];
    await page.setViewportSize({ width: 360, height: 1100 });
    await show(await stage.play('/chat', call('render_a2ui', { surfaceId: MARKUP, components })));
    await page.see('.call .component q', `${MARKUP}\\u202e`);
    assert.equal(await page.locator('.surface :is(img, b)').count(), 0);
    assert.equal((await lines(page)).length, 100);
    assert.deepEqual(await page.cutOff(), []);
    await shoot(page, 'deep');
    await page.click('text=Show all 152 rows');
    await page.seeNo('.surface .more');
    assert.equal((await lines(page)).length, 152);

    await show(await stage.play('/chat', [activity(HOTELS)]));
    await page.see('.surface .finding');
    await page.seeNo('.sides');
    assert.deepEqual(await page.cutOff(), []);
    await shoot(page, 'narrow');
  });

  assert.deepEqual(page.complaints, [], 'errors, or breaches of its policy');
});
