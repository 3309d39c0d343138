// Numbers, times and values as words. Times are the reader's own.

const DAY = new Intl.DateTimeFormat('en-GB', { day: 'numeric', month: 'short' });
const FULL_DAY = new Intl.DateTimeFormat('en-GB', { dateStyle: 'medium' });
const CLOCK = new Intl.DateTimeFormat('en-GB', { timeStyle: 'medium' });
const ZONE = new Intl.DateTimeFormat('en-GB', { timeZoneName: 'short' });

/** @param {number} count */
export function number(count) {
  return count.toLocaleString('en');
}

/** @param {number} count @param {string} noun */
export function counted(count, noun) {
  return `${number(count)} ${noun}${count === 1 ? '' : 's'}`;
}

/** @param {number} ms */
export function duration(ms) {
  if (ms < 0.05) return '0 ms';
  if (ms < 999.5) return `${ms.toFixed(ms < 10 ? 1 : 0)} ms`;
  if (ms < 120_000) return `${(ms / 1000).toFixed(ms < 10_000 ? 2 : 1)} s`;
  if (ms < 7_200_000) return `${(ms / 60_000).toFixed(1)} min`;
  return `${(ms / 3_600_000).toFixed(1)} h`;
}

/** @param {number} unixMs */
export function clock(unixMs) {
  return CLOCK.format(unixMs);
}

/** @param {number} unixMs */
export function day(unixMs) {
  const isThisYear = new Date(unixMs).getFullYear() === new Date().getFullYear();
  return (isThisYear ? DAY : FULL_DAY).format(unixMs);
}

/** @param {number} unixMs */
export function dayAndClock(unixMs) {
  return `${day(unixMs)} ${clock(unixMs)}`;
}

/** @param {number} unixMs */
export function zone(unixMs) {
  return ZONE.formatToParts(unixMs).find(({ type }) => type === 'timeZoneName')?.value;
}

/** @param {string} name such as `run_error` */
export function spaced(name) {
  return name.replaceAll('_', ' ');
}
