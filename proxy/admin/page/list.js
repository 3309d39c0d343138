// The list of exchanges.
/** @import { Listing, Rules, Summary } from './api.js' */
import { el, text } from './dom.js';
import { clock, counted, duration, emptyState, isNoteOnAgent, outcome, tone, verdict } from './parts.js';

const MAX_CHIPS = 2;
const TONES = ['error', 'warning', 'symptom', 'info'];

/** @param {Summary} exchange @param {Rules} rules */
function ruleChips(exchange, rules) {
  const chips = Object.entries(exchange.rules)
    .filter(([id, severity]) => !isNoteOnAgent(rules[id], severity))
    .map(([id, severity]) => [id, tone(rules[id], severity)])
    .sort(([, a], [, b]) => TONES.indexOf(a) - TONES.indexOf(b));
  return [
    exchange.skipped && text('span.chip', 'skipped'),
    ...chips.slice(0, MAX_CHIPS).map(([id, title]) => el(`span.chip.mono.${title}`, { title }, id)),
    chips.length > MAX_CHIPS && text('span.chip', `+${chips.length - MAX_CHIPS}`),
  ];
}

/** @param {Summary} exchange @param {Rules} rules
 * @param {boolean} isSelected @param {boolean} isTabStop */
function row(exchange, rules, isSelected, isTabStop) {
  const attributes = {
    role: 'option',
    'data-key': exchange.id,
    'aria-selected': String(isSelected),
    tabindex: isTabStop ? 0 : -1,
  };
  return el(
    `li.row.${verdict(exchange)}`,
    attributes,
    el('span.mark', { role: 'img', 'aria-label': verdict(exchange) }),
    text(
      'span.line',
      text('span.name', text('span.method', exchange.method), ` ${exchange.path}`),
      text('span.chips', ruleChips(exchange, rules)),
    ),
    text(
      'span.line',
      text('span.when', clock(exchange.startedUnixMs), text('span.mono', exchange.threadId)),
      text(
        'span.facts',
        exchange.validated && text('span', counted(exchange.events, 'event')),
        text('span', duration(exchange.durationMs)),
        outcome(exchange),
      ),
    ),
  );
}

/** @param {Listing} listing */
function nothingListed(listing) {
  if (listing.open + listing.kept > 0) {
    return emptyState('Nothing matches', 'No exchange in the history passes these filters.');
  }
  return emptyState(
    'Waiting for the first exchange',
    'Point your frontend at the proxy’s `--listen` address in place of the agent, and start a ' +
      'run. It appears here while it streams.',
    'No agent at hand? `agui-proxy demo` plays healthy and broken runs.',
  );
}

/** @param {Listing} listing @param {Rules} rules @param {string} selectedId */
export function listView(listing, rules, selectedId) {
  const { exchanges } = listing;
  if (!exchanges.length) return [nothingListed(listing)];
  const selected = exchanges.find(({ id }) => String(id) === selectedId);
  const tabStop = selected ?? exchanges[0];
  return [
    el(
      'ul',
      { role: 'listbox', 'aria-label': 'Exchanges, the newest first' },
      exchanges.map((each) => row(each, rules, each === selected, each === tabStop)),
    ),
    listing.more && text('p.note', 'These are the newest. The filters reach older ones too.'),
  ];
}
