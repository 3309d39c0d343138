// An A2UI surface as an outline of its components, with bound values and findings in place.
/** @import { Exchange, Finding, Row, RowValue, Surface } from './api.js' */
/** @import { Child } from './dom.js' */
/** @import { Drawing } from './drawings.js' */
import { el, text } from './dom.js';
import { listedAs } from './drawings.js';
import { findingCard } from './finding.js';
import { written } from './json.js';
import { isWhole, longText, wholeLink } from './long-text.js';
import { counted, number } from './words.js';

/**
 * @typedef {object} Canvas
 * @property {Exchange} exchange
 * @property {Set<Finding>} [placed] gains those of its findings that stand in an outline. Without
 * it, none are drawn.
 */

const MAX_ROWS = 100;
/** Deeper levels are hardly indented, to leave room for their words. */
const MAX_INDENTS = 10;

/** @param {Surface | Row} holder @param {Canvas} canvas */
function findingsOf({ findings }, { exchange, placed }) {
  return findings.map((each) => {
    const finding = listedAs(exchange, each);
    if (!finding || !placed || placed.has(finding)) return undefined;
    placed.add(finding);
    return findingCard(exchange, finding);
  });
}

/** @param {RowValue} value */
function valueView({ name, text: words, value, path, blank }) {
  const absence = blank ? text('span.chip.warning.blank', 'nothing') : text('i.faint', 'unknown');
  return text(
    'span.value',
    text('span.name', name, ': '),
    words !== undefined ? text('q', words) : value ? text('span.mono', value) : absence,
    path !== undefined && [
      ' ',
      text(
        'span.path',
        el('span', { role: 'img', 'aria-label': 'bound to' }, '←'),
        '\u00a0',
        text('span.mono', path || '""'),
      ),
    ],
  );
}

/** @param {Row} row @param {Canvas} canvas */
function rowView(row, canvas) {
  const parts = [
    row.type && text('strong', row.type),
    row.id && text('span.mono.id', row.id),
    ...row.values.map(valueView),
    !!row.moreValues && text('span.faint', `and ${number(row.moreValues)} more`),
    row.note && text(row.note === 'missing' ? 'span.chip.error' : 'i.faint', row.note),
  ];
  const line = parts.flatMap((part) => (part ? [part, ' '] : []));
  return text('li', text('p.component', line), findingsOf(row, canvas));
}

/** Lists inside lists, from rows that each have their depth.
 * @param {Row[]} rows @param {Canvas} canvas */
function nested(rows, canvas) {
  const lists = [text('ul.components')];
  for (const row of rows) {
    const parent = lists.at(-1)?.lastElementChild;
    if (parent && row.depth >= lists.length) {
      lists.push(parent.appendChild(text(row.depth > MAX_INDENTS ? 'ul.deep' : 'ul')));
    }
    lists.length = Math.min(lists.length, row.depth + 1);
    lists.at(-1)?.append(rowView(row, canvas));
  }
  return lists[0];
}

/** @param {Surface} surface @param {string} key @param {Canvas} canvas */
function surfaceView(surface, key, canvas) {
  const { surfaceId, note, unchanged, rows } = surface;
  const untilFindings = rows.findLastIndex((row) => row.findings.length > 0) + 1;
  const count = isWhole(key) ? rows.length : Math.max(MAX_ROWS, untilFindings);
  return el(
    'div.surface',
    { role: 'group', 'aria-label': 'A2UI surface', 'data-key': key },
    text(
      'p.surface-head',
      text('span.role', 'Surface'),
      ' ',
      text('span.mono', surfaceId),
      note && [' ', text('span.chip', note)],
      unchanged && [' ', text('span.faint', 'as drawn for another message')],
    ),
    findingsOf(surface, canvas),
    rows.length > 0 && nested(rows.slice(0, count), canvas),
    rows.length > count && wholeLink(key, `Show all ${counted(rows.length, 'row')}`),
  );
}

/** @param {Drawing} drawing @param {string} key @param {Canvas} canvas
 * @param {Child[]} [raw] what was sent, as it is shown without an outline */
export function drawingView({ surfaces, leftOut }, key, canvas, raw) {
  const parts = leftOut?.cut ? [] : (leftOut?.parts ?? []);
  const json = parts.map((part) => written(part, 2)).join('\n');
  return text(
    'div.drawing',
    surfaces.map((surface, i) => surfaceView(surface, `${key}s${i}`, canvas)),
    !!json && text('div.left-out', text('p.faint', 'Not drawn'), longText('pre', `${key}x`, json)),
    raw && el('details', { open: !!leftOut?.cut }, text('summary', 'JSON as sent'), raw),
  );
}
