'use strict';
/** @import { ByteStream, TransportOptions } from '../types' */
/** @import { Payload } from './values.cjs' */

const { demand, isBytes, toBytes, toInt64 } = require('./values.cjs');

const LONGEST_TICK_MS = 100;

/**
 * @callback Tell Calls agui_validator_NAME().
 * @param {string} name
 * @param {...(Payload | number | bigint | boolean | null)} values
 * @returns {void}
 */

/** The exchange failed, timed out or was aborted; a callback's exception is never taken for it. */
class Interruption extends Error {
  /** @param {unknown} cause */
  constructor(cause) {
    // fetch() says only "fetch failed" or "terminated", and keeps the reason in `cause`.
    const error = /** @type {any} */ (cause);
    super(`${error?.cause?.message || error?.cause?.code || error?.message || error}`, { cause });
  }
}

/**
 * @param {ByteStream} body
 * @returns {AsyncIterator<Uint8Array | string>}
 */
function piecesOf(body) {
  if (Symbol.asyncIterator in body) return body[Symbol.asyncIterator]();
  // Not every browser can iterate over its streams.
  const reader = body.getReader();
  return {
    next: () => /** @type {Promise<IteratorResult<Uint8Array>>} */ (reader.read()),
    return: () => reader.cancel().then(() => ({ done: true, value: undefined })),
  };
}

/** A validator on the clock: time passes for it while the caller waits for the peer. */
class Watch {
  #options;
  #tickMs;
  #awakeMs = performance.now();
  #deadlineMs;
  /** @type {AbortController | undefined} */
  #call;

  /**
   * @param {Tell} tell
   * @param {TransportOptions} options
   */
  constructor(tell, options) {
    const { timeoutMs = Infinity } = options;
    const { keepaliveWindowMs = Infinity, stallWindowMs = Infinity } = options;
    demand(timeoutMs > 0, 'timeoutMs must be above 0');
    this.tell = tell;
    this.#options = options;
    this.#tickMs = Math.min(keepaliveWindowMs / 4, stallWindowMs / 4, LONGEST_TICK_MS);
    this.#deadlineMs = this.#awakeMs + timeoutMs;
  }

  /** A gap longer than a tick means a blocked event loop, which is not the agent's silence. */
  nowUs() {
    const nowMs = performance.now();
    const blockedMs = nowMs - this.#awakeMs - this.#tickMs;
    if (blockedMs > 0) this.tell('own_time', toInt64(blockedMs * 1000));
    this.#awakeMs = nowMs;
    return toInt64((this.#options.now?.() ?? nowMs) * 1000);
  }

  /** Hangs up on the last call, and returns the signal that ends the next. */
  beginCall() {
    this.hangUp();
    this.#call = new AbortController();
    return this.#call.signal;
  }

  hangUp() {
    this.#call?.abort();
  }

  get hasTimedOut() {
    return performance.now() >= this.#deadlineMs;
  }

  /** @param {number} ms */
  waitAtMost(ms) {
    this.#deadlineMs = Math.min(this.#deadlineMs, performance.now() + ms);
  }

  #throwIfOver() {
    const { signal, timeoutMs } = this.#options;
    if (signal?.aborted) throw new Interruption(signal.reason);
    if (this.hasTimedOut) throw new Interruption(`timed out after ${timeoutMs} ms`);
  }

  /**
   * @template T
   * @param {() => Promise<T>} begin
   * @returns {Promise<T>}
   */
  async wait(begin) {
    this.#throwIfOver();
    let ticks;
    try {
      return await new Promise((resolve, reject) => {
        begin().then(resolve, (error) => reject(new Interruption(error)));
        ticks = setInterval(() => {
          try {
            this.#throwIfOver();
            this.tell('tick', this.nowUs());
          } catch (error) {
            reject(error);
          }
        }, this.#tickMs);
      });
    } finally {
      clearInterval(ticks);
    }
  }

  /**
   * @param {ByteStream | null} body
   * @returns {Promise<string | undefined>} Why the body did not come to its proper end.
   */
  async feed(body) {
    const pieces = body && piecesOf(body);
    try {
      while (pieces) {
        const { done, value } = await this.wait(() => pieces.next());
        if (done) return undefined;
        const isPayload = typeof value === 'string' || isBytes(value);
        this.tell('feed', isPayload ? toBytes(value) : new Uint8Array(value), this.nowUs());
      }
    } catch (error) {
      // Not awaited: it queues behind a read that may never end.
      pieces?.return?.().catch(() => {});
      if (error instanceof Interruption) return error.message;
      throw error;
    }
  }
}

module.exports = { Interruption, Watch };
