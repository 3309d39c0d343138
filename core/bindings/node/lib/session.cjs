'use strict';
/** @import { Diagnostic, Report, ValidatorOptions } from '../types' */
/** @import { Windows } from './config.cjs' */
/** @import { Payload } from './values.cjs' */

const { newConfig } = require('./config.cjs');
const { Instance } = require('./instance.cjs');
const { tally } = require('./tally.cjs');

/** One agui_validator, with its configuration and its findings. Input returns what it found. */
class Session {
  /** @type {Instance | undefined} Until it is closed. */
  #instance;
  #config;
  #validator;
  /** @type {Diagnostic[]} */
  #diagnostics = [];
  #imports;
  #finalDescription = '';

  /**
   * @param {ValidatorOptions} options
   * @param {number} source
   * @param {Windows} [windows]
   */
  constructor(options, source, windows = {}) {
    const instance = (this.#instance = Instance.shared());
    this.#config = newConfig(instance, options, windows);
    this.#validator = instance.allocated(
      instance.call('start_validator', this.#config, source, instance.key),
    );
    this.#imports = { js_take_finding: this.#takeFinding.bind(this) };
  }

  /** @param {number} json */
  #takeFinding(json) {
    const instance = /** @type {Instance} */ (this.#instance);
    this.#diagnostics.push(JSON.parse(instance.text(instance.allocated(json))));
  }

  /** @param {(instance: Instance) => void} give */
  #collect(give) {
    const instance = this.#instance;
    const before = this.#diagnostics.length;
    if (instance) {
      instance.imports = this.#imports;
      give(instance);
    }
    return before === this.#diagnostics.length ? [] : this.#diagnostics.slice(before);
  }

  /**
   * Calls agui_validator_NAME().
   * @param {string} name
   * @param {(Payload | number | bigint | boolean | null)[]} values
   */
  call(name, ...values) {
    return this.#collect((instance) =>
      instance.call(`agui_validator_${name}`, this.#validator, ...values),
    );
  }

  /**
   * @param {Payload} event
   * @param {number} line
   */
  feedEvent(event, line) {
    return this.#collect((instance) => instance.feed('feed_event', this.#validator, event, line));
  }

  /**
   * @param {Payload} piece Of a recording.
   */
  feedRecorded(piece) {
    this.#collect((instance) => instance.feed('agui_validator_feed', this.#validator, piece, 0n));
  }

  #describe() {
    const instance = this.#instance;
    if (!instance) return this.#finalDescription;
    return instance.takeText(instance.call('describe_validator', this.#validator));
  }

  /**
   * @param {number} ending
   * @param {bigint} nowUs
   */
  finish(ending, nowUs) {
    const found = this.call('finish', ending, nowUs);
    this.#finalDescription = this.#describe();
    this.close();
    return found;
  }

  /** Frees the C memory. Later input is ignored. */
  close() {
    const instance = this.#instance;
    if (!instance) return;
    instance.call('agui_validator_free', this.#validator);
    instance.call('agui_config_free', this.#config);
    instance.imports = {};
    this.#instance = undefined;
  }

  /** @returns {Report} */
  report() {
    const { tool, ...report } = JSON.parse(this.#describe());
    const diagnostics = [...this.#diagnostics];
    return { ...report, diagnostics, summary: tally(diagnostics, report.summary) };
  }
}

module.exports = { Session };
