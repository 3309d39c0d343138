// The payloads that --live-payloads kept of a band, each numbered, with the gaps between them.
/** @import { Band, Exchange, Payload } from './api.js' */
import { el, text } from './dom.js';
import { holds } from './landmarks.js';
import { chosenEvent } from './reading.js';
import { number } from './words.js';

/** A band is open to begin with if it holds an event this near to a finding's. */
const NEAR_EVENTS = 2;

/** @param {number} first @param {number} end */
function gap(first, end) {
  const events = end - first > 1 ? `Events ${first} to ${end - 1} were` : `Event ${first} was`;
  return end > first && el('p.gap', { 'data-key': `gap ${first}` }, `${events} not kept`);
}

/** @param {Payload} payload @param {Exchange} exchange */
function payloadLine({ eventIndex, text: json, cut, bytes }, exchange) {
  const isFaulty = exchange.findings.some((finding) => finding.eventIndex === eventIndex);
  return el(
    `div.payload.${isFaulty ? 'faulty' : ''}`,
    { 'data-key': eventIndex, tabindex: -1, 'data-aim': eventIndex === chosenEvent(exchange) },
    text('span.index', String(eventIndex)),
    text('pre', json, cut && text('em', ` … cut from ${number(bytes)} bytes`)),
  );
}

/** @param {Exchange} exchange @param {Band} band */
export function payloadList(exchange, band) {
  const payloads = exchange.payloads
    .filter(({ eventIndex }) => holds(band, eventIndex))
    .sort((a, b) => a.eventIndex - b.eventIndex);
  const end = band.index + band.count;
  if (!payloads.length)
    return exchange.payloads.length > 0 && text('div.payloads', gap(band.index, end));
  const isNear = exchange.findings.some(({ eventIndex: at }) => {
    return at >= 0 && at >= band.index - NEAR_EVENTS && at < end + NEAR_EVENTS;
  });
  const title =
    band.count === 1 ? 'Payload' : `Payloads: ${payloads.length} of ${number(band.count)}`;
  const after = (/** @type {number} */ i) => (i < 0 ? band.index : payloads[i].eventIndex + 1);
  return el(
    'details.payloads',
    { 'data-key': `payloads ${isNear}`, open: isNear },
    text('summary', title),
    payloads.flatMap((each, i) => [
      gap(after(i - 1), each.eventIndex),
      payloadLine(each, exchange),
    ]),
    gap(after(payloads.length - 1), end),
  );
}
