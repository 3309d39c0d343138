// Finds the exchanges that pass the filters.
/** @import { Listing, Summary } from './api.js' */
/** @import { Answer, Query } from './ask.js' */
import { chosen, FILTERS, PLAIN_FILTERS } from './address.js';
import { ask } from './ask.js';
import { margins, moment, period, periodFault } from './period.js';
import { state } from './state.js';

/**
 * @typedef {object} Found
 * @property {string} key the choices that it answers
 * @property {Summary[]} rows the newest first
 * @property {Summary[]} [problems] at the time looked around, if its rows take several pages
 * @property {number} margin
 * @property {number} [next] where older ones begin
 * @property {number} steps of a search, after its first
 * @property {boolean} isSearching
 * @property {boolean} isThread the search text is a thread's whole id
 * @property {string} [refusal]
 * @property {boolean} [isFault] the refusal is no fault of the filters
 */

const PAGE_ROWS = 200;

function listingKey() {
  return JSON.stringify([...FILTERS, 'before'].map((name) => chosen(name)));
}

/** What was found for the address as it is now. */
export function currentFound() {
  return state.found?.key === listingKey() ? state.found : undefined;
}

export function searchText() {
  return chosen('thread').trim();
}

/**
 * @param {number} margin @param {string | number} before @param {Query} further filters
 * @returns {Promise<Answer<Listing>>}
 */
async function askPage(margin, before = chosen('before'), further = {}) {
  const { start, end } = period(margin);
  const [since, until] = [start, end].map((ms) => ms && new Date(Math.max(ms, 0)).toISOString());
  const answer = await ask('exchanges', {
    ...Object.fromEntries(PLAIN_FILTERS.map((name) => [name, chosen(name)])),
    thread: searchText(),
    // To a reader a 502 is an error, though it breaks no rule.
    failed: ['error', 'warning'].includes(chosen('severity')) ? 'true' : '',
    since: since || '',
    until: until || '',
    before,
    ...further,
  });
  state.history = answer.body ?? state.history;
  return answer;
}

/** Of two with one id, the later counts. @param {Summary[]} rows */
function inOrder(rows) {
  return [...new Map(rows.map((row) => [row.id, row])).values()].sort((a, b) => b.id - a.id);
}

/** @param {Found} found @param {Answer<Listing>} answer @returns {Found} */
function withPage(found, { body, error, status }) {
  const rows = inOrder(body?.exchanges ?? []);
  const next = body?.more ? body.next : undefined;
  const isSearching = next !== undefined && !rows.length;
  return { ...found, rows, next, isSearching, refusal: error, isFault: status >= 500 };
}

/** @param {string} key */
async function begin(key) {
  const refusal = periodFault();
  /** @type {Found} */
  let found = { key, rows: [], margin: 0, steps: 0, isSearching: false, isThread: false, refusal };
  if (refusal) return found;
  for (const margin of margins()) {
    // Every page of one list has the margin of its first.
    found = withPage({ ...found, margin }, await askPage(margin, ''));
    if (found.next === undefined || found.rows.length < PAGE_ROWS) break;
  }
  if (moment() && found.next !== undefined) {
    found.problems = (await askPage(0, '', { problem: 'true' })).body?.exchanges;
  }
  if (chosen('before')) found = withPage(found, await askPage(found.margin));
  if (searchText() && !chosen('threadId')) {
    /** @type {Answer<Listing>} */
    const { body } = await ask('exchanges', { threadId: searchText() });
    found.isThread = !!body?.exchanges.length;
  }
  return found;
}

/** A search that went a long way is not made again; only its newest part is.
 * @param {Found} found */
async function renew(found) {
  if (periodFault()) return found;
  const fresh = withPage(found, await askPage(found.margin));
  const { next } = fresh;
  if (!found.steps || next === undefined) return { ...fresh, steps: 0 };
  const older = found.rows.filter(({ id }) => id < next);
  return { ...found, rows: inOrder([...older, ...fresh.rows]) };
}

/** @param {() => void} onProgress called before each further step of a search */
export async function loadListing(onProgress) {
  const key = listingKey();
  const known = currentFound();
  let found = known?.isSearching ? known : await (known ? renew(known) : begin(key));
  while (key === listingKey()) {
    state.found = found;
    if (!found.isSearching) return;
    onProgress();
    found = withPage({ ...found, steps: found.steps + 1 }, await askPage(found.margin, found.next));
  }
}
