'use strict';
/** @import * as api from '../types' */
/** @import { Payload } from './values.cjs' */

const { Ending, Source } = require('./enums.cjs');
const { SCRATCH_BYTES } = require('./instance.cjs');
const { Session } = require('./session.cjs');
const { isBytes, toBytes, toPayload, toText } = require('./values.cjs');

const BOM = [0xef, 0xbb, 0xbf];

/** @param {Payload} payload */
function withoutBom(payload) {
  const bytes = toBytes(payload);
  return BOM.every((byte, index) => bytes[index] === byte) ? bytes.subarray(BOM.length) : bytes;
}

/** @param {api.RecordingOptions} options */
function openRecording(options) {
  const session = new Session(options, Source.RECORDING);
  if (options.request !== undefined) {
    session.call('request_body', withoutBom(toPayload(options.request)));
    session.call('request_end', 0n);
  }
  return session;
}

/** @type {typeof api.createValidator} */
function createValidator(options = {}) {
  const session = openRecording(options);
  let line = 0;
  return {
    feed: (event) => session.feedEvent(toPayload(event), ++line),
    finalize: () => session.finish(Ending.COMPLETE, 0n),
    report: () => session.report(),
  };
}

/** @type {typeof api.validateRecording} */
function validateRecording(recording, options = {}) {
  const session = openRecording(options);
  if (typeof recording === 'string' || isBytes(recording)) {
    // In pieces, so that the module's memory need not hold all of it.
    const bytes = toBytes(recording);
    for (let start = 0; start < bytes.length; start += SCRATCH_BYTES) {
      session.feedRecorded(bytes.subarray(start, start + SCRATCH_BYTES));
    }
  } else if (Array.isArray(recording)) {
    // The items may be the lines of a file, with its BOM and its blank lines.
    for (const [index, event] of recording.entries()) {
      const payload = index === 0 ? withoutBom(toPayload(event)) : toPayload(event);
      if (toText(payload).trim()) session.feedEvent(payload, index + 1);
    }
  } else {
    throw new TypeError(
      `expected an array of events or the text of a recording, not ${typeof recording}; ` +
        'put a single event in an array, and await a promise',
    );
  }
  session.finish(Ending.COMPLETE, 0n);
  return session.report();
}

module.exports = { createValidator, validateRecording };
