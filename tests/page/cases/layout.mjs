// Narrow windows.
import assert from 'node:assert/strict';
import { answer, call, content, result, startStage, times, user } from '../stage.mjs';

const PATH = '/api/v1/workspaces/support/agents/travel-planner/run';

async function checkWidth(page, width) {
  await page.setViewportSize({ width, height: 800 });
  await page.click('#tabs >> text=Exchanges');
  const row = page.find('.row', 'trip');
  await row.scrollIntoViewIfNeeded();
  const box = await row.boundingBox();
  assert.deepEqual(await page.cutOff(), []);

  await row.click();
  const parts = {
    Events: '.event',
    Timeline: '.timeline',
    Request: '.headers',
    Conversation: '.call',
  };
  for (const [tab, part] of Object.entries(parts)) {
    await page.click(`.tabs >> text=${tab}`);
    await page.see(part);
    assert.deepEqual(await page.cutOff(), [], tab);
  }
  await page.getByRole('link', { name: '← Exchanges' }).click();
  await page.see('.row:focus', 'trip');
  assert.deepEqual(await row.boundingBox(), box, 'the list keeps its place');
  await page.keyboard.press('Enter');
  await page.see('#detail:focus .call');
  await page.keyboard.press('Escape');
  await page.see('.row:focus', 'trip');

  for (const view of ['Rules', 'Features']) {
    await page.click(`#tabs >> text=${view}`);
    await page.see('#sheet tbody', PATH);
    assert.deepEqual(await page.cutOff(), [], view);
  }
}

export default {
  async 'has a way back and cuts nothing off at 390 and 683 px'(t, page) {
    const stage = await startStage(t, ['--record', 'all']);
    const events = [
      ...call('search', { to: 'LIS' }),
      result('None'),
      ...answer('Sorry'),
      content('!'),
    ];
    await stage.play(PATH, events, { threadId: 'trip', messages: [user('A flight?')] });
    await times(20, () => stage.play('/chat'));
    await stage.idOf(await stage.play('/chat'));
    await page.visit(stage);
    for (const width of [390, 683]) await checkWidth(page, width);
  },
};
