'use strict';
/** @import * as api from '../types' */
/** @import { Platform } from './platform.cjs' */

const { Instance, KEY_BYTES } = require('./instance.cjs');
const { platform } = require('./platform.cjs');

/**
 * Readies the package, and returns the exports that are data. What is not given is the web's.
 * @param {Pick<Platform, 'module'> & Partial<Platform>} parts
 * @returns {Pick<typeof api, 'CATALOG' | 'RULES'>}
 */
function start({
  module,
  encoder = new TextEncoder(),
  decoder = new TextDecoder('utf-8', { ignoreBOM: true }),
  randomBytes = (size) => crypto.getRandomValues(new Uint8Array(size)),
}) {
  Object.assign(platform, { module, encoder, decoder, randomBytes });
  // This one reads no input, and so needs no secret key.
  const instance = new Instance(new Uint8Array(KEY_BYTES).fill(1));
  /** @type {api.Catalog} */
  const CATALOG = JSON.parse(instance.takeText(instance.call('agui_catalog_render')));
  return { CATALOG, RULES: new Map(CATALOG.rules.map((rule) => [rule.id, rule])) };
}

module.exports = { start };
