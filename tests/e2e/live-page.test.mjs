// The live page in headless Chromium. The steps share one page, and build on each other.
import assert from 'node:assert/strict';
import { EventEmitter, once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { test } from 'node:test';
import { chromium } from 'playwright-core';
import { startProxy } from '../support/proxy.mjs';
import { sseFrame, startServer } from '../support/server.mjs';

const MARKUP = '<img src=x onerror=alert(1)><b>id</b>';
const build = process.env.AGUI_TEST_BUILD ?? 'build';
const isSanitized = /^AGUI_SANITIZE:STRING=./m.test(readFileSync(join(build, 'CMakeCache.txt')));
const skip = isSanitized && 'the page is the same in every build, and test_live.py covers its JSON';

function launchBrowser() {
  const paths = process.env.PATH.split(delimiter).map((folder) => join(folder, 'chromium'));
  const executablePath = paths.find(existsSync);
  assert.ok(executablePath, 'chromium is not on PATH; scripts/setup test installs it');
  return chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic'] });
}

/** Starts a run through the proxy, and returns the agent's end of it. */
async function openRun(proxy, arrivals, path, threadId) {
  const ids = { threadId, runId: 'r1' };
  const body = JSON.stringify({ ...ids, messages: [], tools: [], context: [] });
  const headers = { 'Content-Type': 'application/json', Accept: 'text/event-stream' };
  const received = fetch(proxy.url + path, { method: 'POST', headers, body }).then((r) => r.text());
  const [response] = await once(arrivals, 'request');
  response.writeHead(200, { 'Content-Type': 'text/event-stream' });
  response.write(sseFrame({ type: 'RUN_STARTED', ...ids }));
  return {
    send: (event) => response.write(sseFrame(event)),
    finish() {
      response.end(sseFrame({ type: 'RUN_FINISHED', ...ids }));
      return received;
    },
  };
}

test('the live page', { skip }, async (t) => {
  const arrivals = new EventEmitter();
  const agent = await startServer((request, response) => {
    request.resume().on('end', () => arrivals.emit('request', response));
  });
  t.after(() => agent.stop());
  const proxy = await startProxy(agent.url, ['--live-payloads', '--drain-timeout', '0']);
  t.after(() => proxy.stop());
  const browser = await launchBrowser();
  t.after(() => browser.close());

  const page = await browser.newPage();
  const origins = new Set();
  const complaints = [];
  page.on('request', (request) => origins.add(new URL(request.url()).origin));
  page.on('pageerror', (error) => complaints.push(error.message));
  page.on('console', (message) => message.type() === 'error' && complaints.push(message.text()));
  const see = (selector, hasText) => page.locator(selector, { hasText }).first().waitFor();
  const rows = () => page.locator('.row .name').allTextContents();
  let broken;

  await t.test('says what to do while it is empty', async () => {
    await page.goto(proxy.adminUrl);
    await see('#list', 'Point your frontend');
  });

  await t.test('shows a finding while its stream is open', async () => {
    broken = await openRun(proxy, arrivals, '/broken', MARKUP);
    await see('.row.clean .open');
    broken.send({ type: 'TEXT_MESSAGE_CONTENT', messageId: MARKUP, delta: MARKUP });
    await see('.row.error:has(.open)', 'AGUI101');
  });

  await t.test('opens the timeline by keyboard, with the finding at its event', async () => {
    await page.keyboard.press('ArrowDown');
    await page.keyboard.press('Enter');
    await see('#detail:focus li:has(.finding) .step', 'TEXT_MESSAGE_CONTENT');
    await page.keyboard.press('n');
    await see('.finding:focus .explanation', 'TEXT_MESSAGE_START');
    assert.match(await page.getAttribute('.finding a', 'href'), /^https:\/\//);
  });

  await t.test('shows markup in ids and payloads as text', async () => {
    for (const place of ['.row', '.fact-list', '.finding', 'li:has(.finding) pre']) {
      assert.ok((await page.textContent(place)).includes(MARKUP), place);
    }
    assert.equal(await page.locator('main img, main b').count(), 0);
  });

  await t.test('keeps the selection and the focus through updates', async () => {
    await page.keyboard.press('Escape');
    await (await openRun(proxy, arrivals, '/healthy', 't2')).finish();
    await broken.finish();
    await see('.row:first-child', '/healthy');
    await see('.row[aria-selected="true"]:focus', /\/broken.*success/);
  });

  await t.test('filters by severity and by thread', async () => {
    await page.selectOption('[name=severity]', 'error');
    await see('.row:only-child');
    assert.deepEqual(await rows(), ['POST /broken']);
    await page.click('#clear');
    await page.keyboard.press('/');
    await page.keyboard.type('t2');
    await see('.row:only-child', '/healthy');
  });

  await t.test('has totals by rule and the feature matrix', async () => {
    await page.click('text=Features');
    await see('#sheet:has-text("shared-state") tr', '/healthy');
    await page.keyboard.press('2');
    await see('#sheet tr', /AGUI101.*1 error/);
    await page.getByRole('button', { name: 'AGUI101' }).press('Enter');
    await see('.row:only-child', '/broken');
  });

  await t.test('sets a symptom apart, and folds away the notes on the agent', async () => {
    const run = await openRun(proxy, arrivals, '/twice', 't3');
    for (const delta of ['It is 18 degrees ', 'in Lisbon.', 'It is 18 degrees in Lisbon.']) {
      run.send({ type: 'TEXT_MESSAGE_CHUNK', messageId: 'm1', delta });
    }
    await run.finish();
    await page.click('#clear');
    await page.selectOption('[name=severity]', 'symptom');
    await see('.row.symptom:only-child', /\/twice.*success/);
    await page.click('.row');
    await see('.agent-notes', 'AGUI902');
    assert.deepEqual(await page.locator('.row .chip').allTextContents(), ['AGUI2005']);
    assert.deepEqual(await page.locator('.finding .chip').allTextContents(), ['symptom']);
    assert.deepEqual(await page.locator('.exchange header .chip').allTextContents(), ['1 symptom']);
    await see('#tally', /^1 error1 symptom$/);
    await page.selectOption('[name=severity]', 'error');
    await see('.row:only-child', '/broken');
  });

  await t.test('loads nothing from another origin, and breaks none of its own policy', () => {
    assert.deepEqual([...origins], [proxy.adminUrl]);
    assert.deepEqual(complaints, []);
  });

  await t.test('says when the proxy is unreachable', async () => {
    await proxy.stop();
    await see('[role=alert]', 'does not answer');
    assert.deepEqual(await rows(), ['POST /broken']);
  });
});
