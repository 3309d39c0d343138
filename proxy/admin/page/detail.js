// The pane for one exchange.
/** @import { Exchange, Finding, Rules } from './api.js' */
import { el, text } from './dom.js';
import {
  clock,
  countChips,
  counted,
  duration,
  isNoteOnAgent,
  number,
  outcome,
  prose,
  verdict,
} from './parts.js';
import { timelineView } from './timeline.js';

/** @param {Exchange} exchange */
function factList(exchange) {
  const { threadId, features } = exchange;
  const filter = String(new URLSearchParams({ thread: threadId ?? '' }));
  const thread =
    threadId && el('button.link.mono', { 'data-set': filter, title: 'List this thread' }, threadId);
  const facts = {
    Started: clock(exchange.startedUnixMs),
    Duration: duration(exchange.durationMs),
    Status: exchange.status && String(exchange.status),
    Outcome: outcome(exchange),
    Events: exchange.validated && number(exchange.events),
    Route: exchange.route !== exchange.path && exchange.route,
    Thread: thread,
    Run: exchange.runId && text('span.mono', exchange.runId),
    Request: text('span.mono', exchange.requestId),
    Capture: exchange.capture && text('span.mono', exchange.capture),
    Features: features.join(', '),
  };
  return text(
    'dl.fact-list',
    Object.entries(facts).map(([name, value]) => {
      return !!value && el('div', { 'data-key': name }, text('dt', name), text('dd', value));
    }),
  );
}

/** What the timeline cannot show. @param {Exchange} exchange @param {boolean} isGone */
function remarks(exchange, isGone) {
  const unlisted = exchange.errors + exchange.warnings + exchange.info - exchange.findings.length;
  const isUnjudged = !exchange.validated && !exchange.open;
  return [
    isGone && 'This exchange has left the history. It is shown as it was last seen.',
    isUnjudged && `Not validated: ${exchange.reason?.replaceAll('_', ' ')}.`,
    ...exchange.failures.map((failure) => `Transport: ${failure}`),
    ...exchange.skips.map((skip) => `Skipped: ${skip}`),
    unlisted > 0 && `${counted(unlisted, 'more finding')} counted, but not kept.`,
  ].map((remark) => remark && text('p.remark', remark));
}

/** @param {Finding[]} notes */
function foldedNotes(notes) {
  return el(
    'details.agent-notes',
    { 'data-key': 'agent-notes' },
    text('summary', `${counted(notes.length, 'note')} about the agent, not this run`),
    notes.map(({ rule, message }) => text('p', text('span.mono', rule), ` ${message}`)),
  );
}

/**
 * @param {Exchange} exchange
 * @param {Rules} rules
 * @param {{ isGone: boolean, hasPayloads: boolean }} options
 */
export function detailView(exchange, rules, { isGone, hasPayloads }) {
  const notes = exchange.findings.filter((each) => isNoteOnAgent(rules[each.rule], each.severity));
  const findings = exchange.findings.filter((each) => !notes.includes(each));
  const infoSymptoms = findings.filter((each) => each.symptom && each.severity === 'info');
  const info = exchange.info - notes.length - infoSymptoms.length;
  const chips = countChips({ ...exchange, info }).filter(Boolean);
  const cleanWords = notes.length ? 'no findings about this run' : 'no findings';
  const isClean = !chips.length && verdict(exchange) === 'clean';
  const hint = 'Payloads are not kept. Start the proxy with `--live-payloads` to see them here.';
  return el(
    'div.exchange',
    { 'data-key': exchange.id },
    text(
      'header',
      text('h2', text('span.method', exchange.method), ` ${exchange.path}`),
      text('span.chips', chips, isClean && text('span.chip.clean', cleanWords)),
    ),
    factList(exchange),
    text('div', remarks(exchange, isGone)),
    timelineView({ ...exchange, findings }, rules),
    notes.length > 0 && foldedNotes(notes),
    exchange.events > 0 && !hasPayloads && text('p.note', prose(hint)),
  );
}
