// A recorded exchange's events, a page at a time, beside the chat as it was after the chosen one.
/** @import { Exchange, RecordedEvent, RecordedEvents } from './api.js' */
/** @import { Reading } from './reading.js' */
import { heldView, scrubber, toTimeline } from './conversation.js';
import { el, text } from './dom.js';
import { findingCard } from './finding.js';
import { longText } from './long-text.js';
import { link, remark } from './parts.js';
import { PAGE_EVENTS } from './reading.js';
import { family, nameOf } from './timeline.js';
import { isNoteOnAgent } from './verdict.js';
import { duration, number } from './words.js';

const LONG_GAP_MS = 1000;

/** @param {Exchange} exchange @param {RecordedEvent} event
 * @param {RecordedEvent | undefined} previous @param {boolean} isChosen */
function eventLine(exchange, event, previous, isChosen) {
  const { index, atMs } = event;
  const gapMs = previous ? atMs - previous.atMs : 0;
  const findings = exchange.findings.filter(
    (each) => each.eventIndex === index && !isNoteOnAgent(each),
  );
  return el(
    `li.event.${family(event.type)}`,
    { 'data-key': index, 'data-aim': isChosen, 'aria-current': isChosen, tabindex: -1 },
    link(
      '.event-head',
      { event: index },
      text('span.index', String(index)),
      text('span.type.mono', nameOf(event)),
      gapMs >= LONG_GAP_MS && text('span.chip.warning', `${duration(gapMs)} later`),
      text('span.wait', duration(atMs)),
    ),
    event.text === undefined
      ? text('p.faint', 'This frame cannot be decoded.')
      : longText('pre', `e${index}`, event.text),
    findings.map((finding) => findingCard(exchange, finding)),
  );
}

/** @param {RecordedEvents} page */
function pager({ events, total }) {
  const first = events[0]?.index ?? total;
  const end = first + events.length;
  const range = events.length ? `Events ${first} to ${end - 1}` : 'No events here,';
  return el(
    'nav.pager',
    { 'aria-label': 'Pages of events' },
    text('span.faint', `${range} of ${number(total)}`),
    first > 0 && link('.button', { from: Math.max(first - PAGE_EVENTS, 0) }, 'Earlier'),
    end < total && link('.button', { from: end }, 'Later'),
  );
}

/** @param {Exchange} exchange @param {Reading} reading */
export function eventsView(exchange, reading) {
  const page = reading.page?.body;
  if (!page) return [remark(`The events cannot be shown. ${reading.page?.error}`)];
  if (!page.total) return [text('p.note', 'No event came.')];
  if ((reading.index ?? 0) >= page.total && !page.events.length) {
    const cut = remark(`The capture ends with event ${page.total - 1}.`);
    return [scrubber(exchange, -1), cut, toTimeline(exchange, reading)];
  }
  const { events } = page;
  const lines = events.map((each, i) => {
    return eventLine(exchange, each, events[i - 1], each.index === reading.index);
  });
  const hint = text('p.faint', 'Choose an event to see the chat as it was then.');
  return [
    scrubber(exchange, -1),
    el(
      'div.beside',
      { 'data-key': 'beside' },
      text(
        'div',
        pager(page),
        text('ol.event-list', lines),
        page.total > events.length && pager(page),
      ),
      el(
        'aside.then',
        { 'aria-label': 'The chat after the chosen event', tabindex: 0 },
        reading.conversation ? heldView(exchange, reading) : hint,
      ),
    ),
  ];
}
