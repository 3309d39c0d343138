// What went wrong in an exchange, in a few sentences: its silences, and how it ended.
/** @import { Exchange, RecordedRequest } from './api.js' */
/** @import { Child } from './dom.js' */
/** @import { Landmarks } from './landmarks.js' */
import { text } from './dom.js';
import { eventLink } from './finding.js';
import { questionLine } from './interrupts.js';
import { longText } from './long-text.js';
import { duration } from './words.js';

const MAX_SILENCES = 3;
const LONG_MS = 10_000;
/** A shorter silence is told if it lasts this long, and is a third of the exchange. */
const NOTICED_MS = 1000;

/** @param {string} tone @param {(Child | Child[])[]} children */
function line(tone, ...children) {
  return text(`li.${tone}`, ...children);
}

/** @param {Exchange} exchange */
function silences(exchange) {
  const { bands, durationMs, validated, events } = exchange;
  // Without bands, nothing is known of when the events came.
  if ((events && !bands.length) || (!validated && exchange.responseMs !== undefined)) return [];
  const gaps = [...bands, { index: events, firstMs: durationMs }].map(({ index, firstMs }, i) => {
    return { index, ms: firstMs - (bands[i - 1]?.lastMs ?? 0) };
  });
  return gaps
    .filter(({ ms }) => ms >= LONG_MS || (ms >= NOTICED_MS && ms >= durationMs / 3))
    .sort((a, b) => b.ms - a.ms)
    .slice(0, MAX_SILENCES)
    .sort((a, b) => a.index - b.index)
    .map(({ index, ms }) => {
      const isLast = index === events;
      const subject = exchange.responseMs === undefined ? 'No response' : 'No event';
      const verb = isLast && exchange.open ? 'has come' : 'came';
      const place = index > 0 ? eventLink(exchange, index - 1) : 'the request';
      const rest = isLast && !exchange.open ? '. Then the exchange ended.' : '.';
      return line('silence', `${subject} ${verb} for ${duration(ms)} after `, place, rest);
    });
}

/** @param {Exchange} exchange */
export function clientFailure({ findings }) {
  return findings.find(({ breaksClient }) => breaksClient);
}

/** @param {Exchange} exchange */
function brokenClient(exchange) {
  const finding = clientFailure(exchange);
  if (!finding) return undefined;
  const { eventIndex, rule } = finding;
  if (eventIndex < 0) return line('failed', `The client fails the run (${rule}).`);
  const rest = ` (${rule}). Nothing from there on reaches the chat.`;
  return line('failed', 'The client fails the run at ', eventLink(exchange, eventIndex), rest);
}

/** @param {Exchange} exchange @param {Landmarks['runError']} error */
function runError(exchange, error) {
  const isLast = exchange.outcome === 'run_error';
  if (!isLast && !exchange.bands.some(({ type }) => type === 'RUN_ERROR')) return undefined;
  const opening = `The agent ended ${isLast || exchange.open ? 'the' : 'an earlier'} run`;
  if (!error) return line('failed', `${opening} with RUN_ERROR.`);
  return line(
    'failed',
    `${opening} with RUN_ERROR at `,
    eventLink(exchange, error.index),
    !!error.code && [', code ', longText('span.mono', 'code', error.code)],
    ':',
    longText('blockquote', 'error', error.message),
  );
}

/** @param {Exchange} exchange @param {Landmarks} [landmarks] @param {RecordedRequest} [http] */
function ending(exchange, landmarks, http) {
  const after = `after ${duration(exchange.durationMs)}`;
  const body = http?.response?.body;
  if (exchange.unfinished)
    return line('unfinished', 'The proxy died while this exchange was open.');
  switch (exchange.outcome) {
    case 'truncated':
      return line('failed', `The response ended ${after}, before the run did.`);
    case 'client_abort':
      return line('unfinished', `The client left ${after}, or the proxy stopped.`);
    case 'upstream_unreachable':
      return line('failed', 'No usable response came from the agent.');
    case 'http_error':
      return line(
        exchange.failed ? 'failed' : 'unfinished',
        `The request was answered with HTTP ${exchange.status}${body ? ':' : '.'}`,
        !!body && longText('blockquote', 'refusal', body),
      );
    case 'interrupt':
      return questionLine(exchange, landmarks?.interrupt);
    default:
      return undefined;
  }
}

/** @param {Exchange} exchange @param {Landmarks} [landmarks] @param {RecordedRequest} [http] */
export function storyView(exchange, landmarks, http) {
  const lines = [
    ...silences(exchange),
    brokenClient(exchange),
    runError(exchange, landmarks?.runError),
    ending(exchange, landmarks, http),
    ...exchange.failures.map((failure) => line('failed', `Transport: ${failure}`)),
  ];
  return lines.some(Boolean) && text('ul.story', lines);
}
