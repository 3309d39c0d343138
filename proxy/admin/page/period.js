// The time that the address asks for.
/** @import { Summary } from './api.js' */
/** @import { Span } from './when.js' */
import { chosen, chosenInteger } from './address.js';
import { readSpan } from './when.js';

/** Seconds on each side of `around`. Without a `margin`, the first that fits one page is taken. */
const NEARBY_MARGINS = [300, 60, 10, 1, 0];
const MAX_SECONDS = 1e9;

/** @param {string} name */
function chosenSpan(name) {
  return readSpan(chosen(name), new Date());
}

/** @param {string} name */
function chosenSeconds(name) {
  const seconds = chosenInteger(name) ?? -1;
  return seconds >= 0 && seconds <= MAX_SECONDS ? seconds : undefined;
}

/** The time that the reader looks around. */
export function moment() {
  return chosenSpan('around');
}

/** A sentence, if the address has a time that cannot be read. */
export function periodFault() {
  const time = ['around', 'since', 'until'].find((name) => chosen(name) && !chosenSpan(name));
  const count = ['last', 'margin'].find(
    (name) => chosen(name) && chosenSeconds(name) === undefined,
  );
  if (time) return `\`${time}\` in the address is not a time.`;
  return count && `\`${count}\` in the address is not a number of seconds.`;
}

export function margins() {
  const margin = chosenSeconds('margin');
  return margin === undefined && moment() ? NEARBY_MARGINS : [margin ?? 0];
}

/** @param {number} margin in seconds @returns {Partial<Span>} */
export function period(margin) {
  const around = moment();
  const last = chosenSeconds('last');
  if (around) return { start: around.start - margin * 1000, end: around.end + margin * 1000 };
  if (last !== undefined) return { start: Date.now() - last * 1000 };
  return { start: chosenSpan('since')?.start, end: chosenSpan('until')?.end };
}

/** 0 if it was open then. @param {Summary} exchange @param {Span} span */
export function distanceMs({ startedUnixMs, durationMs }, { start, end }) {
  return Math.max(startedUnixMs - end, start - startedUnixMs - durationMs, 0);
}

/** Of those that were open then, a problem is the likeliest to be meant, and then the slowest.
 * @param {Summary[]} exchanges @param {Span} span @returns {Summary | undefined} */
export function nearest(exchanges, span) {
  return exchanges.toSorted(
    (a, b) =>
      distanceMs(a, span) - distanceMs(b, span) ||
      Number(!!b.problem) - Number(!!a.problem) ||
      b.durationMs - a.durationMs,
  )[0];
}
