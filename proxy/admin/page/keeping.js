// Says what was kept of an exchange, and why the rest was not.
/** @import { CaptureResult, Exchange, Listing } from './api.js' */
import { spaced } from './words.js';

/** @type {Partial<Record<CaptureResult, string>>} */
const FAILURES = {
  too_large: 'the request alone outgrew `--capture-max-bytes`',
  no_memory: '`--capture-memory-bytes` ran out',
  backlog: 'a queue was full',
  write_failed: 'it could not be written to disk',
};
/** @type {Map<string, string>} */
const REASONS = new Map([
  ['no_response', 'no response came'],
  ['http_status', 'the status is not 2xx'],
  ['not_ag_ui', 'it is not AG-UI'],
  ['no_event_stream', 'the response is no event stream'],
  ['route_off', 'its route has validation switched off'],
]);
const CUT = 'It has the request and only the start of the response.';

export const HOW_TO_RECORD =
  'To see the chat as the user did, start the proxy with `--record problems` or `--record all`.';

/** @param {Exchange} exchange */
export function whyNotValidated({ validated, open, reason }) {
  if (validated || open || !reason) return undefined;
  return `Not validated: ${REASONS.get(reason) ?? spaced(reason)}.`;
}

/** Of the file of --capture. @param {Exchange} exchange */
export function captureRemark({ capture, captureResult }) {
  if (!captureResult) return undefined;
  if (FAILURES[captureResult]) return `No capture file was saved: ${FAILURES[captureResult]}.`;
  if (!capture) return 'Its capture file has been deleted.';
  return captureResult === 'cut' ? `Its capture file is cut. ${CUT}` : undefined;
}

/** @param {Exchange} exchange */
export function cutRemark({ recorded, recordResult }) {
  return recorded && recordResult === 'cut'
    ? `Its capture in the history is cut. ${CUT}`
    : undefined;
}

/** @param {Exchange} exchange @param {Listing['record']} record */
export function whyNotRecorded(exchange, record) {
  const { recordResult } = exchange;
  if (recordResult) {
    return `Not recorded: ${FAILURES[recordResult] ?? 'the history has dropped its bodies'}.`;
  }
  if (record === 'off') return `Not recorded. ${HOW_TO_RECORD}`;
  if (exchange.open) {
    const condition = record === 'all' || exchange.problem ? '' : ', if it has a problem';
    return `Its conversation can be read when it has ended${condition}.`;
  }
  if (exchange.unfinished) return 'Not recorded: bodies are kept only when an exchange ends.';
  if (!exchange.validated && !exchange.problem)
    return 'Not recorded: it was not validated as a run.';
  if (record === 'problems' && !exchange.problem) {
    return 'Not recorded: it had no problem. `--record all` keeps such runs too.';
  }
  return 'Not recorded: `--record` did not cover it at the time.';
}
