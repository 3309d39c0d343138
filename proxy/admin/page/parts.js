// Small pieces that several views share.
/** @import { Changes } from './address.js' */
/** @import { Counts } from './api.js' */
/** @import { Child } from './dom.js' */
import { addressWith } from './address.js';
import { el, text } from './dom.js';
import { counted, number } from './words.js';

/** A link to another view. @param {string} classes each after a dot @param {Changes} changes
 * @param {(Child | Child[])[]} children */
export function link(classes, changes, ...children) {
  return el(`a${classes}`, { href: `#${addressWith(changes)}` }, ...children);
}

/** @param {Counts} counts whose `info` leaves out the symptoms
 * @param {(tone: string) => Changes | undefined} target where each leads */
export function countChips({ errors, warnings, symptoms = 0, info }, target) {
  return Object.entries({ error: errors, warning: warnings, symptom: symptoms, info })
    .filter(([, count]) => count > 0)
    .map(([tone, count]) => {
      const label = tone === 'info' ? `${number(count)} info` : counted(count, tone);
      const changes = target(tone);
      return changes ? link(`.chip.${tone}`, changes, label) : text(`span.chip.${tone}`, label);
    });
}

/** The catalog sets code between backticks. @param {string} sentence */
export function prose(sentence) {
  return sentence.split('`').map((part, i) => (i % 2 ? text('code', part) : part));
}

/** @param {string | undefined} url */
export function specLink(url) {
  const attributes = { href: url, target: '_blank', rel: 'noreferrer' };
  return !!url?.startsWith('https://') && el('a.spec', attributes, 'Specification ↗');
}

/** @param {string} sentence */
export function remark(sentence) {
  return text('p.remark', prose(sentence));
}

/** @param {string} title @param {Child[]} paragraphs */
export function emptyState(title, ...paragraphs) {
  return text(
    'div.empty',
    text('h2', title),
    paragraphs.map((part) => (typeof part === 'string' ? text('p', prose(part)) : part)),
  );
}

/** @param {string} title @param {(Child | Child[])[]} children */
export function section(title, ...children) {
  return el('section.part', { 'data-key': title }, text('h3', title), ...children);
}
