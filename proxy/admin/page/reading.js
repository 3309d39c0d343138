// Fetches what the pane shows: the chosen exchange with parts of its capture, or a thread.
/** @import { Conversation, Exchange, Finding, Summary } from './api.js' */
/** @import { RecordedEvent, RecordedEvents, RecordedRequest, Surfaces } from './api.js' */
/** @import { Answer, Query } from './ask.js' */
/** @import { Drawings } from './drawings.js' */
/** @import { Landmarks } from './landmarks.js' */
import { chosen, chosenInteger } from './address.js';
import { ask } from './ask.js';
import { drawingsOf, drawnFindings, mayHaveSurfaces } from './drawings.js';
import { findLandmarks, typeAt } from './landmarks.js';
import { currentFound } from './listing.js';
import { state } from './state.js';

/** @typedef {{ index: number, before: Conversation, after: Conversation }} Comparison */
/**
 * @typedef {object} Reading
 * @property {number} id
 * @property {string} tab
 * @property {string} place the choices that it answers
 * @property {Landmarks} landmarks
 * @property {number} [index] of the chosen event
 * @property {RecordedEvent} [event]
 * @property {Answer<Conversation>} [conversation] after the chosen event, or at the end
 * @property {Drawings} [drawings] of that conversation
 * @property {Conversation} [start] as the request has it
 * @property {Comparison} [comparison] on both sides of a snapshot
 * @property {Answer<RecordedEvents>} [page]
 * @property {Answer<RecordedRequest>} [http]
 */
/**
 * @typedef {object} Turn
 * @property {Exchange} exchange
 * @property {Answer<Conversation>} conversation
 * @property {Landmarks} landmarks
 * @property {Drawings} [drawings]
 * @property {Conversation} [start] if the run has events of state
 * @property {RecordedRequest} [http] if it may answer an interrupt
 */

export const TABS = ['conversation', 'events', 'timeline', 'request'];
export const PAGE_EVENTS = 100;
export const PAGE_TURNS = 25;
const MAX_REMEMBERED = 32;
const PATIENCE_MS = 60_000;

/** The one used last is last. @type {Map<string, Answer<unknown>>} */
const remembered = new Map();

/**
 * A capture never changes, and each answer costs the proxy a replay.
 * @template T
 * @param {string} route @param {Query} query
 */
async function recall(route, query) {
  const key = JSON.stringify([route, query]);
  const answer = remembered.get(key) ?? (await ask(route, query, PATIENCE_MS));
  remembered.delete(key);
  if (answer.status < 500) remembered.set(key, answer);
  if (remembered.size > MAX_REMEMBERED) remembered.delete([...remembered.keys()][0]);
  return /** @type {Answer<T>} */ (answer);
}

/** @param {number} id @param {number} [event] @returns {Promise<Answer<Conversation>>} */
function conversationAt(id, event) {
  return recall('conversation', { id, event });
}

/** Without them, the chat shows A2UI as JSON.
 * @param {Answer<Conversation>} conversation @param {number} id @param {number} [event] */
async function drawingsIn({ body: conversation }, id, event) {
  if (!conversation || !mayHaveSurfaces(conversation)) return undefined;
  /** @type {Answer<Surfaces>} */
  const { body: surfaces } = await recall('surfaces', { id, event });
  return surfaces && drawingsOf(conversation, surfaces);
}

/** @param {number} id @param {number} from @param {number} count
 * @returns {Promise<Answer<RecordedEvents>>} */
function eventsFrom(id, from, count) {
  return recall('events', { id, from, count });
}

/** @param {number} id @returns {Promise<Answer<RecordedRequest>>} */
function requestOf(id) {
  return recall('request', { id });
}

/** @param {Exchange} exchange */
function landmarksIn(exchange) {
  return findLandmarks(exchange, async (from, count) => {
    return (await eventsFrom(exchange.id, from, count)).body?.events ?? [];
  });
}

/** @param {Exchange} exchange */
export function chosenTab(exchange) {
  if (!exchange.recorded) return 'timeline';
  return TABS.includes(chosen('tab')) ? chosen('tab') : TABS[0];
}

/** -1 is the request. @param {Exchange} exchange */
export function chosenEvent(exchange) {
  const index = chosenInteger('event');
  return index === undefined ? index : Math.max(Math.min(index, exchange.events - 1), -1);
}

export function chosenPlace() {
  return ['tab', 'event', 'from'].map(chosen).join();
}

/** The event of the snapshot that a finding is about. @param {Exchange} exchange
 * @param {Finding} finding */
export function snapshotOf(exchange, { eventIndex, eventType, relatedEventIndex = -1 }) {
  if (eventType?.endsWith('_SNAPSHOT')) return eventIndex;
  return typeAt(exchange, relatedEventIndex).endsWith('_SNAPSHOT') ? relatedEventIndex : undefined;
}

/** @param {number} id @param {number} index */
async function compare(id, index) {
  const { body: before } = await conversationAt(id, index - 1);
  const { body: after } = await conversationAt(id, index);
  return before && after && { index, before, after };
}

