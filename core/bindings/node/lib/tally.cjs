'use strict';
/** @import { Diagnostic, Severity, Summary } from '../types' */

/** @type {Record<Severity, 'errors' | 'warnings' | 'info'>} */
const SUMMARY_KEYS = { error: 'errors', warning: 'warnings', info: 'info' };

/**
 * @param {readonly Diagnostic[]} diagnostics
 * @param {Summary} [summary] What to add them to. Its `symptoms`, if it has any, include theirs
 * already.
 */
function tally(diagnostics, summary = { errors: 0, warnings: 0, info: 0 }) {
  for (const { severity } of diagnostics) summary[SUMMARY_KEYS[severity]]++;
  const symptoms = summary.symptoms ?? diagnostics.filter((each) => each.symptom).length;
  return symptoms ? { ...summary, symptoms } : summary;
}

module.exports = { tally };
