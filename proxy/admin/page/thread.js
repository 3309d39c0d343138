// A thread's exchanges as one conversation: each turn with the messages that it added or changed.
/** @import { Changes } from './address.js' */
/** @import { Finding, Summary } from './api.js' */
/** @import { Message } from './chat.js' */
/** @import { Found } from './listing.js' */
/** @import { Turn } from './reading.js' */
import { chosen, chosenInteger, FILTERS, only } from './address.js';
import { differ } from './changes.js';
import { chatView } from './chat.js';
import { changeTable } from './comparison.js';
import { el, text } from './dom.js';
import { findingCard } from './finding.js';
import { answersView } from './interrupts.js';
import { itemsOf, membersOf } from './json.js';
import { HOW_TO_RECORD } from './keeping.js';
import { link, remark } from './parts.js';
import { PAGE_TURNS, shownTurns } from './reading.js';
import { state } from './state.js';
import { storyView } from './story.js';
import { briefFacts, mark, ruleChips, tone, verdict } from './verdict.js';
import { counted, dayAndClock } from './words.js';

const MAX_FINDINGS = 3;

/**
 * @typedef {object} Telling how far the thread has been told
 * @property {Map<unknown, Message>} told by id
 * @property {Message[]} chat as the turn before left it
 */

/** A frontend's tool answers in the next request, and its result belongs with the call.
 * @param {Message[]} news @param {Turn | undefined} next @param {Telling['told']} told */
function laterResults(news, next, told) {
  const calls = new Set(
    news.flatMap((each) => itemsOf(each.toolCalls)).map((call) => membersOf(call).id),
  );
  const coming = next?.conversation.body?.messages.filter(({ id }) => !told.has(id)) ?? [];
  const end = coming.findIndex(({ role }) => role !== 'tool');
  return coming.slice(0, end < 0 ? undefined : end).filter((each) => calls.has(each.toolCallId));
}

/** After an edit or a retry. @param {Message[]} before @param {Message[]} messages */
function droppedLine(before, messages) {
  const ids = new Set(messages.map(({ id }) => id));
  const count = before.filter(({ id }) => !ids.has(id)).length;
  const words = `This turn’s chat lacks ${counted(count, 'message')} of the turn before`;
  return count > 0 && text('p.faint.dropped', words);
}

/** @param {Turn} turn @param {Turn | undefined} next @param {Telling} telling gains this turn */
function turnBody({ exchange, conversation, drawings, landmarks, start, http }, next, telling) {
  const { told, chat } = telling;
  const { messages = chat, state: endState } = conversation.body ?? {};
  const news = messages.filter((each) => !told.has(each.id) || differ(told.get(each.id), each));
  news.forEach((each) => told.set(each.id, each));
  const results = laterResults(news, next, told);
  results.forEach((each) => told.set(each.id, each));
  telling.chat = messages;
  /** @type {Set<Finding>} */
  const placed = new Set();
  const setting = { key: `t${exchange.id}m`, exchange, landmarks, drawings, placed };
  const newChat = news.length > 0 && chatView([...news, ...results], setting);
  const findings = exchange.findings
    .filter((each) => tone(each) !== 'info' && !placed.has(each))
    .slice(0, MAX_FINDINGS);
  return [
    droppedLine(chat, messages),
    answersView(exchange, http),
    newChat || text('p.faint', conversation.error ?? 'No new messages'),
    start && conversation.body && changeTable(start.state, endState, `t${exchange.id}s`),
    storyView(exchange, landmarks),
    ...findings.map((finding) => findingCard(exchange, finding)),
  ];
}

/** @param {Summary} row @param {Summary | undefined} next @param {Telling} telling */
function turnView(row, next, telling) {
  const turn = state.turns.get(row.id);
  const absence = row.recorded ? 'Reading the capture…' : row.open ? 'Still open' : 'Not recorded';
  return el(
    'li.turn',
    { 'data-key': row.id, 'data-aim': row.id === chosenInteger('turn'), tabindex: -1 },
    text(
      `div.turn-head.${verdict(row)}`,
      mark(row),
      link('', { exchange: row.id }, dayAndClock(row.startedUnixMs)),
      text('span.mono.faint', row.runId ?? row.path),
      text('span.chips', ruleChips(row)),
      briefFacts(row),
    ),
    turn
      ? turnBody(turn, next && state.turns.get(next.id), telling)
      : (row.recorded || state.history?.record !== 'off') && text('p.faint', absence),
  );
}

/** @param {Found} found */
export function threadView({ rows, next }) {
  const threadId = chosen('threadId');
  const turns = shownTurns(rows);
  const isFiltered = [...FILTERS, 'before'].some((name) => name !== 'threadId' && chosen(name));
  const isUnrecorded = state.history?.record === 'off' && turns.some((row) => !row.recorded);
  /** @type {Changes | false} */
  const earlier =
    turns[0] !== rows.at(-1)
      ? { turns: turns.length + PAGE_TURNS }
      : next !== undefined && { before: next };
  const turn = chosenInteger('turn') ?? Infinity;
  /** @type {Telling} */
  const telling = { told: new Map(), chat: [] };
  return el(
    'div.exchange.thread-view',
    { 'data-key': `thread ${threadId}` },
    text(
      'header',
      text('h2', text('span.method', 'Thread'), ` ${threadId}`),
      text('span.chip', counted(rows.length, 'exchange') + (next === undefined ? '' : ' and more')),
    ),
    isFiltered &&
      text(
        'p.remark',
        'This is a part of it. ',
        link('', only({ threadId }), 'Show the whole thread'),
      ),
    isUnrecorded && remark(HOW_TO_RECORD),
    turn < (next ?? 0) &&
      link('.more', { before: turn + 1 }, `Go back to the turn of ${dayAndClock(turn / 1000)}`),
    earlier && link('.more', earlier, 'Show earlier turns'),
    el(
      'ol.turns',
      { 'data-key': 'turns' },
      turns.map((row, i) => turnView(row, turns[i + 1], telling)),
    ),
    turns.at(-1) !== rows[0] && link('.more', { turn: turns.at(-1)?.id ?? '' }, 'Show later turns'),
  );
}
