// Turns what callers give into what the module takes.
'use strict';

const { platform } = require('./platform.cjs');

/** @typedef {string | Uint8Array} Payload */

/**
 * Unlike `instanceof`, it holds for an array from another realm, such as Jest's.
 * @param {unknown} value
 * @returns {value is Uint8Array}
 */
function isBytes(value) {
  return ArrayBuffer.isView(value) && Reflect.get(value, Symbol.toStringTag) === 'Uint8Array';
}

/**
 * What an agent or a client would send for a value; text and bytes are taken as they are.
 * @param {unknown} value
 * @returns {Payload}
 */
function toPayload(value) {
  if (typeof value === 'string' || isBytes(value)) return value;
  return JSON.stringify(value) ?? 'undefined';
}

/** @param {Payload} payload */
const toBytes = (payload) =>
  typeof payload === 'string' ? platform.encoder.encode(payload) : payload;

/** @param {Payload} payload */
const toText = (payload) =>
  typeof payload === 'string' ? payload : platform.decoder.decode(payload);

/**
 * For an int64_t. What is not finite gives 0.
 * @param {number} number
 */
function toInt64(number) {
  const { MAX_SAFE_INTEGER: most } = Number;
  return Number.isFinite(number) ? BigInt(Math.max(-most, Math.min(Math.trunc(number), most))) : 0n;
}

/**
 * @param {boolean | number} accepted
 * @param {string} complaint
 */
function demand(accepted, complaint) {
  if (!accepted) throw new RangeError(complaint);
}

module.exports = { demand, isBytes, toBytes, toInt64, toPayload, toText };
