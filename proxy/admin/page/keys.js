// The keyboard.
import { chosen } from './address.js';
import { byId, within } from './dom.js';
import { control } from './filters.js';
import { currentFound } from './listing.js';
import { choose, NARROW } from './navigation.js';
import { render } from './render.js';
import { state } from './state.js';

/** Beside the list, the pane follows the focus. Back passes over the rows on the way.
 * @param {HTMLElement | undefined} row */
function select(row) {
  if (!row?.checkVisibility({ visibilityProperty: true })) return;
  // These are still the rows of the former filters.
  if (!currentFound()) return byId('list').focus();
  row.focus({ preventScroll: true });
  row.scrollIntoView({ block: 'nearest' });
  if (!NARROW.matches && row.ariaSelected !== 'true') {
    choose({ exchange: row.dataset.key ?? '' }, chosen('exchange') !== '');
  }
}

/** @param {number} offset */
function move(offset) {
  const rows = within('list', '.row');
  const focused = rows.findIndex((row) => row === document.activeElement);
  const at = focused < 0 ? rows.findIndex((row) => row.ariaSelected === 'true') : focused;
  select(rows[at < 0 ? 0 : Math.max(at + offset, 0)]);
}

function focusList() {
  if (NARROW.matches && document.body.matches('.has-detail'))
    within('detail', '.back a')[0]?.click();
  else select(within('list', '.row[tabindex="0"]')[0]);
}

function openRow() {
  const { dataset, ariaSelected } = /** @type {HTMLElement} */ (document.activeElement);
  if (ariaSelected === 'false') choose({ exchange: dataset.key ?? '' });
  byId('detail').focus();
}

function nextFinding() {
  const cards = within('detail', '.finding');
  const at = cards.findIndex((card) => card.contains(document.activeElement));
  cards[(at + 1) % cards.length]?.focus();
}

export function togglePause() {
  state.isPaused = !state.isPaused;
  render();
}

/** @param {string} view */
function show(view) {
  choose({ view });
  (view ? byId('sheet') : within('list', '.row[tabindex="0"]')[0])?.focus();
}

/** @param {string} name */
function focusFilter(name) {
  choose(NARROW.matches ? { view: '', exchange: '', threadId: '' } : { view: '' });
  control(name).focus();
  control(name).select();
}

/** @type {Record<string, (() => void) | undefined>} */
const PAGE_KEYS = {
  j: () => move(1),
  k: () => move(-1),
  n: nextFinding,
  p: togglePause,
  t: () => focusFilter('time'),
  1: () => show(''),
  2: () => show('rules'),
  3: () => show('features'),
  '[': () => within('detail', '[aria-label="Previous event"]')[0]?.click(),
  ']': () => within('detail', '[aria-label="Next event"]')[0]?.click(),
  '/': () => focusFilter('thread'),
  '?': () => byId('keys').togglePopover(),
};

/** Elsewhere these keys scroll or press. @type {typeof PAGE_KEYS} */
const LIST_KEYS = {
  ArrowDown: () => move(1),
  ArrowUp: () => move(-1),
  Home: () => select(within('list', '.row')[0]),
  End: () => select(within('list', '.row').at(-1)),
  Enter: openRow,
};

/** @param {string} key @param {Element} target */
function actionFor(key, target) {
  if (key === 'Escape') return byId('keys').matches(':popover-open') ? undefined : focusList;
  if (target.matches('[type=search]')) {
    const isDone = key === 'ArrowDown' || (key === 'Enter' && target === control('thread'));
    return isDone ? focusList : undefined;
  }
  if (target.matches('select, [type=number]')) return undefined;
  return (target.matches('body, #list, .row') && LIST_KEYS[key]) || PAGE_KEYS[key];
}

/** @param {KeyboardEvent} event */
export function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const action = actionFor(event.key, /** @type {Element} */ (event.target));
  if (action) {
    event.preventDefault();
    action();
  }
}
