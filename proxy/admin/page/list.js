// The list of exchanges.
/** @import { Listing, Summary } from './api.js' */
/** @import { Found } from './listing.js' */
import { chosen, FILTERS, only, without } from './address.js';
import { el, text } from './dom.js';
import { searchText } from './listing.js';
import { emptyState, link } from './parts.js';
import { distanceMs, moment, period } from './period.js';
import { state } from './state.js';
import { briefFacts, mark, ruleChips, verdict } from './verdict.js';
import { dayAndClock } from './words.js';

const WIDE_MARGIN_SECONDS = 3600;

/** @param {Summary} exchange
 * @param {{ isSelected: boolean, isTabStop: boolean, isThen: boolean }} role */
function row(exchange, { isSelected, isTabStop, isThen }) {
  const attributes = {
    role: 'option',
    'data-key': exchange.id,
    'aria-selected': String(isSelected),
    tabindex: isTabStop ? 0 : -1,
  };
  return el(
    `li.row.${verdict(exchange)}`,
    attributes,
    mark(exchange),
    text(
      'span.line',
      text('span.name', text('span.method', exchange.method), ` ${exchange.path}`),
      text('span.thread.mono', exchange.threadId),
      text('span.chips', isThen && text('span.chip.then', 'at that time'), ruleChips(exchange)),
    ),
    text('span.line', text('span.when', dayAndClock(exchange.startedUnixMs)), briefFacts(exchange)),
  );
}

/** Why a time may be missing from the history. @param {Found} found @param {Listing} history */
function reach({ margin }, { oldestUnixMs = Date.now(), persistent }) {
  if ((period(margin).start ?? Infinity) >= oldestUnixMs) return undefined;
  const advice = persistent ? '' : ' With `--history FILE` it outlasts a restart.';
  return `The history goes back to ${dayAndClock(oldestUnixMs)}.${advice}`;
}

/** @param {Found} found @param {Listing} history */
function nothingListed(found, history) {
  if (chosen('before')) return emptyState('No older exchanges');
  if (history.open + history.kept > 0 || FILTERS.some(chosen)) {
    const canWiden = !!moment() && found.margin < WIDE_MARGIN_SECONDS;
    const isSearchLimited = !!searchText() && FILTERS.filter(chosen).length > 1;
    const wider = link('', { margin: WIDE_MARGIN_SECONDS }, 'Look an hour to each side');
    return emptyState(
      'Nothing matches',
      'No exchange in the history passes these filters.',
      reach(found, history),
      canWiden && text('p', wider),
      isSearchLimited &&
        text('p', link('', only({ thread: searchText() }), 'Search without the other filters')),
    );
  }
  return emptyState(
    'Waiting for the first exchange',
    'Point your frontend at the proxy’s `--listen` address in place of the agent, and start a ' +
      'run. It appears here while it streams.',
    'No agent at hand? `agui-proxy demo` plays healthy and broken runs.',
  );
}

/** @param {Found} found */
function searching({ next = 0 }) {
  const progress = `No match back to ${dayAndClock(next / 1000)} so far.`;
  return el('div', { role: 'status' }, emptyState('Searching older exchanges…', progress));
}

/** @param {Found} found */
function pager({ next }) {
  const links = [
    !!chosen('before') && link('.button', without(['before']), 'Newest'),
    next !== undefined && link('.button', { before: next }, 'Older'),
  ];
  return links.some(Boolean) && el('nav.pager', { 'aria-label': 'Pages of exchanges' }, links);
}

/** @param {Found} found @param {Summary[]} rows those of `found`, as they are to be shown */
export function listView(found, rows) {
  const trouble = found.isFault ? 'The history cannot be read' : 'These filters do not work';
  if (found.refusal) return [emptyState(trouble, found.refusal)];
  if (found.isSearching) return [searching(found)];
  if (!rows.length) return [state.history && nothingListed(found, state.history), pager(found)];
  const selected = rows.find(({ id }) => String(id) === chosen('exchange'));
  const focused = rows.find(({ id }) => document.activeElement?.matches(`.row[data-key="${id}"]`));
  const tabStop = focused ?? selected ?? rows[0];
  const around = found.margin > 0 && moment();
  const thread = link('', only({ threadId: searchText() }), 'Show only the thread with this id');
  return [
    found.isThread && el('p.offer', { 'data-key': 'offer' }, thread),
    el(
      'ul',
      { role: 'listbox', 'aria-label': 'Exchanges, the newest first', 'data-key': 'rows' },
      rows.map((each) => {
        const isThen = !!around && distanceMs(each, around) === 0;
        return row(each, { isSelected: each === selected, isTabStop: each === tabStop, isThen });
      }),
    ),
    pager(found),
  ];
}
