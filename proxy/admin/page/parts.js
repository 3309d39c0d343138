// Words and small pieces that several views share.
/** @import { Counts, Rule, Severity, Summary } from './api.js' */
import { el, text } from './dom.js';

/** @param {number} count */
export function number(count) {
  return count.toLocaleString('en');
}

/** @param {number} count @param {string} noun */
export function counted(count, noun) {
  return `${number(count)} ${noun}${count === 1 ? '' : 's'}`;
}

/** @param {number} ms */
export function duration(ms) {
  if (ms < 0.05) return '0 ms';
  if (ms < 999.5) return `${ms.toFixed(ms < 10 ? 1 : 0)} ms`;
  if (ms < 120_000) return `${(ms / 1000).toFixed(ms < 10_000 ? 2 : 1)} s`;
  return `${(ms / 60_000).toFixed(1)} min`;
}

/** @param {number} unixMs */
export function clock(unixMs) {
  return new Date(unixMs).toLocaleTimeString('en-GB');
}

/** The class that colours an exchange. @param {Summary} exchange */
export function verdict(exchange) {
  if (exchange.errors) return 'error';
  if (exchange.failed) return 'failed';
  if (exchange.warnings) return 'warning';
  if (exchange.symptoms) return 'symptom';
  return exchange.validated && !exchange.skipped ? 'clean' : 'unjudged';
}

/** The class that colours a finding. @param {Rule} rule @param {Severity} severity */
export function tone(rule, severity) {
  return rule.isSymptom && severity === 'info' ? 'symptom' : severity;
}

/** Such a note comes with every run, so it is kept out of the way.
 * @param {Rule} rule @param {Severity} severity */
export function isNoteOnAgent(rule, severity) {
  return !!rule.describesAgent && severity === 'info';
}

/** @param {Summary} exchange */
export function outcome(exchange) {
  if (exchange.open) return text('span.open', 'open');
  const words = (exchange.outcome ?? '').replaceAll('_', ' ');
  const label = exchange.outcome === 'http_error' ? `HTTP ${exchange.status}` : words;
  return text(exchange.failed ? 'span.failure' : 'span', label);
}

/** `info` should leave out the symptoms. @param {Counts} counts */
export function countChips({ errors, warnings, symptoms = 0, info }) {
  return [
    errors > 0 && text('span.chip.error', counted(errors, 'error')),
    warnings > 0 && text('span.chip.warning', counted(warnings, 'warning')),
    symptoms > 0 && text('span.chip.symptom', counted(symptoms, 'symptom')),
    info > 0 && text('span.chip.info', `${number(info)} info`),
  ];
}

/** The catalog sets code between backticks. @param {string} sentence */
export function prose(sentence) {
  return sentence.split('`').map((part, i) => (i % 2 ? text('code', part) : part));
}

/** @param {string | undefined} url */
export function specLink(url) {
  return !!url && el('a', { href: url, target: '_blank', rel: 'noreferrer' }, 'Specification ↗');
}

/** @param {Rule} rule */
export function explanation({ requirement, symptom, fix }) {
  const rows = Object.entries({ Rule: requirement, Effect: symptom, Fix: fix });
  return text(
    'dl.explanation',
    rows.flatMap(([name, value]) => (value ? [text('dt', name), text('dd', prose(value))] : [])),
  );
}

/** @param {string} title @param {(Element | string)[]} paragraphs */
export function emptyState(title, ...paragraphs) {
  return text(
    'div.empty',
    text('h2', title),
    paragraphs.map((part) => (typeof part === 'string' ? text('p', prose(part)) : part)),
  );
}
