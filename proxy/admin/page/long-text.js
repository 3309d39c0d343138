// Text of any length. What is very long is drawn in full only when the reader asks for it.
import { chosen } from './address.js';
import { text } from './dom.js';
import { link } from './parts.js';
import { number } from './words.js';

const MAX_CHARACTERS = 20_000;
const END_CHARACTERS = 1000;
/** One paragraph of 500,000 characters stops Chromium for seconds. In pieces it does not. */
const PIECE_CHARACTERS = 4000;

/** Whether the reader has asked for all of this part. @param {string} key */
export function isWhole(key) {
  return chosen('whole').split(' ').includes(key);
}

/** @param {string} key @param {string} label */
export function wholeLink(key, label) {
  return link('.more', { whole: `${chosen('whole')} ${key}`.trim() }, label);
}

/** The nearest place up to `at` that is not inside a character. @param {string} words
 * @param {number} at */
function boundary(words, at) {
  return (words.codePointAt(at - 1) ?? 0) > 0xffff ? at - 1 : at;
}

/** Each ends with a line if it can, and else with a word. @param {string} words */
function pieces(words) {
  const all = [];
  let rest = words;
  while (rest.length > PIECE_CHARACTERS) {
    const most = rest.slice(0, boundary(rest, PIECE_CHARACTERS));
    const ends = [most.lastIndexOf('\n') + 1, most.lastIndexOf(' ') + 1];
    const end = ends.find((each) => each > most.length / 2) ?? most.length;
    all.push(rest.slice(0, end));
    rest = rest.slice(end);
  }
  return all.length ? [...all, rest].map((piece) => text('span.piece', piece)) : [rest];
}

/** @param {string} selector @param {string} key names it in the address @param {string} words */
export function longText(selector, key, words) {
  if (words.length <= MAX_CHARACTERS || isWhole(key)) return text(selector, pieces(words));
  return text(
    selector,
    `${words.slice(0, boundary(words, END_CHARACTERS))}…`,
    wholeLink(key, `Show all ${number(words.length)} characters`),
    `…${words.slice(boundary(words, words.length - END_CHARACTERS))}`,
  );
}