/** @param {Exchange} exchange @param {Reading} reading */
async function readConversation(exchange, reading) {
  const { id, index } = reading;
  reading.conversation = await conversationAt(id, index);
  reading.drawings = await drawingsIn(reading.conversation, id, index);
  reading.start = (await conversationAt(id, -1)).body;
  if (index === undefined) {
    const drawn = drawnFindings(exchange, reading.drawings);
    const snapshot = exchange.findings
      .filter((each) => (each.symptom || each.severity !== 'info') && !drawn.has(each))
      .map((each) => snapshotOf(exchange, each))
      .find((at) => at !== undefined);
    reading.comparison = snapshot === undefined ? snapshot : await compare(id, snapshot);
  } else if (index >= 0) {
    reading.event = (await eventsFrom(id, index, 1)).body?.events[0];
    if (/_SNAPSHOT$|^STATE_/.test(reading.event?.type ?? '')) {
      reading.comparison = await compare(id, index);
    }
  }
}

/** Large events shorten a page, which must still reach the chosen one.
 * @param {Reading} reading @param {number | undefined} from */
async function readPage({ id, index = 0 }, from) {
  if (from !== undefined) return eventsFrom(id, Math.max(from, 0), PAGE_EVENTS);
  const wanted = Math.max(index, 0);
  const page = await eventsFrom(id, wanted - (wanted % PAGE_EVENTS), PAGE_EVENTS);
  const isShort = (page.body?.events.at(-1)?.index ?? wanted) < wanted;
  return isShort ? eventsFrom(id, wanted, PAGE_EVENTS) : page;
}

/** @param {Exchange} exchange */
async function read(exchange) {
  const { id } = exchange;
  const [tab, index, from] = [chosenTab(exchange), chosenEvent(exchange), chosenInteger('from')];
  const place = chosenPlace();
  const landmarks =
    state.reading?.id === id ? state.reading.landmarks : await landmarksIn(exchange);
  /** @type {Reading} */
  const reading = { id, tab, place, index, landmarks };
  reading.http = await requestOf(id);
  if (tab === 'events') reading.page = await readPage(reading, from);
  if (tab === 'conversation' || (tab === 'events' && index !== undefined)) {
    await readConversation(exchange, reading);
  }
  return reading;
}

/** Those around the chosen turn, or else the newest. The oldest is first.
 * @param {Summary[]} rows */
export function shownTurns(rows) {
  const place = rows.findIndex(({ id }) => id === chosenInteger('turn'));
  const newest = Math.max(place - Math.floor(PAGE_TURNS / 2), 0);
  return rows.slice(newest, newest + Math.max(chosenInteger('turns') ?? 0, PAGE_TURNS)).reverse();
}

export function hasAllTurns() {
  const found = currentFound();
  return !!found && shownTurns(found.rows).every((row) => !row.recorded || state.turns.has(row.id));
}

/** @param {Exchange} exchange @param {Summary[]} rows of its thread @returns {Promise<Turn>} */
async function readTurn(exchange, rows) {
  const { id, bands } = exchange;
  const hasState = bands.some(({ type }) => !type || type.startsWith('STATE_'));
  const mayAnswer = rows.some((row) => row.id < id && row.outcome === 'interrupt');
  const conversation = await conversationAt(id);
  return {
    exchange,
    conversation,
    drawings: await drawingsIn(conversation, id),
    landmarks: await landmarksIn(exchange),
    start: hasState ? (await conversationAt(id, -1)).body : undefined,
    http: mayAnswer ? (await requestOf(id)).body : undefined,
  };
}

/** @param {() => void} onProgress */
async function loadThread(onProgress) {
  const found = currentFound();
  const ids = shownTurns(found?.rows ?? []).flatMap((row) => (row.recorded ? [row.id] : []));
  if (found) state.turns = new Map([...state.turns].filter(([id]) => ids.includes(id)));
  for (const id of ids.filter((each) => !state.turns.has(each))) {
    if (chosen('exchange') || found?.key !== currentFound()?.key) return;
    /** @type {Answer<Exchange>} */
    const { body: exchange } = await ask('exchange', { id });
    if (!exchange) continue;
    state.turns.set(id, await readTurn(exchange, found?.rows ?? []));
    onProgress();
  }
}

/** @param {() => void} onProgress called when there is something to show, and more to come */
export async function loadPane(onProgress) {
  const id = chosen('exchange');
  if (!id) return chosen('threadId') ? loadThread(onProgress) : undefined;
  /** @type {Answer<Exchange>} */
  const { body: exchange, error = '', status } = await ask('exchange', { id });
  state.gone = exchange ? undefined : { id, why: error, isFault: status >= 500 };
  if (!exchange || id !== chosen('exchange')) return;
  state.exchange = exchange;
  const { reading } = state;
  if (!exchange.recorded) return;
  const parts = [reading?.conversation, reading?.page, reading?.http];
  const isKnown = reading?.id === exchange.id && reading.place === chosenPlace();
  if (isKnown && parts.every((part) => !part || part.status < 500)) return;
  onProgress();
  state.reading = await read(exchange);
}
