// Brings the document into line with the address and the state.
/** @import { Summary } from './api.js' */
import { addressWith, chosen, without } from './address.js';
import { detailView } from './detail.js';
import { byId, el, patch, say, text, within } from './dom.js';
import { renderFilters } from './filters.js';
import { renderHeader } from './header.js';
import { listView } from './list.js';
import { currentFound } from './listing.js';
import { emptyState, link } from './parts.js';
import { chosenPlace, hasAllTurns } from './reading.js';
import { state } from './state.js';
import { SteadyRows } from './steady.js';
import { threadView } from './thread.js';
import { featuresView, routeRows, ruleRows, rulesView } from './totals.js';
import { number } from './words.js';

/** @type {SteadyRows<Summary>} */
const listRows = new SteadyRows();
/** @type {Summary | undefined} */
let selectedRow;
let listedKey = '';
let scrubbedEvent = '';
/** What the list and the pane were last drawn from. @type {Map<string, unknown[]>} */
const drawnFrom = new Map();

/** Spares a long list or chat from being drawn again at each answer of the proxy.
 * @param {string} part @param {unknown[]} values compared as JSON @param {unknown[]} objects
 * compared by identity */
function hasChanged(part, values, objects) {
  const sources = [JSON.stringify([String(addressWith({})), values]), state.rules, ...objects];
  const former = drawnFrom.get(part);
  drawnFrom.set(part, sources);
  return sources.some((source, i) => source !== former?.[i]);
}

export function chosenView() {
  return ['rules', 'features'].includes(chosen('view')) ? chosen('view') : '';
}

function chosenExchange() {
  return String(state.exchange?.id) === chosen('exchange') ? state.exchange : undefined;
}

/** Whether the pane has all that the address asks for. */
export function isPaneReady() {
  const exchange = chosenExchange();
  if (!chosen('exchange')) return !chosen('threadId') || hasAllTurns();
  if (!exchange) return state.gone?.id === chosen('exchange');
  const { reading } = state;
  return !exchange.recorded || (reading?.id === exchange.id && reading.place === chosenPlace());
}

/** Lets in the rows that were held back. */
export function showNewRows() {
  [listRows, ruleRows, routeRows].forEach((rows) => rows.release());
  byId(chosenView() ? 'sheet' : 'list').scrollTop = 0;
  render();
}

/** The selected row stays, though newer ones have pushed it out. @param {Summary[]} rows */
function withSelected(rows) {
  const listed = rows.find(({ id }) => String(id) === chosen('exchange'));
  const stays = !listed && String(selectedRow?.id) === chosen('exchange');
  selectedRow = stays ? (chosenExchange() ?? selectedRow) : listed;
  return stays && selectedRow ? [...rows, selectedRow].sort((a, b) => b.id - a.id) : rows;
}

function renderList() {
  const list = byId('list');
  const found = currentFound();
  list.ariaBusy = String(!found || found.isSearching);
  if (!found) return;
  if (found.key !== listedKey) [listedKey, selectedRow, list.scrollTop] = [found.key, undefined, 0];
  const rows = listRows.arrange(withSelected(found.rows), found.key, list);
  if (hasChanged('list', [{ ...found, rows }, !rows.length && state.history], [])) {
    patch(list, listView(found, rows));
  }
}

function pane() {
  const exchange = chosenExchange();
  const found = currentFound();
  if (exchange) return detailView(exchange);
  if (chosen('exchange')) {
    const { gone } = state;
    const title = gone?.isFault ? 'The history cannot be read' : 'Not in the history';
    return gone?.id === chosen('exchange') && emptyState(title, gone.why);
  }
  if (chosen('threadId')) return found && threadView(found);
  const keys = [text('kbd', '↓'), ' ', text('kbd', '↑'), ' to move, ', text('kbd', 'Enter')];
  return emptyState(
    'Choose an exchange',
    'Or type the time when something went wrong, such as `yesterday 14:05`.',
    text('p', keys, ' to open, ', text('kbd', '?'), ' for all keys'),
  );
}

function wayBack() {
  const toThread = chosen('exchange') && chosen('threadId');
  const changes = without(['exchange', 'tab', ...(toThread ? [] : ['threadId'])]);
  return el(
    'p.back',
    { 'data-key': 'back' },
    link('', changes, toThread ? '← Thread' : '← Exchanges'),
  );
}

function renderPane() {
  const { exchange, gone, history, turns } = state;
  const thread = !chosen('exchange') && chosen('threadId') && [currentFound(), turns.size];
  byId('detail').ariaBusy = String(!isPaneReady());
  if (!hasChanged('pane', [exchange, gone, history?.record, thread], [state.reading])) return;
  patch(byId('detail'), [wayBack(), pane()]);
  // An input that has been used no longer follows its `value` attribute, until it is reset.
  const scrubber = /** @type {HTMLFormElement | undefined} */ (within('detail', '.scrubber')[0]);
  if (chosen('event') !== scrubbedEvent) scrubber?.reset();
  scrubbedEvent = chosen('event');
}

/** @param {string} view */
function sheet(view) {
  if (state.link === 'off') {
    const advice = 'Start the proxy with `--live-exchanges` above 0 to see exchanges here.';
    return emptyState('The history is switched off', advice);
  }
  const routes = state.totals?.routes.filter(({ route }) => [route, ''].includes(chosen('route')));
  return routes && (view === 'rules' ? rulesView : featuresView)(routes, byId('sheet'));
}

export function render() {
  const view = chosenView();
  const showsSheet = view !== '' || state.link === 'off';
  const hasDetail = !showsSheet && !!(chosen('exchange') || chosen('threadId'));
  renderHeader(view);
  renderFilters(view === '');
  document.body.classList.toggle('has-detail', hasDetail);
  byId('sheet').hidden = !showsSheet;
  byId('list').hidden = showsSheet;
  byId('detail').hidden = showsSheet || !(hasDetail || state.history?.kept || state.history?.open);
  // Findings cannot be told apart until the rules are known.
  if (state.link === 'connecting') return;
  if (showsSheet) {
    patch(byId('sheet'), [sheet(view)]);
  } else {
    renderList();
    renderPane();
  }
  const { waiting } = view === 'rules' ? ruleRows : view ? routeRows : listRows;
  say('new', waiting ? `Show ${number(waiting)} new` : '');
}
