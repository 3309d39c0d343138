// The pane for one exchange.
/** @import { Exchange } from './api.js' */
/** @import { Reading } from './reading.js' */
import { chosen, only } from './address.js';
import { urlOf } from './ask.js';
import { conversationView } from './conversation.js';
import { el, text } from './dom.js';
import { eventsView } from './events.js';
import { findingCard } from './finding.js';
import { answersView } from './interrupts.js';
import { captureRemark, cutRemark, whyNotRecorded, whyNotValidated } from './keeping.js';
import { landmarksOf } from './landmarks.js';
import { countChips, link, prose, remark } from './parts.js';
import { chosenTab, TABS } from './reading.js';
import { requestView } from './request.js';
import { state } from './state.js';
import { storyView } from './story.js';
import { timelineView } from './timeline.js';
import { isNoteOnAgent, outcome, tone, verdict } from './verdict.js';
import { counted, dayAndClock, duration, number } from './words.js';

/** @param {string | undefined} words */
function mono(words) {
  return words && text('span.mono', words);
}

/** @param {Exchange} exchange */
function factList(exchange) {
  const { threadId, route, features } = exchange;
  const facts = {
    Started: dayAndClock(exchange.startedUnixMs),
    Duration: duration(exchange.durationMs),
    Status: exchange.status && String(exchange.status),
    Outcome: outcome(exchange),
    Events: exchange.validated && number(exchange.events),
    Route: ![exchange.path, 'other', ''].includes(route) && link('', only({ route }), route),
    Thread: threadId && link('.mono', only({ threadId, turn: exchange.id }), threadId),
    Run: mono(exchange.runId),
    'Earlier ids': mono(exchange.earlierIds.join(', ')),
    Request: mono(exchange.requestId),
    Trace: mono(exchange.traceId),
    Capture: mono(exchange.capture),
    Features: features.join(', '),
  };
  return text(
    'dl.fact-list',
    Object.entries(facts).map(([name, value]) => {
      return !!value && el('div', { 'data-key': name }, text('dt', name), text('dd', value));
    }),
  );
}

/** What the rest of the pane cannot show. @param {Exchange} exchange */
function remarks(exchange) {
  const unlisted = exchange.errors + exchange.warnings + exchange.info - exchange.findings.length;
  const { gone } = state;
  const absence = gone?.isFault ? gone.why : 'This exchange has left the history.';
  const sentences = [
    gone?.id === String(exchange.id) && `${absence} It is shown as it was last seen.`,
    whyNotValidated(exchange),
    unlisted > 0 && `${counted(unlisted, 'more finding')} counted, but not kept.`,
    captureRemark(exchange),
    cutRemark(exchange),
  ];
  return [
    ...sentences.map((sentence) => sentence && remark(sentence)),
    ...exchange.skips.map((skip) => text('p.remark', `Skipped: ${skip}`)),
  ];
}

/** Each leads to the first finding of its kind. @param {Exchange} exchange */
function findingChips(exchange) {
  const { findings } = exchange;
  const notes = findings.filter(isNoteOnAgent).length;
  const info = exchange.info - notes - findings.filter((each) => tone(each) === 'symptom').length;
  const chips = countChips({ ...exchange, info }, (shade) => {
    const finding = findings.findIndex((each) => {
      return !isNoteOnAgent(each) && (shade === 'symptom' ? each.symptom : tone(each) === shade);
    });
    const tab = chosenTab(exchange) === 'timeline' ? chosen('tab') : '';
    return finding < 0 ? undefined : { tab, event: '', finding };
  });
  if (chips.length || verdict(exchange) !== 'clean') return chips;
  return text('span.chip.clean', notes ? 'no findings about this run' : 'no findings');
}

/** @param {Exchange} exchange */
function downloads({ id }) {
  const button = (
    /** @type {string} */ redact,
    /** @type {string} */ label,
    /** @type {string} */ title,
  ) => el('a.button', { href: urlOf('capture', { id, redact }), download: '', title }, label);
  return text(
    'span.downloads',
    button('', 'Download capture', 'With all prompts and answers'),
    button('true', 'Download redacted', 'Without the words, to pass on'),
  );
}

/** @param {Exchange} exchange */
function tabs(exchange) {
  const links = TABS.map((tab) => {
    const each = link('', { tab: tab === TABS[0] ? '' : tab }, tab[0].toUpperCase() + tab.slice(1));
    each.setAttribute('aria-current', String(tab === chosenTab(exchange)));
    return each;
  });
  return el('nav.tabs', { 'aria-label': 'Views of this exchange', 'data-key': 'tabs' }, links);
}

/** @param {Exchange} exchange */
function timelinePart(exchange) {
  const notes = exchange.findings.filter(isNoteOnAgent);
  const { history } = state;
  const isBare = !exchange.recorded && exchange.events > 0 && history?.payloads === false;
  const hint = ' `--live-payloads` shows the text of some events here.';
  return [
    timelineView(exchange),
    notes.length > 0 &&
      el(
        'details.agent-notes',
        { 'data-key': 'agent-notes' },
        text('summary', `${counted(notes.length, 'note')} about the agent, not this run`),
        notes.map(({ rule, message }) => text('p', text('span.mono', rule), ` ${message}`)),
      ),
    !exchange.recorded &&
      history &&
      text(
        'p.note.unrecorded',
        prose(whyNotRecorded(exchange, history.record) + (isBare ? hint : '')),
      ),
  ];
}

/** @param {Exchange} exchange @param {Reading | undefined} reading */
function body(exchange, reading) {
  const tab = chosenTab(exchange);
  if (tab === 'timeline') return timelinePart(exchange);
  if (reading?.tab !== tab) return [!state.gone && text('p.note', 'Reading the capture…')];
  if (tab === 'request') return requestView(reading);
  return (tab === 'events' ? eventsView : conversationView)(exchange, reading);
}

/** @param {Exchange} exchange */
export function detailView(exchange) {
  const reading = state.reading?.id === exchange.id ? state.reading : undefined;
  const payloads = exchange.payloads.map((each) => ({ ...each, index: each.eventIndex, atMs: 0 }));
  const askedFor = exchange.findings
    .filter(isNoteOnAgent)
    .filter((each) => each.rule === chosen('rule'));
  return el(
    'div.exchange',
    { 'data-key': exchange.id },
    text(
      'header',
      text('h2', text('span.method', exchange.method), ` ${exchange.path}`),
      text('span.chips', findingChips(exchange)),
      exchange.recorded && downloads(exchange),
    ),
    factList(exchange),
    text(
      'div',
      answersView(exchange, reading?.http?.body),
      storyView(exchange, reading?.landmarks ?? landmarksOf(payloads), reading?.http?.body),
      remarks(exchange),
      askedFor.map((note) => findingCard(exchange, note)),
    ),
    exchange.recorded && tabs(exchange),
    el('div', { 'data-key': chosenTab(exchange) }, body(exchange, reading)),
  );
}
