'use strict';
/** @import * as api from '../types' */

const { Command } = require('./command.cjs');
const { Source, Status, Stream } = require('./enums.cjs');
const { memoryHost } = require('./memory-host.cjs');
const { Session } = require('./session.cjs');
const { isBytes, toBytes, toPayload } = require('./values.cjs');

/**
 * Only what is given becomes a flag, as a flag beats the settings that a capture brings.
 * @param {api.RecordingOptions} options
 * @param {Map<string | null, Uint8Array>} files It gets those that the flags name.
 */
function flagsOf(options, files) {
  const { spec, symptoms, request, features = [], a2uiCatalogs = [] } = options;
  const { severityOverrides = {}, limits = {} } = options;
  /** @type {(name: string, value: unknown) => string} */
  const asFile = (name, value) => (files.set(name, toBytes(toPayload(value))), name);
  return [
    ['profile', spec],
    ['symptoms', symptoms],
    ['features', features.join() || undefined],
    ['request', request === undefined ? undefined : asFile('request', request)],
    ...Object.entries(severityOverrides).map((override) => ['rule', override.join('=')]),
    ...Object.entries(limits).map(([name, value]) => [name, Math.trunc(value)]),
    ...a2uiCatalogs.map((each, index) => ['a2ui-catalog', asFile(`a2uiCatalogs[${index}]`, each)]),
  ].flatMap(([name, value]) => (value === undefined ? [] : `--${name}=${value}`));
}

/** @type {typeof api.validateFile} */
function validateFile(contents, options = {}) {
  if (typeof contents !== 'string' && !isBytes(contents)) {
    throw new TypeError("expected a file's contents, as a Uint8Array or a string");
  }
  // A bad option then has the error that it has everywhere else.
  new Session(options, Source.RECORDING).close();

  /** @type {Map<string | null, Uint8Array>} */
  const files = new Map([[null, toBytes(contents)]]);
  const flags = flagsOf(options, files);
  const { host, printed } = memoryHost(files);
  const command = new Command(host, false);
  const status = command.start(['-', '--json', ...flags]);
  command.free();
  if (status === Status.CANNOT_CHECK) {
    throw new Error(printed[Stream.ERROR].replace(/^error: (stdin: )?/, '').trim());
  }
  const { tool, target, ...report } = JSON.parse(printed[Stream.OUTPUT]);
  return report;
}

module.exports = { validateFile };
