// The live page in each browser. The cases of one browser share a tab, and nothing else.
// AGUI_PAGE_CASES picks some by a pattern, such as 'Firefox.*thread'.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { LAUNCHERS, openPage, WIDE } from './browsers.mjs';
import finding from './cases/finding.mjs';
import { incidentCases, stageIncidents } from './cases/incidents.mjs';
import keeping from './cases/keeping.mjs';
import layout from './cases/layout.mjs';
import live from './cases/live.mjs';
import recorded from './cases/recorded.mjs';
import thread from './cases/thread.mjs';

const build = process.env.AGUI_TEST_BUILD ?? 'build';
const isSanitized = /^AGUI_SANITIZE:STRING=./m.test(readFileSync(join(build, 'CMakeCache.txt')));
const skip = isSanitized && 'the page is the same in every build, and tests/e2e covers its JSON';
const WANTED = new RegExp(process.env.AGUI_PAGE_CASES ?? '');

async function runCases(suite, launch, cases) {
  const browser = await launch();
  suite.after(() => browser.close());
  const page = await openPage(browser);
  for (const [name, run] of cases) {
    await suite.test(name, async (t) => {
      await page.setViewportSize(WIDE);
      await run(t, page, browser);
      assert.deepEqual(page.complaints.splice(0), [], 'errors, or breaches of its policy');
    });
  }
}

test('the live page', { skip, concurrency: true }, async (t) => {
  // Staging is mostly waiting, so it is done once, while the other cases run.
  const staged = stageIncidents(t);
  const all = {
    ...live,
    ...finding,
    ...keeping,
    ...recorded,
    ...thread,
    ...layout,
    ...incidentCases(staged),
  };
  const runs = Object.entries(LAUNCHERS).map(([browser, launch]) => {
    const cases = Object.entries(all).filter(([name]) => WANTED.test(`${browser} ${name}`));
    const options = { skip: !cases.length, concurrency: 1 };
    return t.test(browser, options, (suite) => runCases(suite, launch, cases));
  });
  await Promise.all([staged, ...runs]);
});
