// Listens to the reader.
import { chosen } from './address.js';
import { byId } from './dom.js';
import { forgetTypedTime, readControl } from './filters.js';
import { onKey, togglePause } from './keys.js';
import { choose, start, visit } from './navigation.js';
import { showNewRows } from './render.js';

/** Typing in one field, or dragging one slider, is one step for Back.
 * @type {EventTarget | null} */
let editing = null;

/** @param {MouseEvent} event */
function onClick(event) {
  const target = /** @type {Element} */ (event.target);
  const anchor = target.closest('a[href^="#"]');
  const row = target.closest('.row');
  if (event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  if (anchor) {
    event.preventDefault();
    editing = null;
    forgetTypedTime();
    const isStep = !!anchor.closest('.scrubber') && chosen('event') !== '';
    visit(new URLSearchParams(anchor.getAttribute('href')?.slice(1)), isStep);
  } else if (row && row.getAttribute('data-key') !== chosen('exchange')) {
    choose({ exchange: row.getAttribute('data-key') ?? '' });
  }
}

/** @param {Event} event */
function onEdit({ target, type: eventType }) {
  const { name, type, value } = /** @type {HTMLInputElement} */ (target);
  // Half of a time or of a number is another one, so these wait for Enter.
  const waits = (name === 'time' && value !== '') || type === 'number';
  if (waits === (eventType === 'input')) return;
  const changes = name === 'event' ? { event: value } : readControl(name);
  if (!changes) return;
  const isContinued = target === editing;
  editing = name === 'thread' || name === 'event' ? target : null;
  if (name === 'time' || name === 'preset') forgetTypedTime();
  choose(changes, isContinued);
}

document.addEventListener('keydown', onKey);
document.addEventListener('keydown', (event) => event.key === 'Enter' && onEdit(event));
document.addEventListener('click', onClick);
document.addEventListener('input', onEdit);
document.addEventListener('change', onEdit);
document.addEventListener('focusout', () => (editing = null));
window.addEventListener('hashchange', () => (editing = null));
document.addEventListener('submit', (event) => event.preventDefault());
byId('pause').addEventListener('click', togglePause);
byId('new').addEventListener('click', showNewRows);
start();
