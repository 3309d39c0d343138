// Totals by rule, and the feature matrix.
/** @import { Counts, RouteTotals } from './api.js' */
/** @import { Child } from './dom.js' */
import { chosen, only } from './address.js';
import { el, text } from './dom.js';
import { countChips, emptyState, link, prose, specLink } from './parts.js';
import { ruleOf, state } from './state.js';
import { SteadyRows } from './steady.js';
import { dayAndClock, number } from './words.js';

/** @typedef {ReturnType<typeof totalOfRule>} RuleTotal */

/** @type {SteadyRows<RuleTotal>} */
export const ruleRows = new SteadyRows();
/** @type {SteadyRows<RouteTotals & { id: string }>} */
export const routeRows = new SteadyRows();

/** By the value of `sort`, which a minus reverses.
 * @type {Map<string, (a: RuleTotal, b: RuleTotal) => number>} */
const ORDERS = new Map([
  ['rule', (a, b) => a.id.localeCompare(b.id, 'en', { numeric: true })],
  ['count', (a, b) => b.count - a.count],
  [
    'severity',
    (a, b) =>
      b.errors - a.errors ||
      b.warnings - a.warnings ||
      b.symptoms - a.symptoms ||
      Number(a.isOnAgent) - Number(b.isOnAgent) ||
      b.info - a.info,
  ],
]);

/** @param {Counts[]} all @returns {Required<Counts>} */
export function sum(all) {
  const of = (/** @type {keyof Counts} */ key) =>
    all.reduce((total, one) => total + (one[key] ?? 0), 0);
  return {
    errors: of('errors'),
    warnings: of('warnings'),
    symptoms: of('symptoms'),
    info: of('info'),
  };
}

/** @param {string} id @param {RouteTotals[]} routes */
function totalOfRule(id, routes) {
  const where = routes.filter((route) => id in route.rules);
  const counts = sum(where.map((route) => route.rules[id]));
  const count = counts.errors + counts.warnings + counts.info;
  const apart = ruleOf(id).isSymptom && { symptoms: count, info: 0 };
  const isOnAgent = !!ruleOf(id).describesAgent && count === counts.info;
  return { id, where, isOnAgent, count, ...counts, ...apart };
}

/** The rules that have fired. @param {RouteTotals[]} routes */
export function totalsByRule(routes) {
  const ids = new Set(routes.flatMap((route) => Object.keys(route.rules)));
  return [...ids].sort().map((id) => totalOfRule(id, routes));
}

/** @param {string} title @param {string} caption
 * @param {Element[]} heads @param {Element[]} rows */
function table(title, caption, heads, rows) {
  const since = state.totals ? `Since ${dayAndClock(state.totals.sinceUnixMs)}. ` : '';
  return el(
    'div',
    { 'data-key': title },
    text('h2', title),
    text('p.note', since + caption),
    text('div.scrolls', text('table', text('thead', text('tr', heads)), text('tbody', rows))),
  );
}

/** @param {string} name */
function head(name) {
  return el('th', { scope: 'col' }, name);
}

/** On a narrow screen a row is a card, and a cell shows its column's name.
 * @param {string} selector @param {string} column @param {Child[]} children */
function cell(selector, column, ...children) {
  return el(selector, { 'data-column': column }, children);
}

/** @param {string} name @param {string} sort */
function sortingHead(name, sort) {
  const order = name.toLowerCase();
  const isSorted = sort.replace('-', '') === order;
  const isAscending = (order === 'rule') === (sort === order);
  return el(
    'th.sorts',
    { scope: 'col', 'aria-sort': isSorted && (isAscending ? 'ascending' : 'descending') },
    link('', { sort: sort === order ? `-${order}` : order }, name),
  );
}

/** @param {RuleTotal} total */
function ruleRow({ id, where, count, ...counts }) {
  const { title, fix = '', specUrl } = ruleOf(id);
  const filter = only({ rule: id, route: chosen('route') });
  const routes = where.map(({ route }) => route);
  return el(
    'tr',
    { 'data-key': id },
    el('th', { scope: 'row' }, link('.mono', filter, id)),
    cell('td.amount', 'Count', number(count)),
    text(
      'td',
      text(
        'span.chips',
        countChips(counts, () => filter),
      ),
    ),
    text('td.wide', text('strong', prose(title)), text('p', prose(`${fix} `), specLink(specUrl))),
    cell('td.routes', 'Routes', routes.length > 3 ? `${routes.length} routes` : routes.join(', ')),
  );
}

/** @param {RouteTotals[]} routes @param {Element} scroller */
export function rulesView(routes, scroller) {
  const sort = ORDERS.has(chosen('sort').replace(/^-/, '')) ? chosen('sort') : 'severity';
  const totals = totalsByRule(routes).sort(ORDERS.get(sort.replace('-', '')));
  if (sort.startsWith('-')) totals.reverse();
  const rows = ruleRows.arrange(totals, `${sort} ${chosen('route')}`, scroller).map(ruleRow);
  if (!rows.length) return emptyState('No findings', 'Each rule that is broken is counted here.');
  const heads = [
    ...['Rule', 'Count', 'Severity'].map((name) => sortingHead(name, sort)),
    ...['What and how to fix', 'Routes'].map(head),
  ];
  return table('Findings by rule', 'Choose a rule to list its exchanges.', heads, rows);
}

/** @param {string} name @param {number | null} count */
function featureCell(name, count) {
  if (count === null) return cell('td.faint', name, 'not inferable');
  return count
    ? cell('td', name, text('span.chip.clean', `✓ ${number(count)}`))
    : el('td.faint', { 'data-column': name, 'aria-label': 'not exercised' }, '–');
}

/** @param {RouteTotals[]} routes @param {Element} scroller */
export function featuresView(routes, scroller) {
  const judged = routes
    .filter((each) => each.validated)
    .map((each) => ({ ...each, id: each.route }));
  const shown = routeRows.arrange(judged, `route ${chosen('route')}`, scroller);
  if (!shown.length) {
    return emptyState('No features yet', 'The matrix fills in as AG-UI exchanges end.');
  }
  const names = Object.keys(shown[0].features);
  const rows = shown.map(({ route, validated, features }) => {
    return el(
      'tr.features',
      { 'data-key': route },
      el('th', { scope: 'row' }, link('', only({ route }), route)),
      cell('td', 'Exchanges', number(validated)),
      names.map((name) => featureCell(name, features[name])),
    );
  });
  const caption =
    'Exchanges that exercised each feature. What depends on the frontend cannot be inferred from ' +
    'a stream.';
  return table('Feature matrix', caption, ['Route', 'Exchanges', ...names].map(head), rows);
}
