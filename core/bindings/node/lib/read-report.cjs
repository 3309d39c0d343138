'use strict';
/** @import { Report } from '../types' */

const { Instance } = require('./instance.cjs');
const { toBytes } = require('./values.cjs');

/**
 * Lends `use` the report as an agui_report.
 * @template T
 * @param {Partial<Report> & { target?: string }} report
 * @param {(instance: Instance, address: number) => T} use
 */
function withReport(report, use) {
  const json = toBytes(JSON.stringify(report));
  const instance = Instance.shared();
  const address = instance.call('read_report', json);
  if (!address) throw new TypeError(instance.lastProblem());
  try {
    return use(instance, address);
  } finally {
    instance.call('agui_report_free', address);
  }
}

module.exports = { withReport };
