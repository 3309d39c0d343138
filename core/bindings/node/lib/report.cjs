'use strict';
/** @import * as api from '../types' */

const { Format } = require('./enums.cjs');
const { withReport } = require('./read-report.cjs');
const { tally } = require('./tally.cjs');

/**
 * @param {Partial<api.Report>} report
 * @param {number} format
 * @param {{ target?: string, color?: boolean }} options
 * @returns {string}
 */
function render(report, format, { target, color }) {
  return withReport({ ...report, target }, (instance, address) =>
    instance.takeText(instance.call('agui_report_render', address, format, Boolean(color))),
  );
}

/**
 * @param {api.Diagnostic[]} diagnostics
 * @param {number} format
 * @param {api.PrettyOptions} options
 */
function renderDiagnostics(diagnostics, format, options) {
  const text = render({ diagnostics, summary: tally(diagnostics) }, format, options);
  // A blank line parts the findings from the summary.
  return diagnostics.length ? text.split('\n\n')[0] : '';
}

/** @type {typeof api.formatDiagnosticLine} */
const formatDiagnosticLine = (diagnostic, options = {}) =>
  renderDiagnostics([diagnostic], Format.TEXT, options);

/** @type {typeof api.formatGroupedDiagnostics} */
const formatGroupedDiagnostics = (diagnostics, options = {}) =>
  renderDiagnostics([...diagnostics], Format.GROUPED, options);

/** @type {typeof api.formatReport} */
const formatReport = (report, options = {}) => render(report, Format.TEXT, options).trimEnd();

/** @type {typeof api.formatReportSummary} */
const formatReportSummary = (report, options = {}) =>
  render(report, Format.SUMMARY, options).trimEnd();

/** @type {typeof api.toJsonReport} */
const toJsonReport = (report, options = {}) => JSON.parse(render(report, Format.JSON, options));

/** @type {typeof api.toSarif} */
const toSarif = (report, options = {}) =>
  JSON.parse(render(report, Format.SARIF, { target: options.artifactUri }));

/** @type {typeof api.toJUnit} */
const toJUnit = (report, options = {}) => render(report, Format.JUNIT, { target: options.name });

module.exports = {
  formatDiagnosticLine,
  formatGroupedDiagnostics,
  formatReport,
  formatReportSummary,
  toJsonReport,
  toSarif,
  toJUnit,
};
