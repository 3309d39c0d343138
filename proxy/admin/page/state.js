// What the proxy last said, and what the page is doing about it.
/** @import { Exchange, Listing, Rule, Rules, Totals } from './api.js' */
/** @import { Found } from './listing.js' */
/** @import { Reading, Turn } from './reading.js' */

export const state = {
  /** @type {'connecting' | 'live' | 'off' | 'unreachable' | 'locked'} */
  link: 'connecting',
  answeredAt: 0,
  isPaused: false,
  /** The latest listing, for what it says of the history. @type {Listing | undefined} */
  history: undefined,
  /** @type {Found | undefined} */
  found: undefined,
  /** @type {Exchange | undefined} */
  exchange: undefined,
  /** Why the proxy gave no exchange for this id.
   * @type {{ id: string, why: string, isFault: boolean } | undefined} */
  gone: undefined,
  /** @type {Reading | undefined} */
  reading: undefined,
  /** The chosen thread's recorded exchanges, by id. @type {Map<number, Turn>} */
  turns: new Map(),
  /** @type {Totals | undefined} */
  totals: undefined,
  /** @type {Rules} */
  rules: {},
};

/** A history may name a rule of another release. @param {string} id @returns {Rule} */
export function ruleOf(id) {
  const unknown = { title: '', requirement: 'This release has no such rule.', specUrl: '' };
  return Object.hasOwn(state.rules, id) ? state.rules[id] : unknown;
}
