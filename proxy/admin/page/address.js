// What the reader chose. It lives in the address, so that a view can be shared and come back to.

/** An empty value takes a choice back. @typedef {Record<string, string | number>} Changes */

export const TIME_FILTERS = ['last', 'around', 'margin', 'since', 'until'];
/** These have the same name and meaning in /live/exchanges. */
export const PLAIN_FILTERS = [
  'route',
  'severity',
  'rule',
  'thread',
  'threadId',
  'outcome',
  'problem',
  'open',
];
export const FILTERS = [...TIME_FILTERS, ...PLAIN_FILTERS];

/** A change of the first takes the second back, which was a place inside it. */
const DEPENDENTS = [
  [FILTERS, ['before', 'turns', 'turn']],
  [['exchange'], ['event', 'whole']],
  [
    ['exchange', 'event', 'tab'],
    ['from', 'finding'],
  ],
];

/** Browsers refuse or ignore more changes than 100 in 10 s, which a slider can ask for. */
const WRITE_GAP_MS = 110;

let choices = new URLSearchParams();
let writtenAt = -Infinity;
/** @type {number | undefined} */
let pendingWrite;

function replaceAddress() {
  pendingWrite = undefined;
  writtenAt = performance.now();
  history.replaceState(null, '', `#${choices}`);
}

export function readAddress() {
  clearTimeout(pendingWrite);
  pendingWrite = undefined;
  choices = new URLSearchParams(location.hash.slice(1));
}

/** @param {URLSearchParams} next
 * @param {boolean} replaces whether Back passes over the last view */
export function writeAddress(next, replaces) {
  if (String(next) === String(choices)) return;
  clearTimeout(pendingWrite);
  if (!replaces && pendingWrite) replaceAddress();
  choices = next;
  const waitMs = writtenAt + WRITE_GAP_MS - performance.now();
  if (!replaces) history.pushState(null, '', `#${choices}`);
  else if (waitMs > 0) pendingWrite = window.setTimeout(replaceAddress, waitMs);
  else replaceAddress();
}

/** @param {string} name */
export function chosen(name) {
  return choices.get(name) ?? '';
}

/** @param {string} name */
export function chosenInteger(name) {
  return /^-?\d{1,16}$/.test(chosen(name)) ? Number(chosen(name)) : undefined;
}

/** @param {string[]} names @returns {Changes} */
export function without(names) {
  return Object.fromEntries(names.map((name) => [name, '']));
}

/** @param {Changes} changes */
export function addressWith(changes) {
  const next = new URLSearchParams(choices);
  for (const [causes, dependents] of DEPENDENTS) {
    if (causes.some((name) => name in changes)) dependents.forEach((name) => next.delete(name));
  }
  for (const [name, value] of Object.entries(changes)) {
    if (value === '') next.delete(name);
    else next.set(name, String(value));
  }
  return next;
}

/** The list with these filters and no others. @param {Changes} filters */
export function only(filters) {
  return { ...without([...FILTERS, 'view', 'exchange', 'tab']), ...filters };
}
