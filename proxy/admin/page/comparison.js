// Before and after: the chat on both sides of an event, and what changed in the state.
/** @import { Exchange } from './api.js' */
/** @import { Message, Setting } from './chat.js' */
/** @import { Comparison } from './reading.js' */
import { messageMarks, stateChanges } from './changes.js';
import { latest, messageView } from './chat.js';
import { el, text } from './dom.js';
import { eventLink } from './finding.js';
import { isWhole, longText, wholeLink } from './long-text.js';
import { counted } from './words.js';

const MAX_CHANGES = 100;
const NO_CHANGE =
  'It changed neither the messages nor the state that the client holds. What a frontend shows ' +
  'beyond those, such as a predicted value, is not drawn here.';

/** @param {string} selector @param {string} key @param {string | undefined} json */
function valueCell(selector, key, json) {
  return text('td', json ? longText(selector, key, json) : text('span.faint', 'absent'));
}

/** @param {unknown} before @param {unknown} after @param {string} key */
export function changeTable(before, after, key) {
  const rows = [];
  let hasMore = false;
  for (const change of stateChanges(before, after)) {
    hasMore = rows.length === MAX_CHANGES && !isWhole(key);
    if (hasMore) break;
    /** @type {string} */
    const place = `${key}${rows.length}`;
    rows.push(
      text(
        'tr',
        el('th.mono', { scope: 'row' }, change.pointer || '(all of it)'),
        valueCell('del', `${place}b`, change.before),
        valueCell('ins', `${place}a`, change.after),
      ),
    );
  }
  if (!rows.length) return undefined;
  const head = ['State', 'Before', 'After'].map((name) => el('th', { scope: 'col' }, name));
  return text(
    'div.changes',
    text('table', text('thead', text('tr', head)), text('tbody', rows)),
    hasMore && wholeLink(key, 'Show all changes'),
  );
}

/** Far from any change, messages are only counted.
 * @param {string} title @param {Message[]} messages @param {string[]} marks
 * @param {Setting} setting */
function side(title, messages, marks, setting) {
  const places = [...messages.keys()].filter((i) => {
    return marks[i - 1] || marks[i] || marks[i + 1] || i === messages.length - 1;
  });
  const [more, ...lines] = latest(places, setting.key, 'message', (place, i) => {
    const passed = place - (places[i - 1] ?? -1) - 1;
    const badge = !!marks[place] && text(`span.chip.${marks[place]}`, marks[place]);
    return [
      passed > 0 && text('li.divider', counted(passed, 'unchanged message')),
      messageView(messages[place], place, setting, badge),
    ];
  });
  const chat = text('ol.chat', more && text('li', more), lines);
  return text(
    'div.side',
    text('h4', title),
    messages.length ? chat : text('p.faint', 'No messages'),
  );
}

/** @param {Exchange} exchange @param {Comparison} comparison */
export function comparisonView(exchange, { index, before, after }) {
  const lost = messageMarks(before.messages, after.messages, 'removed');
  const gained = messageMarks(after.messages, before.messages, 'added');
  const chats =
    [...lost, ...gained].some(Boolean) &&
    text(
      'div.sides',
      side('Before', before.messages, lost, { exchange, key: 'b' }),
      side('After', after.messages, gained, { exchange, key: 'a' }),
    );
  const changes = changeTable(before.state, after.state, 'd');
  return el(
    'section.part.comparison',
    { 'data-key': 'comparison' },
    text('h3', 'Before and after ', eventLink(exchange, index)),
    chats,
    changes,
    !chats && !changes && text('p.faint', NO_CHANGE),
  );
}
