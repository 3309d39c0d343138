'use strict';
/** @import { ByteStream, Diagnostic, TransportOptions, TransportResult } from '../types' */

const { Ending, Source } = require('./addon.cjs');
const { Session, demand } = require('./session.cjs');

const LONGEST_TICK_MS = 100;

/** The exchange failed, timed out or was aborted; a callback's exception is never taken for it. */
class Interruption extends Error {
  /** @param {unknown} cause */
  constructor(cause) {
    // fetch() says only "fetch failed" or "terminated", and keeps the reason in `cause`.
    const error = /** @type {any} */ (cause);
    super(`${error?.cause?.message || error?.cause?.code || error?.message || error}`, { cause });
  }
}

/** A validator on the clock: time passes for it while the caller waits for the peer. */
class Watch {
  #options;
  #session;
  #tickMs;
  #awakeMs = performance.now();
  #deadlineMs;

  /** @param {TransportOptions} options */
  constructor(options) {
    const { validator = {}, recorded, timeoutMs = Infinity } = options;
    const { keepaliveWindowMs = Infinity, stallWindowMs = Infinity } = options;
    demand(timeoutMs > 0, 'timeoutMs must be above 0');
    const source = recorded ? Source.RECORDING : Source.ENDPOINT;
    this.#options = options;
    this.#session = new Session(validator, source, options);
    this.#tickMs = Math.min(keepaliveWindowMs / 4, stallWindowMs / 4, LONGEST_TICK_MS);
    this.#deadlineMs = this.#awakeMs + timeoutMs;
  }

  /** A gap longer than a tick means a blocked event loop, which is not the agent's silence. */
  nowUs() {
    const nowMs = performance.now();
    const blockedMs = nowMs - this.#awakeMs - this.#tickMs;
    if (blockedMs > 0) this.#session.call('proxyDelay', blockedMs * 1000);
    this.#awakeMs = nowMs;
    return (this.#options.now?.() ?? nowMs) * 1000;
  }

  /** @param {Diagnostic[]} found */
  #announce(found) {
    for (const diagnostic of found) this.#options.onDiagnostic?.(diagnostic);
  }

  /**
   * @param {string} name
   * @param {unknown[]} values
   */
  tell(name, ...values) {
    this.#announce(this.#session.call(name, ...values));
  }

  #throwIfOver() {
    const { signal, timeoutMs } = this.#options;
    if (signal?.aborted) throw new Interruption(signal.reason);
    if (performance.now() >= this.#deadlineMs) {
      throw new Interruption(`timed out after ${timeoutMs} ms`);
    }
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
  async #feed(body) {
    // Node's web streams are iterable, whatever the DOM's types say.
    const iterable = /** @type {AsyncIterable<Uint8Array> | null} */ (body);
    const pieces = iterable?.[Symbol.asyncIterator]();
    try {
      while (pieces) {
        const { done, value } = await this.wait(() => pieces.next());
        if (done) return undefined;
        this.tell('feed', Buffer.from(value), this.nowUs());
      }
    } catch (error) {
      // Not awaited: it queues behind a read that may never end.
      pieces?.return?.().catch(() => {});
      if (error instanceof Interruption) return error.message;
      throw error;
    }
  }

  /**
   * @param {ByteStream | null} body
   * @returns {Promise<Omit<TransportResult, 'status' | 'contentType'>>}
   */
  async judge(body) {
    const transportError = await this.#feed(body);
    const aborted = this.#options.signal?.aborted;
    const gaveUp = transportError && (aborted || performance.now() >= this.#deadlineMs);
    const failure = aborted ? Ending.ABANDONED : Ending.BROKEN;
    this.#announce(this.#session.finish(transportError ? failure : Ending.COMPLETE, this.nowUs()));
    const report = this.#session.report();
    if (gaveUp) (report.unchecked ??= []).push(`the rest of the body: ${transportError}`);
    return { report, eventCount: report.eventCount, ...(transportError && { transportError }) };
  }
}

module.exports = { Interruption, Watch };
