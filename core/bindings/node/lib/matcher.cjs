'use strict';
/** @import * as api from '../types' */

const { Severity } = require('./enums.cjs');
const { withReport } = require('./read-report.cjs');
const { formatReport } = require('./report.cjs');
const { validateRecording } = require('./validator.cjs');
const { demand, toInt64 } = require('./values.cjs');

const MAX_SHOWN = 50;

/**
 * @param {api.Report} report
 * @param {number} maxWarnings
 */
function faultOf(report, maxWarnings) {
  const limit = maxWarnings === Infinity ? -1n : toInt64(maxWarnings);
  const passes = withReport(report, (instance, address) =>
    instance.call('agui_report_passes', address, Severity.ERROR, limit),
  );
  if (!passes) {
    return report.summary.errors
      ? 'it has errors'
      : `it has more warnings than maxWarnings: ${maxWarnings}`;
  }
  if (report.unchecked) return 'it could not be checked in full';
  return report.eventCount ? undefined : 'it has no events';
}

/** @param {api.Report} report */
function detailsOf(report) {
  const worthShowing = report.diagnostics.filter((each) => each.severity !== 'info' || each.symptom);
  const diagnostics = ['error', 'warning', 'info']
    .flatMap((severity) => worthShowing.filter((each) => each.severity === severity))
    .slice(0, MAX_SHOWN);
  return formatReport({ ...report, diagnostics, skipped: [] });
}

/** @type {typeof api.toBeValidAGUI} */
function toBeValidAGUI(received, { maxWarnings = Infinity, ...options } = {}) {
  demand(typeof maxWarnings === 'number' && maxWarnings >= 0, 'maxWarnings must be 0 or more');
  const report = validateRecording(/** @type {api.Recording} */ (received), options);
  const fault = faultOf(report, maxWarnings);
  const heading = fault
    ? `expected a valid AG-UI stream, but ${fault}`
    : 'expected an invalid AG-UI stream, but it is valid';
  return { pass: !fault, message: () => `${heading}:\n${detailsOf(report)}` };
}

module.exports = { toBeValidAGUI };
