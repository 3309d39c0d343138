// How an exchange and its findings are named and coloured.
/** @import { Finding, Summary } from './api.js' */
import { el, text } from './dom.js';
import { ruleOf } from './state.js';
import { counted, duration, spaced } from './words.js';

const MAX_CHIPS = 2;
const TONES = ['error', 'warning', 'symptom', 'info'];

/** @param {Summary} exchange */
function hasFailed({ failed, breaksClient, outcome }) {
  return !!failed || !!breaksClient || outcome === 'run_error';
}

/** The class that colours an exchange. Only a run that came to its end can be clean.
 * @param {Summary} exchange */
export function verdict(exchange) {
  if (exchange.errors) return 'error';
  if (hasFailed(exchange)) return 'failed';
  if (exchange.warnings) return 'warning';
  if (exchange.symptoms) return 'symptom';
  if (exchange.unfinished || exchange.outcome === 'client_abort') return 'unfinished';
  return exchange.validated && !exchange.skipped ? 'clean' : 'unjudged';
}

/** @param {Summary} exchange */
export function mark(exchange) {
  return el('span.mark', { role: 'img', 'aria-label': verdict(exchange) });
}

/** The class that colours a finding. @param {Pick<Finding, 'rule' | 'severity'>} finding */
export function tone({ rule, severity }) {
  return ruleOf(rule).isSymptom && severity === 'info' ? 'symptom' : severity;
}

/** Such a note comes with every run, so it is kept out of the way.
 * @param {Pick<Finding, 'rule' | 'severity'>} finding */
export function isNoteOnAgent({ rule, severity }) {
  return !!ruleOf(rule).describesAgent && severity === 'info';
}

/** @param {Summary} exchange */
function outcomeWords({ outcome = '', status, unfinished, breaksClient, failed }) {
  if (unfinished) return 'unfinished';
  // What the agent said at the end never reached the user.
  if (breaksClient && !failed) return 'broke the client';
  if (outcome === 'http_error') return `HTTP ${status}`;
  if (outcome === 'upstream_unreachable') return `${status ?? ''} unreachable`.trim();
  return spaced(outcome);
}

/** @param {Summary & { isStale?: boolean }} exchange */
export function outcome(exchange) {
  if (exchange.open && exchange.isStale) return text('span', 'no longer listed');
  if (exchange.open) return text('span.open', 'open');
  return text(hasFailed(exchange) ? 'span.failure' : 'span', outcomeWords(exchange));
}

/** @param {Summary} exchange */
export function briefFacts(exchange) {
  return text(
    'span.facts',
    exchange.validated && text('span.events', counted(exchange.events, 'event')),
    text('span', duration(exchange.durationMs)),
    outcome(exchange),
  );
}

/** @param {Summary} exchange */
export function ruleChips(exchange) {
  const chips = Object.entries(exchange.rules)
    .map(([rule, severity]) => ({ rule, severity }))
    .filter((each) => !isNoteOnAgent(each))
    .sort((a, b) => TONES.indexOf(tone(a)) - TONES.indexOf(tone(b)))
    .map((each) => {
      const title = `${tone(each)}: ${ruleOf(each.rule).title.replaceAll('`', '')}`;
      return el(`span.chip.mono.${tone(each)}`, { title }, each.rule);
    });
  return [
    exchange.skipped && text('span.chip', 'skipped'),
    ...chips.slice(0, MAX_CHIPS),
    chips.length > MAX_CHIPS && text('span.chip', `+${chips.length - MAX_CHIPS}`),
  ];
}
