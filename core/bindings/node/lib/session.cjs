'use strict';
/** @import { Diagnostic, Report, TransportOptions, ValidatorOptions } from '../types' */

const { randomBytes } = require('node:crypto');
const { types } = require('node:util');
const { addon, tally } = require('./addon.cjs');

/**
 * @param {boolean} accepted
 * @param {string} complaint
 */
function demand(accepted, complaint) {
  if (!accepted) throw new RangeError(complaint);
}

/**
 * @param {unknown} handle
 * @param {ValidatorOptions} options
 */
function configure(handle, options) {
  const { spec = 'auto', symptoms = 'info' } = options;
  const { features = [], severityOverrides = {}, limits = {}, a2uiCatalogs = [] } = options;
  demand(addon.setProfile(handle, `${spec}`), `unknown spec '${spec}'; use auto, 0.x or 1.0`);
  demand(
    addon.setSymptoms(handle, `${symptoms}`),
    `symptoms cannot be '${symptoms}'; use error, warning, info or off`,
  );
  demand(Array.isArray(features), 'features must be an array of names');
  for (const feature of features) {
    demand(addon.declareFeature(handle, `${feature}`), `unknown feature '${feature}'`);
  }
  for (const [rule, severity] of Object.entries(severityOverrides)) {
    demand(
      addon.setSeverity(handle, rule, `${severity}`),
      `cannot set ${rule} to '${severity}': name a known rule, and error, warning, info or off`,
    );
  }
  for (const [name, value] of Object.entries(limits)) {
    demand(addon.setLimit(handle, name, value), `no limit '${name}' can be set to ${value}`);
  }
  demand(Array.isArray(a2uiCatalogs), 'a2uiCatalogs must be an array of catalogs');
  for (const [index, catalog] of a2uiCatalogs.entries()) {
    const problem = addon.addA2uiCatalog(handle, toPayload(catalog));
    demand(problem === undefined, `a2uiCatalogs[${index}]: ${problem}`);
  }
}

/** @typedef {Pick<TransportOptions, 'keepaliveWindowMs' | 'stallWindowMs'>} Windows */

/**
 * @param {unknown} handle
 * @param {Windows} windows
 */
function setWindows(handle, { keepaliveWindowMs, stallWindowMs }) {
  demand(
    keepaliveWindowMs === undefined || addon.setKeepaliveWindow(handle, keepaliveWindowMs * 1000),
    'keepaliveWindowMs must be a finite number above 0',
  );
  demand(
    stallWindowMs === undefined || addon.setStallWindow(handle, stallWindowMs * 1000),
    'stallWindowMs must be a finite number above 0',
  );
}

/** One agui_validator, with its configuration and its findings. */
class Session {
  #handle = addon.open();
  /** @type {Diagnostic[]} */
  #diagnostics = [];
  /** @type {string | undefined} Set at the end, when the C memory is freed. */
  #finalDescription;

  /**
   * @param {ValidatorOptions} options
   * @param {number} source
   * @param {Windows} [windows]
   */
  constructor(options, source, windows = {}) {
    configure(this.#handle, options);
    setWindows(this.#handle, windows);
    addon.start(this.#handle, source, randomBytes(16));
  }

  /**
   * Gives the validator input, and returns what that found.
   * @param {string} name
   * @param {unknown[]} values
   * @returns {Diagnostic[]}
   */
  call(name, ...values) {
    /** @type {string[] | undefined} */
    const rendered = this.#finalDescription ? undefined : addon[name](this.#handle, ...values);
    const found = Array.from(rendered ?? [], (json) => JSON.parse(json));
    for (const diagnostic of found) this.#diagnostics.push(diagnostic);
    return found;
  }

  /**
   * @param {number} ending
   * @param {number} nowUs
   */
  finish(ending, nowUs) {
    const found = this.call('finish', ending, nowUs);
    if (!this.#finalDescription) {
      this.#finalDescription = addon.describe(this.#handle);
      addon.close(this.#handle);
    }
    return found;
  }

  /** @returns {Report} */
  report() {
    const { tool, ...report } = JSON.parse(this.#finalDescription ?? addon.describe(this.#handle));
    const diagnostics = [...this.#diagnostics];
    return { ...report, diagnostics, summary: tally(diagnostics, report.summary) };
  }
}

/**
 * The bytes that an agent or a client would send for a value; text and bytes are taken as they are.
 * @param {unknown} value
 */
function toPayload(value) {
  if (typeof value === 'string' || types.isUint8Array(value)) return Buffer.from(value);
  return Buffer.from(JSON.stringify(value) ?? 'undefined');
}

module.exports = { Session, demand, toPayload };
