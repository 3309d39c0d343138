// Filters, links, and the way back.
import assert from 'node:assert/strict';
import { answer, content, startStage, times } from '../stage.mjs';

const RUN_ERROR = { type: 'RUN_ERROR', message: 'Overloaded' };
const LATE_TOKEN = [...answer('Done'), content('late')];

export default {
  async 'goes back and forward through its views'(t, page) {
    const stage = await startStage(t);
    await stage.play('/broken', LATE_TOKEN, { threadId: 't-42' });
    await stage.play('/other', LATE_TOKEN);
    await stage.idOf(await stage.play('/healthy'));
    await page.visit(stage);
    await page.selectOption('[name=severity]', 'error');
    await page.see('#detail h2', '/other');
    await page.find('.row', '/broken').click();
    await page.click('#tabs >> text=Rules');
    await page.see('#sheet tr', 'AGUI101');

    await page.go(-1);
    await page.see('#detail h2', '/broken');
    assert.deepEqual(await page.rows(), ['POST /other', 'POST /broken']);
    await page.go(-2);
    assert.equal((await page.rows()).length, 3);
    assert.equal(await page.inputValue('[name=severity]'), '');
    await page.go(3);
    await page.see('#sheet tr', 'AGUI101');

    await page.visit(stage, 'severity=error&thread=t-42');
    assert.deepEqual(await page.rows(), ['POST /broken']);
  },

  async 'lists one thread, and not those whose ids begin alike'(t, page) {
    const stage = await startStage(t);
    const id = await stage.idOf(
      await stage.play('/chat', [], { threadId: 'thread-2', runId: 'first' }),
    );
    await times(10, (i) => stage.play('/chat', [], { threadId: `thread-2${i}` }));
    await stage.idOf(await stage.play('/chat', [], { threadId: 'thread-2', runId: 'second' }));
    await page.visit(stage, `exchange=${id}`);
    await page.click('.fact-list >> text=thread-2');
    assert.deepEqual(await page.rows('.thread'), ['thread-2', 'thread-2']);
    assert.deepEqual(await page.texts('.turn-head > .mono'), ['first', 'second']);
    await page.see('.thread-view .remark', '--record');

    await page.click('#clear');
    await page.fill('[name=thread]', 'thread-2');
    assert.equal((await page.rows()).length, 12);
    await page.click('text=Show only the thread');
    assert.deepEqual(await page.rows('.thread'), ['thread-2', 'thread-2']);
  },

  async 'puts a match in the pane after a search or a rule'(t, page) {
    const stage = await startStage(t);
    await stage.play('/broken', LATE_TOKEN);
    const ids = { threadId: 'replayed', runId: 'earlier-run' };
    const replay = await stage.open('/replay', ids);
    const later = { ...ids, runId: 'later-run' };
    await replay.send({ type: 'RUN_FINISHED', ...ids }, { type: 'RUN_STARTED', ...later });
    await replay.finish({ type: 'RUN_FINISHED', ...later });
    await stage.play('/wanted', [], { threadId: 'needle' });
    const id = await stage.idOf(await stage.play('/healthy'));
    await page.visit(stage, `exchange=${id}`);
    await page.see('#detail h2', '/healthy');

    await page.keyboard.press('/');
    await page.keyboard.type(' needle ');
    await page.see('#detail h2', '/wanted');
    await page.fill('[name=thread]', 'earlier-run');
    await page.see('#detail h2', '/replay');
    await page.fill('[name=thread]', 'no such id');
    await page.see('#list', 'Nothing matches');
    assert.equal(await page.locator('.exchange').count(), 0);
    await page.go(-1);
    await page.see('#detail h2', '/healthy');

    await page.selectOption('[name=rule]', 'AGUI101');
    await page.see('#detail h2', '/broken');
    await page.go(-1);
    await page.click('#tabs >> text=Rules');
    await page.getByRole('link', { name: 'AGUI101' }).click();
    await page.see('#detail h2', '/broken');
  },

  async 'shows each failed run as one, and filters by how runs ended'(t, page) {
    const stage = await startStage(t);
    await stage.play('/healthy', answer('Fine'));
    await stage.play('/run-error', [], {}, RUN_ERROR);
    await stage.play('/breaks', LATE_TOKEN);
    await (await stage.open('/left')).giveUp();
    await stage.idOf(await stage.askInVain('/down'));
    await page.visit(stage);
    await page.rows();
    const marks = await page
      .locator('.row .mark')
      .evaluateAll((all) => all.map((each) => each.ariaLabel));
    assert.deepEqual(marks, ['failed', 'unfinished', 'error', 'failed', 'clean']);

    await page.selectOption('[name=severity]', { label: 'Errors' });
    assert.deepEqual(await page.rows('.failure'), [
      '502 unreachable',
      'broke the client',
      'run error',
    ]);
    await page.see('.story', 'No usable response');
    await page.find('.row', '/breaks').click();
    await page.see('.story', 'The client fails the run at event 4');
    assert.doesNotMatch(await page.textContent('#detail'), /success/);

    await page.click('#clear');
    await page.check('[name=problem]');
    assert.deepEqual(await page.rows(), ['POST /down', 'POST /breaks', 'POST /run-error']);
    await page.selectOption('[name=outcome]', 'run_error');
    assert.deepEqual(await page.rows(), ['POST /run-error']);
  },

  async 'filters by time and for open runs, and pages to older ones'(t, page) {
    const stage = await startStage(t);
    await stage.open('/hanging');
    await times(204, () => stage.play('/chat'));
    await stage.idOf(await stage.play('/chat'));
    await page.visit(stage);
    const newest = await page.rows('.thread');
    await page.click('text=Older');
    const older = await page.rows('.thread');
    assert.equal(newest.length, 200);
    assert.equal(new Set([...newest, ...older]).size, 206);
    assert.match(await page.textContent('.when'), /^\d\d? [A-Z][a-z]+ \d\d:\d\d:\d\d$/);

    await page.check('[name=open]');
    assert.deepEqual(await page.rows(), ['POST /hanging']);
    await page.enter('time', 'the other day');
    await page.see('#complaint', 'not a time');
    await page.enter('time', '2 days ago');
    await page.see('#list', /Nothing matches.*The history goes back to/);
    await page.enter('time', '');
    await page.selectOption('[name=preset]', 'last hour');
    assert.deepEqual(await page.rows(), ['POST /hanging']);
    await page.visit(stage, 'since=soon');
    await page.see('#list', 'since in the address is not a time');
  },

  async 'opens the match of a search that is entered before its answer'(t, page) {
    const stage = await startStage(t);
    await stage.play('/wanted', [], { threadId: 'needle' });
    await stage.idOf(await stage.play('/newest'));
    let goOn;
    const held = new Promise((resolve) => (goOn = resolve));
    await page.route(/thread=needle/, (route) => held.then(() => route.continue()));
    t.after(() => page.unrouteAll());
    await page.visit(stage);
    await page.see('.row', '/newest');
    await page.enter('thread', 'needle');
    goOn();
    await page.see('#detail h2', '/wanted');

    await page.selectOption('[name=rule]', 'AGUI902');
    await page.see('#detail .finding', 'AGUI902');
  },

  async 'opens the problem of a time that has more exchanges than a page'(t, page) {
    const stage = await startStage(t);
    await (await stage.open('/broken')).send(LATE_TOKEN);
    await times(200, () => stage.open('/chat'));
    await page.visit(stage);
    await page.enter('time', new Date().toISOString());
    await page.see('#detail h2', '/broken');
  },

  async 'follows a search that the proxy answers in steps'(t, page) {
    const stage = await startStage(t);
    await stage.idOf(await stage.play('/old', [], { threadId: 'needle-1' }));
    // The first step finds nothing, as in a history of more than 20,000, and the second is held up.
    const listing = await stage.live('exchanges');
    const nothingYet = { ...listing, exchanges: [], more: true, next: listing.exchanges[0].id + 1 };
    let goOn;
    const held = new Promise((resolve) => (goOn = resolve));
    await page.route(/exchanges\?thread=needle$/, (route) => route.fulfill({ json: nothingYet }));
    await page.route(/thread=needle&before/, (route) => held.then(() => route.continue()));
    t.after(() => page.unrouteAll());
    await page.visit(stage);
    await page.fill('[name=thread]', 'needle');
    await page.see('#list', 'Searching older exchanges');
    goOn();
    await page.see('#detail h2', '/old');
    nothingYet.kept = 2;
    await page.see('.count', '2 kept');
    assert.deepEqual(await page.rows(), ['POST /old']);
  },

  async 'links counts and events, and sorts rules'(t, page) {
    const stage = await startStage(t);
    await times(3, () => stage.play('/healthy', answer('Fine')));
    await stage.idOf(
      await stage.play('/broken', [...answer(Array(672).fill('word ')), content('late')]),
    );
    await page.visit(stage);
    await page.click('#tally >> text=1 error');
    assert.deepEqual(await page.rows(), ['POST /broken']);
    await page.click('.exchange header >> text=1 error');
    await page.see('.finding:focus', 'AGUI101');
    await page.getByRole('link', { name: 'see event 674' }).click();
    await page.see('.step:focus', /^674TEXT_MESSAGE_END/);

    await page.click('#tabs >> text=Rules');
    await page.see('#sheet tbody tr:first-child', /AGUI101.*1 error/);
    const counts = async () => (await page.texts('.amount')).map(Number);
    await page.click('thead >> text=Count');
    const descending = await counts();
    assert.deepEqual(
      descending,
      descending.toSorted((a, b) => b - a),
    );
    assert.ok(descending[0] > descending.at(-1));
    await page.click('[aria-sort=descending] >> text=Count');
    assert.deepEqual(await counts(), descending.toReversed());
    await page.click('#sheet >> text=1 error');
    assert.deepEqual(await page.rows(), ['POST /broken']);
    await page.click('#tabs >> text=Features');
    await page.see('#sheet:has-text("shared-state") tr', '/healthy');
  },
};
