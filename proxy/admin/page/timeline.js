// One exchange's events on a common scale of time, with each finding at its event.
/** @import { Band, Exchange, Finding } from './api.js' */
import { el, text } from './dom.js';
import { eventLink, findingCard } from './finding.js';
import { holds } from './landmarks.js';
import { payloadList } from './payloads.js';
import { chosenEvent } from './reading.js';
import { isNoteOnAgent, tone } from './verdict.js';
import { duration, number } from './words.js';

/**
 * One line of the timeline: a band, or a moment that is no event.
 * @typedef {object} Step
 * @property {string} key
 * @property {string} label
 * @property {number} firstMs
 * @property {number} lastMs
 * @property {Band} [band]
 * @property {Finding[]} findings
 */

const FAMILIES = { RUN: 'run', STEP: 'run', TEXT: 'text', TOOL: 'tool', STATE: 'state' };

/** The class that colours an event. @param {string} [type] */
export function family(type) {
  const entry = Object.entries(FAMILIES).find(([prefix]) => type?.startsWith(prefix));
  return `of-${entry?.[1] ?? 'other'}`;
}

/** @param {{ type?: string }} event */
export function nameOf({ type }) {
  return type === 'unknown' ? '(no AG-UI type)' : (type ?? 'Further events');
}

/** @param {string} key @param {string} label @param {number} ms @returns {Step} */
function moment(key, label, ms) {
  return { key, label, firstMs: ms, lastMs: ms, findings: [] };
}

/** A finding that names no event is about the request, a silence, or the stream as a whole.
 * @param {Finding} finding @param {Step[]} steps @param {Exchange} exchange */
function stepOf(finding, steps, exchange) {
  const own = steps.find(({ band }) => holds(band, finding.eventIndex));
  if (own) return own;
  if (finding.blames === 'client') return steps[0];
  const end = steps[steps.length - 1];
  if (!exchange.open && finding.eventsBefore === exchange.events) return end;
  return steps.findLast((step) => step !== end && step.firstMs <= finding.foundMs) ?? steps[0];
}

/** @param {Exchange} exchange */
function stepsOf(exchange) {
  const { responseMs, durationMs } = exchange;
  /** @type {Step[]} */
  const steps = [
    moment('request', 'Request', 0),
    ...(responseMs === undefined ? [] : [moment('response', 'Response head', responseMs)]),
    ...exchange.bands.map((band) => ({
      ...moment(String(band.index), nameOf(band), band.firstMs),
      lastMs: band.lastMs,
      band,
    })),
    moment(
      'end',
      exchange.open ? 'Still open' : exchange.unfinished ? 'Last seen' : 'End',
      durationMs,
    ),
  ];
  for (const finding of exchange.findings.filter((each) => !isNoteOnAgent(each))) {
    stepOf(finding, steps, exchange).findings.push(finding);
  }
  return steps;
}

/** Inside a band, events are taken to be evenly spaced.
 * @param {Finding} finding @param {Step} step */
function timeOf(finding, { band, firstMs, lastMs }) {
  if (!band || !holds(band, finding.eventIndex)) {
    return finding.blames === 'client' ? firstMs : finding.foundMs;
  }
  const share = (finding.eventIndex - band.index) / Math.max(band.count - 1, 1);
  return firstMs + share * (lastMs - firstMs);
}

/** @param {Step} step @param {number} previousMs @param {number} totalMs */
function track(step, previousMs, totalMs) {
  const at = (/** @type {number} */ ms) => `${((100 * ms) / totalMs).toFixed(2)}%`;
  const [x1, x2] = [at(step.firstMs), at(step.lastMs)];
  const level = { y1: '50%', y2: '50%' };
  return el(
    'svg.track',
    { 'aria-hidden': true },
    el('line.gap', { x1: at(previousMs), x2: x1, ...level }),
    el('line.bar', { x1, x2, ...level }),
    step.findings.map((finding) => {
      const ring = { cx: at(timeOf(finding, step)), cy: '50%', r: 7 };
      return el(`circle.${tone(finding)}`, ring);
    }),
  );
}

/** @param {Step} step */
function stepLabel({ band, label, firstMs, lastMs }) {
  const isRun = !!band && band.count > 1;
  return text(
    'span.label',
    text(band?.type ? 'span.mono' : 'span.plain', label),
    isRun && text('span.times', `×${number(band.count)} in ${duration(lastMs - firstMs)}`),
  );
}

/** @param {number} totalMs */
function axis(totalMs) {
  const marks = ['0', duration(totalMs / 2), duration(totalMs)];
  return el(
    'div.step.axis',
    { 'aria-hidden': true },
    text('span.index', '#'),
    text('span', 'Event'),
    text('span.wait', 'Gap'),
    text(
      'span.scale',
      marks.map((mark) => text('span', mark)),
    ),
  );
}

/** @param {Exchange} exchange */
export function timelineView(exchange) {
  const steps = stepsOf(exchange);
  const totalMs = Math.max(exchange.durationMs, 0.001);
  const aim = chosenEvent(exchange) ?? -1;
  const hasPayload = exchange.payloads.some(({ eventIndex }) => eventIndex === aim);
  const isExplained = (/** @type {Finding} */ finding) =>
    tone(finding) !== 'info' &&
    exchange.findings.find(({ rule }) => rule === finding.rule) === finding;

  const lines = steps.map((step, i) => {
    const { band } = step;
    const previousMs = i ? steps[i - 1].lastMs : 0;
    const index = String(band?.index ?? '');
    return el(
      'li',
      { 'data-key': step.key },
      el(
        `div.step.${band ? family(band.type) : 'of-http'}`,
        { tabindex: -1, 'data-aim': holds(band, aim) && !hasPayload },
        text(
          'span.index',
          band && exchange.recorded ? eventLink(exchange, band.index, index) : index,
        ),
        stepLabel(step),
        text('span.wait', i > 0 && `+${duration(step.firstMs - previousMs)}`),
        track(step, previousMs, totalMs),
      ),
      step.findings.map((finding) => findingCard(exchange, finding, isExplained(finding))),
      band && payloadList(exchange, band),
    );
  });
  return el('div.timeline', { 'data-key': 'timeline' }, axis(totalMs), text('ol', lines));
}
