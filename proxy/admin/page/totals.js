// Totals by rule and the feature matrix, both since the proxy started.
/** @import { Counts, RouteTotals, Rules } from './api.js' */
import { el, text } from './dom.js';
import { countChips, emptyState, number, prose, specLink } from './parts.js';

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

/** @param {string} id @param {RouteTotals[]} routes @param {Rules} rules */
function totalOfRule(id, routes, rules) {
  const where = routes.filter((route) => id in route.rules);
  const counts = sum(where.map((route) => route.rules[id]));
  const { errors, warnings, info } = counts;
  const apart = rules[id].isSymptom && { symptoms: errors + warnings + info, info: 0 };
  const isOnAgent = !!rules[id].describesAgent && !errors && !warnings;
  return { id, where, isOnAgent, ...counts, ...apart };
}

/** The rules that have fired, the worst first.
 * @param {RouteTotals[]} routes @param {Rules} rules */
export function totalsByRule(routes, rules) {
  const ids = new Set(routes.flatMap((route) => Object.keys(route.rules)));
  const totals = [...ids].sort().map((id) => totalOfRule(id, routes, rules));
  return totals.sort(
    (a, b) =>
      b.errors - a.errors ||
      b.warnings - a.warnings ||
      b.symptoms - a.symptoms ||
      Number(a.isOnAgent) - Number(b.isOnAgent) ||
      b.info - a.info,
  );
}

/** @param {string} title @param {string} caption
 * @param {string[]} columns @param {Element[]} rows */
function table(title, caption, columns, rows) {
  const head = text('tr', columns.map((column) => el('th', { scope: 'col' }, column)));
  return el(
    'div',
    { 'data-key': title },
    text('h2', title),
    text('p.note', caption),
    text('div.scrolls', text('table', text('thead', head), text('tbody', rows))),
  );
}

/** @param {RouteTotals[]} where */
function routeNames(where) {
  const names = where.map(({ route }) => route).sort();
  return names.length > 3 ? `${names.length} routes` : names.join(', ');
}

/** @param {RouteTotals[]} routes @param {Rules} rules */
export function rulesView(routes, rules) {
  const rows = totalsByRule(routes, rules).map(({ id, where, ...counts }) => {
    const { title, fix, specUrl } = rules[id];
    const filter = { 'data-set': `view=&severity=&thread=&rule=${id}`, title: 'List exchanges' };
    const advice = text('p', prose(`${fix} `), specLink(specUrl));
    return el(
      'tr',
      { 'data-key': id },
      el('th', { scope: 'row' }, el('button.link.mono', filter, id)),
      text('td', text('span.chips', countChips(counts))),
      text('td.wide', text('strong', prose(title)), advice),
      text('td', routeNames(where)),
    );
  });
  if (!rows.length) {
    return emptyState('No findings', 'Each rule that is broken is counted here.');
  }
  const caption = 'Since the proxy started. Choose a rule to list its exchanges.';
  const columns = ['Rule', 'Findings', 'What and how to fix', 'Routes'];
  return table('Findings by rule', caption, columns, rows);
}

/** @param {number | null} count */
function featureCell(count) {
  if (count === null) return text('td.faint', 'not inferable');
  return count
    ? text('td', text('span.chip.clean', `✓ ${number(count)}`))
    : el('td.faint', { 'aria-label': 'not exercised' }, '–');
}

/** @param {RouteTotals[]} routes */
export function featuresView(routes) {
  const judged = routes.filter(({ validated }) => validated > 0);
  if (!judged.length) {
    return emptyState('No features yet', 'The matrix fills in as AG-UI exchanges end.');
  }
  const names = Object.keys(judged[0].features);
  const rows = judged.map(({ route, validated, features }) => {
    return el(
      'tr',
      { 'data-key': route },
      el('th', { scope: 'row' }, route),
      text('td', number(validated)),
      names.map((name) => featureCell(features[name])),
    );
  });
  const caption =
    'Exchanges that exercised each feature since the proxy started. What depends on the frontend ' +
    'cannot be inferred from a stream.';
  return table('Feature matrix', caption, ['Route', 'Exchanges', ...names], rows);
}
