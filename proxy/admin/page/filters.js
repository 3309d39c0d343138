// The form of filters: shows what the address says, and reads what the reader enters.
/** @import { Changes } from './address.js' */
import { chosen, FILTERS, only, TIME_FILTERS, without } from './address.js';
import { byId, el, patch, say, text } from './dom.js';
import { currentFound } from './listing.js';
import { link } from './parts.js';
import { period } from './period.js';
import { ruleOf, state } from './state.js';
import { totalsByRule } from './totals.js';
import { readTime, writeTime } from './when.js';
import { clock, day, dayAndClock, number, zone } from './words.js';

const TIME_ADVICE = 'That is not a time. Try 14:05, yesterday 14:05 or 2026-12-30 14:00 to 14:30.';

/** The time as it was last put into its field. The reader may since have begun to type another.
 * @type {string | undefined} */
let shownTime;

/** @param {string} name */
export function control(name) {
  const form = /** @type {HTMLFormElement} */ (byId('filters'));
  return /** @type {HTMLInputElement} */ (form.elements.namedItem(name));
}

/** @param {boolean} isWrong */
function complain(isWrong) {
  control('time').ariaInvalid = String(isWrong);
  say('complaint', isWrong ? TIME_ADVICE : '');
}

/** Has the next render put back the time of the address, over anything half typed. */
export function forgetTypedTime() {
  shownTime = undefined;
}

/** @param {string} name of the control that changed @returns {Changes | undefined} */
export function readControl(name) {
  const { type, checked, value } = control(name);
  if (name !== 'time' && name !== 'preset') {
    return { [name]: type === 'checkbox' && !checked ? '' : value };
  }
  const time = readTime(value, new Date());
  complain(!time);
  return time && { ...without(TIME_FILTERS), margin: time.around ? chosen('margin') : '', ...time };
}

/** @param {string} name @param {string} value */
function setValue(name, value) {
  if (control(name).value !== value) control(name).value = value;
}

/** Options stay as they are while the reader may be choosing among them.
 * @param {string} name @param {string} anyLabel @param {string[]} values */
function renderOptions(name, anyLabel, values) {
  const select = control(name);
  if (select.matches(':is(:open)') && select.value === chosen(name)) return;
  const options = [...new Set(['', ...[...values, chosen(name)].sort()])].map((value) => {
    const title = name === 'rule' && ruleOf(value).title.replaceAll('`', '');
    const label = title ? `${value} ${title}` : value || anyLabel;
    return el('option', { value, 'data-key': `=${value}` }, label);
  });
  patch(select, options);
}

function renderTime() {
  const preset = [...control('preset').querySelectorAll('option')].find(({ value, disabled }) => {
    const time = !disabled && readTime(value, new Date());
    return time && TIME_FILTERS.every((name) => (time[name] ?? '') === chosen(name));
  });
  const typed = chosen('last') ? `last ${chosen('last')} seconds` : writeTime(period(0));
  const time = preset ? '' : typed;
  if (time !== shownTime) {
    setValue('time', time);
    complain(false);
  }
  shownTime = time;
  setValue('preset', preset?.value ?? 'typed');
  control('preset').hidden ||= !!chosen('around');
  control('margin').hidden ||= !chosen('around');
}

function periodWords() {
  const found = currentFound();
  const { start, end } = found && !chosen('last') ? period(found.margin) : {};
  if (start === undefined) return end !== undefined && `Until ${dayAndClock(end)} ${zone(end)}`;
  if (end === undefined) return `Since ${dayAndClock(start)} ${zone(start)}`;
  const to = day(start) === day(end) ? clock(end) : dayAndClock(end);
  return `${dayAndClock(start)} to ${to} ${zone(end)}`;
}

/** The line under the form, for what its controls do not show. */
function renderScope() {
  const { history } = state;
  const threadId = chosen('threadId');
  const words = periodWords();
  const leave = link('', { threadId: '' }, '×');
  leave.setAttribute('aria-label', 'Show all threads');
  const clear = link('', without(FILTERS), 'Clear filters');
  clear.id = 'clear';
  patch(byId('scope'), [
    !!threadId && text('span.token', link('', { exchange: '' }, `Thread ${threadId}`), leave),
    !!words && text('span.period', words),
    FILTERS.some(chosen) && clear,
    history &&
      el(
        'span.count',
        { 'data-key': 'count' },
        link('', only({ open: 'true' }), `${number(history.open)} open`),
        ` · ${number(history.kept)} kept`,
      ),
  ]);
}

/** @param {boolean} isList the other views have only the route to choose */
export function renderFilters(isList) {
  const routes = state.totals?.routes ?? [];
  renderOptions(
    'route',
    'All routes',
    routes.map(({ route }) => route),
  );
  renderOptions(
    'rule',
    'All rules',
    totalsByRule(routes).map(({ id }) => id),
  );
  for (const each of byId('filters').children) {
    /** @type {HTMLElement} */ (each).hidden = !isList && each !== control('route');
  }
  for (const name of ['margin', 'outcome', 'severity', 'rule', 'route', 'thread']) {
    setValue(name, chosen(name));
  }
  for (const name of ['problem', 'open']) control(name).checked = chosen(name) === 'true';
  renderTime();
  renderScope();
}
