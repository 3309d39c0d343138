// Listens to the reader, and asks the proxy for news.
import { byId } from './dom.js';
import { control, render } from './render.js';
import { choose, FILTERS, readAddress, refresh, state } from './state.js';

const POLL_MS = 1000;

async function update() {
  await refresh();
  render();
}

async function poll() {
  try {
    if (!state.isPaused) await update();
  } finally {
    setTimeout(poll, POLL_MS);
  }
}

/** @param {Record<string, string>} changes */
function change(changes) {
  choose(changes);
  render();
  update();
}

/** @param {string} id @param {string} selector */
function within(id, selector) {
  return [.../** @type {NodeListOf<HTMLElement>} */ (byId(id).querySelectorAll(selector))];
}

/** The selection follows the focus. @param {HTMLElement | undefined} row */
function select(row) {
  row?.focus({ preventScroll: true });
  row?.scrollIntoView({ block: 'nearest' });
}

/** @param {number} offset */
function move(offset) {
  const rows = within('list', '.row');
  const at = rows.findIndex((row) => row.ariaSelected === 'true');
  select(rows[at < 0 ? 0 : Math.max(at + offset, 0)]);
}

function focusList() {
  within('list', '.row[tabindex="0"]')[0]?.focus();
}

function nextFinding() {
  const cards = within('detail', '.finding');
  const at = cards.findIndex((card) => card.contains(document.activeElement));
  cards[(at + 1) % cards.length]?.focus();
}

function togglePause() {
  state.isPaused = !state.isPaused;
  render();
}

/** @param {string} view */
function show(view) {
  change({ view });
  if (view) byId('sheet').focus();
  else focusList();
}

/** @type {Record<string, (() => void) | undefined>} */
const PAGE_KEYS = {
  j: () => move(1),
  k: () => move(-1),
  n: nextFinding,
  p: togglePause,
  1: () => show(''),
  2: () => show('rules'),
  3: () => show('features'),
  '/': () => {
    show('');
    control('thread').focus();
  },
  '?': () => byId('keys').togglePopover(),
};

/** Elsewhere these keys scroll or press. @type {typeof PAGE_KEYS} */
const LIST_KEYS = {
  ArrowDown: () => move(1),
  ArrowUp: () => move(-1),
  Home: () => select(within('list', '.row')[0]),
  End: () => select(within('list', '.row').at(-1)),
  Enter: () => byId('detail').focus(),
};

/** @param {string} key @param {Element} target */
function actionFor(key, target) {
  if (key === 'Escape') return byId('keys').matches(':popover-open') ? undefined : focusList;
  if (target.matches('input')) return ['Enter', 'ArrowDown'].includes(key) ? focusList : undefined;
  if (target.matches('select')) return undefined;
  return (target.matches('body, .row') && LIST_KEYS[key]) || PAGE_KEYS[key];
}

document.addEventListener('keydown', (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const action = actionFor(event.key, /** @type {Element} */ (event.target));
  if (action) {
    event.preventDefault();
    action();
  }
});

// An element with `data-set` makes the choices that it names.
document.addEventListener('click', (event) => {
  const target = /** @type {Element} */ (event.target);
  const choices = target.closest('[data-set]')?.getAttribute('data-set');
  if (choices) change(Object.fromEntries(new URLSearchParams(choices)));
});

byId('list').addEventListener('focusin', (event) => {
  const row = /** @type {HTMLElement} */ (event.target);
  if (row.ariaSelected !== 'false') return;
  state.isGone = false;
  change({ exchange: row.dataset.key ?? '' });
});

for (const name of FILTERS) {
  control(name).addEventListener('input', () => change({ [name]: control(name).value }));
}
byId('filters').addEventListener('submit', (event) => event.preventDefault());
byId('pause').addEventListener('click', togglePause);
window.addEventListener('hashchange', () => {
  readAddress();
  change({});
});

readAddress();
render();
poll();
