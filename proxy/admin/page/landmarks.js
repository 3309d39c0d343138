// What the events say and the conversation does not: how long calls took, and why a run stopped.
/** @import { Band, Exchange, RecordedEvent } from './api.js' */
import { asText, itemsOf, membersOf, parsed } from './json.js';

/**
 * @typedef {object} CallTimes
 * @property {number} index of the event that began the call
 * @property {number} calledMs when its arguments were complete
 * @property {number} [answeredMs]
 */
/**
 * @typedef {object} Landmarks
 * @property {Map<string, CallTimes>} calls by id
 * @property {{ index: number, message: string, code: string }} [runError] the last
 * @property {{ index: number, questions: string[] }} [interrupt] the last
 * @property {boolean} isPartial there were too many to read them all
 */

const TYPES = /^(TOOL_CALL_(START|END|CHUNK|RESULT)|RUN_ERROR|RUN_FINISHED)$/;
const MAX_READS = 20;
const READ_EVENTS = 200;

/** @param {Band | undefined} band @param {number} index */
export function holds(band, index) {
  return !!band && index >= band.index && index < band.index + band.count;
}

/** @param {Exchange} exchange @param {number} index */
export function typeAt({ bands }, index) {
  return bands.find((band) => holds(band, index))?.type ?? '';
}

/** @param {{ index: number, atMs: number, text?: string }[]} events in order
 * @returns {Landmarks} */
export function landmarksOf(events, isPartial = false) {
  /** @type {Landmarks} */
  const landmarks = { calls: new Map(), isPartial };
  let id = '';
  for (const { index, atMs, text } of events) {
    const { type, toolCallId, message, code, outcome } = membersOf(parsed(text));
    if (typeof type !== 'string' || !TYPES.test(type)) continue;
    if (type === 'RUN_ERROR') {
      landmarks.runError = { index, message: asText(message), code: asText(code) };
      continue;
    }
    if (type === 'RUN_FINISHED') {
      const interrupts = itemsOf(membersOf(outcome).interrupts).map(membersOf);
      const questions = interrupts.map((each) => asText(each.message ?? each.reason));
      if (questions.length) landmarks.interrupt = { index, questions };
      continue;
    }
    // Only a call's first chunk need name it.
    id = typeof toolCallId === 'string' ? toolCallId : id;
    const call = landmarks.calls.get(id);
    if (type !== 'TOOL_CALL_RESULT') {
      const goesOn = call && call.answeredMs === undefined;
      landmarks.calls.set(id, { index: goesOn ? call.index : index, calledMs: atMs });
    } else if (call) {
      call.answeredMs ??= atMs;
    }
  }
  return landmarks;
}

/**
 * The bands tell where to look, so a long answer is not read for this.
 * @param {Exchange} exchange
 * @param {(from: number, count: number) => Promise<RecordedEvent[]>} read
 */
export async function findLandmarks(exchange, read) {
  const bands = exchange.bands.filter(({ type }) => {
    return type === 'RUN_FINISHED' ? exchange.outcome === 'interrupt' : !type || TYPES.test(type);
  });
  /** @type {RecordedEvent[]} */
  const events = [];
  for (let from = 0, reads = 0; reads < MAX_READS; reads++) {
    const ahead = bands.filter(({ index, count }) => index + count > from);
    if (!ahead.length) return landmarksOf(events);
    from = Math.max(from, ahead[0].index);
    const last = ahead.findLast(({ index }) => index < from + READ_EVENTS) ?? ahead[0];
    const some = await read(from, Math.min(last.index + last.count - from, READ_EVENTS));
    if (!some.length) return landmarksOf(events);
    events.push(...some.filter(({ type }) => TYPES.test(type)));
    from += some.length;
  }
  return landmarksOf([...events, ...(await read(exchange.events - 1, 1))], true);
}
