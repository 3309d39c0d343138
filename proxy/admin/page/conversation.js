// The chat and the state that the client held: at the end, or after the chosen event.
/** @import { Exchange, Finding } from './api.js' */
/** @import { Reading } from './reading.js' */
import { chatView } from './chat.js';
import { changeTable, comparisonView } from './comparison.js';
import { el, text } from './dom.js';
import { BARE } from './drawings.js';
import { eventLink, findingCard } from './finding.js';
import { written } from './json.js';
import { longText } from './long-text.js';
import { drawingView } from './outline.js';
import { link, remark, section } from './parts.js';
import { chosenEvent } from './reading.js';
import { clientFailure } from './story.js';
import { isNoteOnAgent } from './verdict.js';
import { duration, number } from './words.js';

/** Chooses the event. @param {Exchange} exchange @param {number} rest where it stands until then */
export function scrubber(exchange, rest) {
  const last = exchange.events - 1;
  const index = chosenEvent(exchange) ?? rest;
  const range = { name: 'event', min: -1, max: last, value: index };
  const step = (
    /** @type {number} */ to,
    /** @type {string} */ name,
    /** @type {string} */ sign,
  ) => {
    const button = link('.button', { event: Math.max(Math.min(to, last), -1) }, sign);
    button.setAttribute('aria-label', name);
    return button;
  };
  return el(
    'form.scrubber',
    { 'aria-label': 'The chat as of an event', novalidate: true, 'data-key': 'scrubber' },
    text('label', 'After event ', el('input', { ...range, type: 'number' })),
    el('input', {
      ...range,
      type: 'range',
      'aria-label': `Event, from the request to ${number(last)}`,
    }),
    step(index - 1, 'Previous event', '‹'),
    step(index + 1, 'Next event', '›'),
    link('.button', { event: rest === last ? '' : last }, 'End'),
  );
}

/** @param {Exchange} exchange @param {Reading} reading @param {Set<Finding>} [placed] */
function chatPart(exchange, { conversation, start, index, landmarks, drawings }, placed) {
  const messages = conversation?.body?.messages ?? [];
  const setting = { key: 'm', exchange, landmarks, drawings, placed };
  const bare = drawings?.get(BARE);
  const failedAt = clientFailure(exchange)?.eventIndex ?? -1;
  const hasFailed = failedAt >= 0 && failedAt <= (index ?? Infinity);
  const end = exchange.recordResult === 'cut' ? 'where the capture is cut' : 'at the end';
  const moment = index === undefined ? end : index < 0 ? 'in the request' : `after event ${index}`;
  return el(
    'section.part.the-chat',
    { 'data-key': 'chat' },
    text('h3', `${bare ? 'The surfaces' : 'The chat'} ${moment}`),
    bare && drawingView(bare, 'm', setting),
    bare && link('.more', { tab: 'events' }, 'Show the JSON as sent'),
    messages.length > 0 && chatView(messages, setting, start?.messages),
    !messages.length && !bare && text('p.faint', 'No messages'),
    hasFailed &&
      text(
        'p.divider.failed',
        text('span', 'The client fails the run at ', eventLink(exchange, failedAt)),
      ),
    landmarks.isPartial && text('p.note', 'There are too many events to time the later calls.'),
  );
}

/** @param {Reading} reading */
function statePart({ conversation, start }) {
  const now = conversation?.body?.state;
  const changes = start && changeTable(start.state, now, 's');
  const json = written(now, 2);
  if (!changes && ['', '{}', 'null'].includes(json)) return undefined;
  return section(
    'State',
    start && text('p.faint', changes ? 'Changed since the request:' : 'As in the request.'),
    changes,
    longText('pre.block', 'state', json),
  );
}

/** The timeline has the events that a cut capture lacks.
 * @param {Exchange} exchange @param {Reading} reading */
export function toTimeline({ recordResult }, { index: event }) {
  const isPastCut = recordResult === 'cut' && event !== undefined;
  return (
    isPastCut && link('.more', { tab: 'timeline', event }, `Show event ${event} on the timeline`)
  );
}

/** @param {Exchange} exchange @param {Reading} reading
 * @param {Set<Finding>} [placed] gains the findings that stand in an outline; else none do */
export function heldView(exchange, reading, placed) {
  const { conversation, comparison } = reading;
  if (conversation?.error)
    return [
      remark(`The conversation cannot be shown. ${conversation.error}`),
      toTimeline(exchange, reading),
    ];
  return [
    comparison && comparisonView(exchange, comparison),
    chatPart(exchange, reading, placed),
    statePart(reading),
  ];
}

/** @param {Exchange} exchange @param {Reading} reading */
export function conversationView(exchange, reading) {
  const { index, event } = reading;
  /** @type {Set<Finding>} */
  const placed = new Set();
  const held = heldView(exchange, reading, placed);
  const findings = exchange.findings.filter((each) => {
    const isDue = index === undefined || each.eventIndex === index;
    return isDue && !isNoteOnAgent(each) && !placed.has(each);
  });
  return [
    exchange.events > 0 && scrubber(exchange, exchange.events - 1),
    event &&
      section(
        'Event',
        text(
          'p.faint',
          eventLink(exchange, event.index),
          `, ${duration(event.atMs)} after the request`,
        ),
        longText('pre.block', `e${event.index}`, event.text ?? 'This frame cannot be decoded.'),
      ),
    ...findings.map((finding) => findingCard(exchange, finding)),
    ...held,
  ];
}
