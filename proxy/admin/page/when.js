// Reads a time as people type it, in their own zone, and writes one so that it reads back.

/**
 * All that the words can mean: "14:05" lasts a minute, and "yesterday" a day.
 * @typedef {{ start: number, end: number }} Span in ms since 1970, with both ends included
 */

export const MINUTE_MS = 60_000;

/** @type {Record<string, number>} */
const UNIT_SECONDS = { s: 1, m: 60, h: 3600, d: 86_400, w: 604_800 };
const AMOUNT = '(\\d{1,5})? ?(s|secs?|seconds?|m|mins?|minutes?|h|hours?|d|days?|w|weeks?)';
const WEEKDAYS = 'sunday monday tuesday wednesday thursday friday saturday'.split(' ');
const MONTHS =
  'january february march april may june july august september october november december'.split(
    ' ',
  );
const CLOCK = /\b(\d\d?)(?:[:.](\d\d)(?::(\d\d)(\.\d+)?)? ?([ap]m)?| ?([ap]m))(?!\d)/;
const ZONE = /(?<=[\dm]) ?(?:z|(?:utc|gmt)?([+-])(\d\d?)(?::?(\d\d))?|utc|gmt)$/;
/** After seconds, a hyphen with no spaces begins a zone. */
const RANGE = / (?:to|-) | ?– ?|(?<=(?:^| )\d\d?:\d\d)-(?=\d\d?:\d\d)/;

/** Other ways to write the same. 3/4/2026 may be in March or in April, and is not among them.
 * @type {[RegExp, string][]} */
