'use strict';

/** @type {Record<string, (...values: unknown[]) => any>} The table `functions` of addon.c. */
// @ts-expect-error The build puts the addon there.
const addon = require('../addon.node');

// The enums of agui/validate.h.
const Source = { ENDPOINT: 1, RECORDING: 2 };
const Ending = { COMPLETE: 0, BROKEN: 1, ABANDONED: 2 };
const Format = { TEXT: 0, GROUPED: 1, SUMMARY: 2, JSON: 3, SARIF: 4, JUNIT: 5 };

/** @type {Record<import('../types').Severity, 'errors' | 'warnings' | 'info'>} */
const SUMMARY_KEYS = { error: 'errors', warning: 'warnings', info: 'info' };

/**
 * @param {readonly import('../types').Diagnostic[]} diagnostics
 * @param {import('../types').Summary} [summary] What to add them to. Its `symptoms`, if it has
 * any, include theirs already.
 */
function tally(diagnostics, summary = { errors: 0, warnings: 0, info: 0 }) {
  for (const { severity } of diagnostics) summary[SUMMARY_KEYS[severity]]++;
  const symptoms = summary.symptoms ?? diagnostics.filter((each) => each.symptom).length;
  return symptoms ? { ...summary, symptoms } : summary;
}

module.exports = { addon, Source, Ending, Format, tally };
