// Brings the document into line with the state.
import { detailView } from './detail.js';
import { byId, el, patch, text } from './dom.js';
import { listView } from './list.js';
import { clock, countChips, emptyState, number } from './parts.js';
import { chosen, FILTERS, state } from './state.js';
import { featuresView, rulesView, sum, totalsByRule } from './totals.js';

const LINK_WORDS = {
  connecting: 'Connecting',
  live: 'Live',
  off: 'Off',
  unreachable: 'Unreachable',
};

/** @param {string} name */
export function control(name) {
  const form = /** @type {HTMLFormElement} */ (byId('filters'));
  return /** @type {HTMLInputElement | HTMLSelectElement} */ (form.elements.namedItem(name));
}

/** A live region is read out again whenever it is written.
 * @param {string} id @param {string} words */
function say(id, words) {
  patch(byId(id), [words !== '' && document.createTextNode(words)]);
}

/** @param {string} view */
function renderHeader(view) {
  const isPaused = state.isPaused && state.link === 'live';
  const counts = sum(totalsByRule(state.routes, state.rules).filter((each) => !each.isOnAgent));
  const since = state.answeredAt ? ` This is how things stood at ${clock(state.answeredAt)}.` : '';
  const outage = `The proxy does not answer.${since} Trying again every second.`;
  document.body.dataset.link = isPaused ? 'paused' : state.link;
  document.title = `${counts.errors ? `(${number(counts.errors)}) ` : ''}agui-proxy`;
  say('status', isPaused ? 'Paused' : LINK_WORDS[state.link]);
  say('pause', state.isPaused ? 'Resume' : 'Pause');
  say('banner', state.link === 'unreachable' ? outage : '');
  patch(byId('tally'), countChips(counts));
  for (const tab of byId('tabs').children) {
    tab.setAttribute('aria-current', String(tab.getAttribute('data-set') === `view=${view}`));
  }
}

/** @param {string} name @param {string} anyLabel @param {string[]} values */
function renderOptions(name, anyLabel, values) {
  const options = [...new Set(['', ...[...values, chosen(name)].sort()])].map((value) => {
    const title = name === 'rule' && state.rules[value]?.title.replaceAll('`', '');
    const label = title ? `${value} ${title}` : value || anyLabel;
    return el('option', { value, 'data-key': value }, label);
  });
  patch(control(name), options);
}

/** @param {string} view */
function renderFilters(view) {
  const { listing, routes } = state;
  renderOptions('route', 'All routes', routes.map(({ route }) => route));
  renderOptions('rule', 'All rules', totalsByRule(routes, state.rules).map(({ id }) => id));
  for (const name of FILTERS) {
    if (control(name).value !== chosen(name)) control(name).value = chosen(name);
    control(name).hidden = view !== '' && name !== 'route';
  }
  byId('clear').hidden = !FILTERS.some((name) => chosen(name) && !control(name).hidden);
  say('count', listing ? `${number(listing.open)} open · ${number(listing.kept)} kept` : '');
}

function detailPane() {
  const { exchange, rules, isGone, listing } = state;
  if (exchange && String(exchange.id) === chosen('exchange')) {
    return detailView(exchange, rules, { isGone, hasPayloads: listing?.payloads ?? true });
  }
  if (!chosen('exchange')) {
    const keys = [text('kbd', '↓'), ' ', text('kbd', '↑'), ' to move, ', text('kbd', 'Enter')];
    return emptyState(
      'Choose an exchange',
      'Its events appear here on a timeline, with each finding at its event.',
      text('p', keys, ' to open, ', text('kbd', '?'), ' for all keys'),
    );
  }
  return isGone && emptyState('Not in the history', 'Newer exchanges or a restart replaced it.');
}

/** @param {string} view */
function sheet(view) {
  if (state.link === 'off') {
    const advice = 'Start the proxy with `--live-exchanges` above 0 to see exchanges here.';
    return emptyState('The history is switched off', advice);
  }
  const routes = state.routes.filter(({ route }) => [route, ''].includes(chosen('route')));
  return view === 'rules' ? rulesView(routes, state.rules) : featuresView(routes);
}

export function render() {
  const view = ['rules', 'features'].includes(chosen('view')) ? chosen('view') : '';
  const { listing, refusal } = state;
  const showsSheet = view !== '' || state.link === 'off';
  const hasDetail = chosen('exchange') !== '';
  renderHeader(view);
  renderFilters(view);
  document.body.classList.toggle('has-detail', hasDetail);
  byId('sheet').hidden = !showsSheet;
  byId('list').hidden = showsSheet;
  byId('detail').hidden = showsSheet || !(hasDetail || listing?.exchanges.length);
  if (showsSheet) {
    patch(byId('sheet'), [sheet(view)]);
    return;
  }
  const unlisted = [refusal !== '' && emptyState('These filters do not work', refusal)];
  patch(byId('list'), listing ? listView(listing, state.rules, chosen('exchange')) : unlisted);
  patch(byId('detail'), [detailPane()]);
}
