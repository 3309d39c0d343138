// What the reader chose, which lives in the address so that it can be shared, and what the proxy
// last said.
/** @import { Exchange, Listing, RouteTotals, Rules } from './api.js' */

export const FILTERS = ['route', 'severity', 'rule', 'thread'];
const PATIENCE_MS = 5000;

export const state = {
  /** @type {'connecting' | 'live' | 'off' | 'unreachable'} */
  link: 'connecting',
  /** Why the proxy refused the filters. */
  refusal: '',
  answeredAt: 0,
  isPaused: false,
  /** @type {Listing | undefined} */
  listing: undefined,
  /** @type {Exchange | undefined} */
  exchange: undefined,
  /** The proxy no longer has the chosen exchange. */
  isGone: false,
  /** @type {RouteTotals[]} */
  routes: [],
  /** @type {Rules} */
  rules: {},
};

let choices = new URLSearchParams();
let listedQuery = '';
let latestRefresh = 0;

export function readAddress() {
  choices = new URLSearchParams(location.hash.slice(1));
}

/** @param {string} name */
export function chosen(name) {
  return choices.get(name) ?? '';
}

/** An empty value takes a choice back. @param {Record<string, string>} changes */
export function choose(changes) {
  for (const [name, value] of Object.entries(changes)) {
    if (value) choices.set(name, value);
    else choices.delete(name);
  }
  history.replaceState(null, '', `#${choices}`);
}

/** @param {string} path */
async function ask(path) {
  const response = await fetch(`live/${path}`, { signal: AbortSignal.timeout(PATIENCE_MS) });
  if (response.status >= 500) throw new Error(`${path} gave ${response.status}`);
  return { status: response.status, body: await response.json() };
}

/** The selected row stays, though newer ones have pushed it out. @param {Listing} listing */
function keepSelectedRow({ exchanges }) {
  const isSelected = (/** @type {{ id: number }} */ { id }) => String(id) === chosen('exchange');
  const row = state.listing?.exchanges.find(isSelected);
  if (row && !exchanges.some(isSelected)) {
    exchanges.push(state.exchange?.id === row.id ? state.exchange : row);
    exchanges.sort((a, b) => b.id - a.id);
  }
}

/** @param {boolean} wantsList @returns {Promise<() => void>} what stores the answers */
async function askAll(wantsList) {
  const query = String(new URLSearchParams(FILTERS.map((name) => [name, chosen(name)])));
  const id = chosen('exchange');
  const [listing, totals, exchange, rules] = await Promise.all([
    (wantsList || query !== listedQuery) && ask(`exchanges?${query}`),
    ask('totals'),
    id !== '' && ask(`exchange?${new URLSearchParams({ id })}`),
    // After an outage it may be another version that answers.
    state.link !== 'live' && ask('rules'),
  ]);
  return () => {
    state.link = totals.status === 404 ? 'off' : 'live';
    state.answeredAt = Date.now();
    if (state.link === 'off') return;
    state.routes = totals.body.routes;
    state.routes.sort((a, b) => a.route.localeCompare(b.route));
    if (rules) state.rules = rules.body;
    state.isGone = !!exchange && exchange.status !== 200;
    if (exchange && !state.isGone) state.exchange = exchange.body;
    if (!listing) return;
    state.refusal = listing.body.error ?? '';
    if (!state.refusal && query === listedQuery) keepSelectedRow(listing.body);
    state.listing = state.refusal ? undefined : listing.body;
    listedQuery = query;
  };
}

/** Asks the proxy again. Of calls that overlap, the last one counts. */
export async function refresh() {
  const turn = ++latestRefresh;
  const store = await askAll(!state.isPaused).catch(() => () => {
    state.link = 'unreachable';
  });
  if (turn === latestRefresh) store();
}