const SPELLINGS = [
  [/(?<=:\d\d:\d\d),(?=\d)/g, '.'],
  [/(?<=\d)t(?=\d)|["',]|\b(at|around|on|from|of)\b/g, ' '],
  [/(?<=\d ?[ap])\.m\.?/g, 'm'],
  [/(?<=\d)(st|nd|rd|th)\b/g, ''],
  [/\ban? /g, '1 '],
  [/\b(\d\d?)\.(\d\d?)\.(\d{4})\b/g, '$3-$2-$1'],
  [/\b(1[3-9]|[23]\d)\/(\d\d?)\/(\d{4})\b/g, '$3-$2-$1'],
  [/\b(\d\d?)\/(1[3-9]|[23]\d|\1)\/(\d{4})\b/g, '$3-$1-$2'],
  [/\s+/g, ' '],
  [/^ | $/g, ''],
];

/** @param {string[]} names @param {string} word */
function placeOf(names, word) {
  return word.length < 3 ? -1 : names.findIndex((name) => name.startsWith(word));
}

/** @param {number} year @param {number} month from 0 @param {number} day */
function calendarDay(year, month, day) {
  const date = new Date(year, month, day);
  return date.getMonth() === month && date.getDate() === day ? date : undefined;
}

/** @param {Date} date @param {number} days */
function daysAfter(date, days) {
  return new Date(date.getFullYear(), date.getMonth(), date.getDate() + days);
}

/** The latest such day up to today. @param {string} words @param {Date} now
 * @returns {Date | undefined} */
function readDay(words, now) {
  if (words === 'today') return daysAfter(now, 0);
  if (words === 'yesterday') return daysAfter(now, -1);
  const [first, ...rest] = words.split(' ');
  if (placeOf(WEEKDAYS, first) >= 0 && rest.length) return readDay(rest.join(' '), now);
  const weekday = placeOf(WEEKDAYS, words.replace(/^last /, ''));
  const daysAgo = (now.getDay() - weekday + 7) % 7 || (first === 'last' ? 7 : 0);
  if (weekday >= 0) return daysAfter(now, -daysAgo);
  const numeric = /^(\d{4})[-/](\d\d?)[-/](\d\d?)$/.exec(words);
  if (numeric) return calendarDay(Number(numeric[1]), Number(numeric[2]) - 1, Number(numeric[3]));
  const named = /^(\d\d?) ([a-z]+)(?: (\d{4}))?$/.exec(words.replace(/^([a-z]+) (\d+)/, '$2 $1'));
  if (!named) return undefined;
  const inYear = (/** @type {number} */ year) =>
    calendarDay(year, placeOf(MONTHS, named[2]), Number(named[1]));
  if (named[3]) return inYear(Number(named[3]));
  return [0, 1].map((ago) => inYear(now.getFullYear() - ago)).find((date) => date && date <= now);
}

/** @param {Date} day @param {RegExpExecArray} clock @param {RegExpExecArray | null} zone
 * @returns {Span | undefined} */
function onDay(day, clock, zone) {
  const [hour, minute, second, fraction] = clock.slice(1, 5).map((part) => Number(part ?? 0));
  const half = clock[5] ?? clock[6];
  if (hour > (half ? 12 : 23) || minute > 59 || second > 59) return undefined;
  const hours = half ? (hour % 12) + (half === 'pm' ? 12 : 0) : hour;
  const date = /** @type {const} */ ([day.getFullYear(), day.getMonth(), day.getDate()]);
  const east =
    Number(`${zone?.[1] ?? ''}1`) * (Number(zone?.[2] ?? 0) * 60 + Number(zone?.[3] ?? 0));
  const whole = zone
    ? Date.UTC(...date, hours, minute - east, second)
    : new Date(...date, hours, minute, second).getTime();
  const start = whole + Math.round(fraction * 1000);
  return { start, end: start + (clock[4] ? 1 : clock[3] ? 1000 : MINUTE_MS) - 1 };
}

/** @param {RegExpExecArray} amount */
function secondsOf([, count, unit]) {
  return Number(count ?? 1) * UNIT_SECONDS[unit[0]];
}

/** @param {string} typed */
function tidy(typed) {
  return SPELLINGS.reduce(
    (words, [form, usual]) => words.replace(form, usual),
    typed.toLowerCase(),
  );
}

/**
 * @param {string} typed @param {Date} now
 * @param {Date} [after] a time with no day is the first after this, and else the latest up to now
 * @returns {Span | undefined}
 */
export function readSpan(typed, now, after) {
  const words = tidy(typed);
  const ago = new RegExp(`^${AMOUNT} ago$`).exec(words);
  if (ago || words === 'now') {
    const start = new Date(Number(now) - (ago ? secondsOf(ago) * 1000 : 0)).setSeconds(0, 0);
    return { start, end: start + MINUTE_MS - 1 };
  }
  const clock = CLOCK.exec(words);
  if (!clock) {
    const day = readDay(words, now);
    return day && { start: Number(day), end: Number(daysAfter(day, 1)) - 1 };
  }
  const zone = ZONE.exec(words.slice(clock.index));
  const rest = words.slice(0, words.length - (zone?.[0].length ?? 0));
  const dayWords = tidy(rest.replace(clock[0].trim(), ' '));
  if (dayWords) {
    const day = readDay(dayWords, now);
    return day && onDay(day, clock, zone);
  }
  const spans = [-2, -1, 0, 1].map((days) => onDay(daysAfter(after ?? now, days), clock, zone));
  return after
    ? spans.find((span) => span && span.end >= Number(after))
    : spans.findLast((span) => span && span.start <= Number(now) + 5 * MINUTE_MS);
}

/** @param {number} unixMs */
function utc(unixMs) {
  return new Date(unixMs).toISOString();
}

/** How much of an ISO 8601 time it takes to name both ends. @param {Span} span */
function isoLength({ start, end }) {
  const fits = (/** @type {number} */ ms) => start % ms === 0 && (end + 1) % ms === 0;
  return fits(MINUTE_MS) ? 16 : fits(1000) ? 19 : 23;
}

/**
 * The choices for the address. They name no day relative to today, so a link means the same
 * tomorrow and in another zone.
 * @param {string} typed @param {Date} now
 * @returns {Record<string, string> | undefined} undefined if the words are not a time
 */
export function readTime(typed, now) {
  const words = tidy(typed);
  if (!words) return {};
  const last = new RegExp(`^(?:last|past) ${AMOUNT}$`).exec(words);
  if (last) return { last: String(secondsOf(last)) };
  const [, side, bound] = /^(since|until) (.+)$/.exec(words) ?? [];
  const [first, second, ...more] = (bound ?? words).split(RANGE);
  const from = readSpan(first, now);
  const to = from && second ? readSpan(second, now, new Date(from.start)) : from;
  if (!from || !to || more.length || to.end < from.start) return undefined;
  if (side) return { [side]: utc(side === 'since' ? from.start : to.end) };
  if (second || from.end - from.start > MINUTE_MS) {
    return { since: utc(from.start), until: utc(to.end) };
  }
  return { around: `${utc(from.start).slice(0, isoLength(from))}Z` };
}

/** @param {Partial<Span>} span */
export function writeTime({ start, end }) {
  const length = isoLength({ start: start ?? 0, end: end ?? -1 });
  const [from, to] = [start, end].map((ms) => {
    if (ms === undefined) return '';
    const shifted = ms - new Date(ms).getTimezoneOffset() * MINUTE_MS;
    return utc(shifted).slice(0, length).replace('T', ' ');
  });
  if (from === to) return from;
  if (!from || !to) return from ? `since ${from}` : `until ${to}`;
  return `${from} to ${to.replace(from.slice(0, 11), '')}`;
}
