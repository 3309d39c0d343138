'use strict';
/** @import * as api from '../types' */

const { Ending, Source } = require('./enums.cjs');
const { platform } = require('./platform.cjs');
const { send } = require('./send.cjs');
const { Session } = require('./session.cjs');
const { toBytes, toPayload, toText } = require('./values.cjs');
const { Interruption, Watch } = require('./watch.cjs');

class TransportError extends Error {
  name = 'TransportError';

  /**
   * @param {string} message
   * @param {number} [status]
   */
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/** Pages that are not served over HTTPS have no crypto.randomUUID(). */
function randomUuid() {
  const bytes = platform.randomBytes(16);
  bytes[6] = (bytes[6] & 0x0f) | 0x40;
  bytes[8] = (bytes[8] & 0x3f) | 0x80;
  const digits = Array.from(bytes, (byte) => byte.toString(16).padStart(2, '0')).join('');
  return digits.replace(/(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
}

/** @type {typeof api.defaultRunAgentInput} */
function defaultRunAgentInput() {
  return {
    threadId: randomUuid(),
    runId: randomUuid(),
    state: {},
    messages: [{ id: randomUuid(), role: 'user', content: 'Say hello in one sentence.' }],
    tools: [],
    context: [],
    forwardedProps: {},
  };
}

/** A watch with a validator of its own, which tells the caller of each finding. */
class Judgement {
  #options;
  #session;

  /** @param {api.TransportOptions} options */
  constructor(options) {
    const source = options.recorded ? Source.RECORDING : Source.ENDPOINT;
    this.#options = options;
    this.#session = new Session(options.validator ?? {}, source, options);
    this.watch = new Watch((...call) => this.#announce(this.#session.call(...call)), options);
  }

  /** @param {api.Diagnostic[]} found */
  #announce(found) {
    for (const diagnostic of found) this.#options.onDiagnostic?.(diagnostic);
  }

  /** @param {unknown} input */
  takeRequest(input) {
    this.watch.tell('request_body', toBytes(toPayload(input)));
    this.watch.tell('request_end', this.watch.nowUs());
  }

  /**
   * fetch() has removed any Content-Encoding.
   * @param {number} status
   * @param {string | null} contentType
   * @param {boolean} hasLength
   */
  takeHead(status, contentType, hasLength) {
    this.watch.tell('response_head', status, contentType, null, hasLength, this.watch.nowUs());
  }

  /**
   * @param {api.ByteStream | null} body
   * @returns {Promise<Omit<api.TransportResult, 'status' | 'contentType'>>}
   */
  async takeBody(body) {
    const transportError = await this.watch.feed(body);
    const aborted = this.#options.signal?.aborted;
    const gaveUp = transportError && (aborted || this.watch.hasTimedOut);
    const failure = aborted ? Ending.ABANDONED : Ending.BROKEN;
    const ending = transportError ? failure : Ending.COMPLETE;
    this.#announce(this.#session.finish(ending, this.watch.nowUs()));
    const report = this.#session.report();
    if (gaveUp) (report.unchecked ??= []).push(`the rest of the body: ${transportError}`);
    return { report, eventCount: report.eventCount, ...(transportError && { transportError }) };
  }
}

/** @param {api.TransportOptions} options */
function requestOf({ method = 'POST', headers = {}, input = defaultRunAgentInput() }) {
  const all = new Headers({ accept: 'text/event-stream, application/x-ndjson' });
  if (method !== 'GET') all.set('content-type', 'application/json');
  new Headers(headers).forEach((value, name) => all.set(name, value));
  const body = method === 'GET' ? undefined : toText(toPayload(input));
  return { method, headers: Object.fromEntries(all), body };
}

/**
 * @param {Judgement} judgement
 * @param {URL} url
 * @param {api.TransportOptions} options
 */
async function startRun(judgement, url, options) {
  const { fetchImpl = /** @type {api.FetchLike} */ (fetch) } = options;
  const { method, headers, body } = requestOf(options);
  const { watch } = judgement;
  const contentType = headers['content-type'] ?? null;
  watch.tell('request_head', method, url.pathname, contentType, null, headers.accept);
  judgement.takeRequest(body ?? '');
  try {
    const redirect = /** @type {const} */ ('manual');
    return await send(watch, fetchImpl, url, { method, headers, body, redirect });
  } catch (error) {
    if (!(error instanceof Interruption)) throw error;
    throw new TransportError(`the request failed: ${error.message}`);
  }
}

/** @type {typeof api.validateEndpoint} */
async function validateEndpoint(address, options = {}) {
  // In a page, the address may be relative.
  const url = new URL(address, globalThis.document?.baseURI);
  // fetch() would refuse them too, but quote them in its message.
  if (url.username || url.password) {
    throw new TypeError('give credentials in an Authorization header, not in the URL');
  }
  const judgement = new Judgement(options);
  try {
    const { status, headers, body } = await startRun(judgement, url, options);
    // To let the browser follow it would send the run twice, and the headers to any origin.
    if (status === 0) {
      throw new TransportError('the endpoint redirects, and a browser hides where; give that URL');
    }
    if (status < 200 || status > 299) {
      throw new TransportError(`the endpoint answered HTTP ${status}`, status);
    }
    const contentType = headers.get('content-type') ?? null;
    judgement.takeHead(status, contentType, Boolean(headers.get('content-length')));
    return { ...(await judgement.takeBody(body)), status, contentType };
  } finally {
    judgement.watch.hangUp();
  }
}

/** @type {typeof api.validateBody} */
async function validateBody(body, contentType = null, options = {}) {
  // Without a Content-Type there is no head, and only a recording may lack one.
  const recorded = options.recorded || contentType === null;
  const judgement = new Judgement({ ...options, recorded });
  if (options.input !== undefined) judgement.takeRequest(options.input);
  if (contentType !== null) judgement.takeHead(200, contentType, false);
  const result = await judgement.takeBody(body);
  if (recorded && result.transportError) {
    throw new TransportError(`cannot read the recording: ${result.transportError}`);
  }
  return { ...result, status: null, contentType };
}

module.exports = { TransportError, defaultRunAgentInput, validateBody, validateEndpoint };
