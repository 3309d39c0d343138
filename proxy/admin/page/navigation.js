// Goes from one view to the next, and takes the reader's focus along.
/** @import { Changes } from './address.js' */
/** @import { Summary } from './api.js' */
import { addressWith, chosen, FILTERS, readAddress, writeAddress } from './address.js';
import { byId, within } from './dom.js';
import { forgetTypedTime } from './filters.js';
import { currentFound, searchText } from './listing.js';
import { moment, nearest } from './period.js';
import { chosenView, isPaneReady, render } from './render.js';
import { state } from './state.js';
import { startUpdates } from './updates.js';

/** As in page.css: there is room for the list or the pane, and not for both. */
export const NARROW = matchMedia('(width < 860px)');

let update = () => {};
/** While the pane waits for a match of new filters: the exchange that it had.
 * @type {string | undefined} */
let formerId;
/** What is still to be scrolled to, once it has been drawn. */
const due = { row: '', aim: false };

/** @param {Summary[]} rows @returns {Summary | undefined} */
function bestMatch(rows) {
  const around = moment();
  const named = rows.filter(({ threadId, runId, requestId }) => {
    return [threadId, runId, requestId].includes(searchText());
  });
  const best = named.length ? named : rows;
  return around
    ? nearest(best, around)
    : (best.find(({ id }) => String(id) === formerId) ?? best[0]);
}

function openMatch() {
  const found = currentFound();
  if (formerId === undefined || !found || found.isSearching) return;
  const id = String(bestMatch([...found.rows, ...(found.problems ?? [])])?.id ?? '');
  formerId = undefined;
  due.row = id;
  if (!id || NARROW.matches) return;
  writeAddress(addressWith({ exchange: id }), true);
  update();
}

function isFocusLost() {
  const { activeElement: active, body } = document;
  return active === body || !active?.checkVisibility({ visibilityProperty: true });
}

function revealRow() {
  if (!due.row || !currentFound() || state.link === 'connecting') return;
  const row = within('list', '.row').find(({ dataset }) => dataset.key === due.row);
  due.row = '';
  if (!row) return;
  const [box, frame] = [row, byId('list')].map((each) => each.getBoundingClientRect());
  if (box.top < frame.top || box.bottom > frame.bottom) row.scrollIntoView({ block: 'center' });
  if (NARROW.matches && isFocusLost()) row.focus({ preventScroll: true });
}

/** What an event adds to the chat is at its end, unless it is shown as before and after. */
function revealChatEnd() {
  const [aside] = within('detail', 'aside');
  const first = aside?.querySelector('.part');
  if (!first) return;
  const below = first.getBoundingClientRect().bottom - aside.getBoundingClientRect().bottom;
  aside.scrollTop = first.matches('.the-chat') ? aside.scrollTop + below : 0;
}

function revealAim() {
  if (!due.aim || !isPaneReady() || state.link === 'connecting') return;
  due.aim = false;
  revealChatEnd();
  const aim = within('detail', '[data-aim]').at(-1);
  const pager = chosen('from') ? within('detail', '.pager')[0] : undefined;
  aim?.closest('details')?.setAttribute('open', '');
  // What the reader has just pressed stays under the pointer.
  if (aim?.contains(document.activeElement)) return;
  (pager ?? aim)?.scrollIntoView({ block: 'nearest' });
  if (!document.activeElement?.closest('.scrubber, .pager, #list, #filters')) {
    aim?.focus({ preventScroll: true });
  }
}

function show() {
  openMatch();
  render();
  revealRow();
  revealAim();
}

/** @param {() => void} changeAddress */
function arrive(changeAddress) {
  const subject = () => `${chosen('exchange')} ${chosen('threadId')}`;
  const [formerSubject, formerExchange] = [subject(), chosen('exchange')];
  const [formerWhole, formerView] = [chosen('whole'), chosenView()];
  const hadFocus = document.activeElement !== document.body;
  changeAddress();
  if (subject() !== formerSubject) byId('detail').scrollTop = 0;
  if (chosenView() !== formerView) byId('sheet').scrollTop = 0;
  if (chosen('exchange') !== formerExchange) due.row = chosen('exchange') || formerExchange;
  due.aim = chosen('whole') === formerWhole || subject() !== formerSubject;
  show();
  update();
  if (!hadFocus || !isFocusLost()) return;
  const hasDetail = document.body.matches('.has-detail');
  byId(chosenView() ? 'sheet' : hasDetail ? 'detail' : 'list').focus({ preventScroll: true });
}

/** So that either way back to a thread leads to the turn that was open.
 * @param {URLSearchParams} next */
function rememberTurn(next) {
  const turn = next.get('exchange');
  if (!turn || !next.has('threadId')) return;
  next.set('turn', turn);
  if (!chosen('exchange') && !chosenView()) writeAddress(addressWith({ turn }), true);
}

/** A new filter takes the exchange out of the pane, until the list has a match to put there.
 * @param {URLSearchParams} next @param {boolean} replaces whether Back passes over the last view */
export function visit(next, replaces = false) {
  if (String(next) === String(addressWith({}))) return arrive(() => {});
  const added = FILTERS.filter((name) => next.get(name) && next.get(name) !== chosen(name));
  const isThread = next.has('threadId') && !next.has('exchange');
  formerId =
    added.length && !isThread && !next.has('view') ? formerId || chosen('exchange') : undefined;
  if (added.length)
    ['exchange', 'event', 'from', 'finding', 'whole'].forEach((name) => next.delete(name));
  rememberTurn(next);
  arrive(() => writeAddress(next, replaces));
}

/** @param {Changes} changes @param {boolean} [replaces] */
export function choose(changes, replaces) {
  visit(addressWith(changes), replaces);
}

export function start() {
  window.addEventListener('hashchange', () => {
    formerId = undefined;
    forgetTypedTime();
    arrive(readAddress);
  });
  arrive(readAddress);
  update = startUpdates(show);
}
