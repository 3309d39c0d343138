// One exchange's events on a common scale of time, with each finding at its event.
/** @import { Band, Exchange, Finding, Payload, Rules } from './api.js' */
import { el, text } from './dom.js';
import { duration, explanation, number, prose, specLink, tone } from './parts.js';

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

/** The class that colours a step. @param {Step} step */
function family({ band }) {
  const entry = Object.entries(FAMILIES).find(([prefix]) => band?.type?.startsWith(prefix));
  return `of-${entry?.[1] ?? (band ? 'other' : 'http')}`;
}

/** @param {Band | undefined} band @param {number} index */
function holds(band, index) {
  return !!band && index >= band.index && index < band.index + band.count;
}

/** @param {Band} band */
function nameOf({ type }) {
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
    moment('end', exchange.open ? 'Still open' : 'End', durationMs),
  ];
  for (const finding of exchange.findings) stepOf(finding, steps, exchange).findings.push(finding);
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

/** @param {Step} step @param {Rules} rules @param {number} previousMs @param {number} totalMs */
function track(step, rules, previousMs, totalMs) {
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
      return el(`circle.${tone(rules[finding.rule], finding.severity)}`, ring);
    }),
  );
}

/** @param {Finding} finding @param {Rules} rules @param {boolean} isFirstOfRule */
function findingCard(finding, rules, isFirstOfRule) {
  const rule = rules[finding.rule];
  const { eventIndex, eventType, pointer, relatedEventIndex: related } = finding;
  const shade = tone(rule, finding.severity);
  return el(
    `article.finding.${shade}`,
    { tabindex: -1, 'data-key': `${finding.rule} ${finding.foundMs} ${finding.message}` },
    text(
      'h3',
      text(`span.chip.${shade}`, shade),
      finding.symptom && shade !== 'symptom' && text('span.chip.symptom', 'symptom'),
      text('span.mono', finding.rule),
      text('span', prose(rule.title)),
      specLink(finding.specUrl),
    ),
    text('p', finding.message),
    text(
      'p.facts',
      eventIndex >= 0 && text('span', `event ${eventIndex} `, text('span.mono', eventType)),
      !!pointer && text('span', 'at ', text('span.mono', pointer)),
      related !== undefined && text('span', `see event ${related}`),
      text('span', `blames the ${finding.blames}`),
      finding.breaksClient && text('strong', 'breaks the official client'),
    ),
    el(
      'details',
      { open: isFirstOfRule && shade !== 'info' },
      text('summary', 'Why it matters'),
      explanation(rule),
    ),
  );
}

/** @param {Payload[]} payloads @param {Step} step */
function payloadList(payloads, step) {
  const count = step.band?.count ?? 0;
  const title = count === 1 ? 'Payload' : `Payloads: ${payloads.length} of ${number(count)}`;
  return el(
    'details.payloads',
    { 'data-key': 'payloads', open: step.findings.length > 0 && count === 1 },
    text('summary', title),
    payloads.map((payload) => {
      const rest = payload.cut && text('em', ` … ${number(payload.bytes)} bytes in all`);
      return text('pre', payload.text, rest);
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
    text('span.scale', marks.map((mark) => text('span', mark))),
  );
}

/** @param {Exchange} exchange @param {Rules} rules */
export function timelineView(exchange, rules) {
  const steps = stepsOf(exchange);
  const totalMs = Math.max(exchange.durationMs, 0.001);
  const isFirstOfRule = (/** @type {Finding} */ finding) =>
    exchange.findings.find(({ rule }) => rule === finding.rule) === finding;

  const lines = steps.map((step, i) => {
    const previousMs = i ? steps[i - 1].lastMs : 0;
    const payloads = exchange.payloads.filter(({ eventIndex }) => holds(step.band, eventIndex));
    return el(
      'li',
      { 'data-key': step.key },
      text(
        `div.step.${family(step)}`,
        text('span.index', step.band && String(step.band.index)),
        stepLabel(step),
        text('span.wait', i > 0 && `+${duration(step.firstMs - previousMs)}`),
        track(step, rules, previousMs, totalMs),
      ),
      step.findings.map((finding) => findingCard(finding, rules, isFirstOfRule(finding))),
      payloads.length > 0 && payloadList(payloads, step),
    );
  });
  return el('div.timeline', { 'data-key': 'timeline' }, axis(totalMs), text('ol', lines));
}
