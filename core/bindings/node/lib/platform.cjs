'use strict';

/**
 * @typedef {object} Platform What differs between Node, a browser and a Worker.
 * @property {WebAssembly.Module} module
 * @property {Pick<TextEncoder, 'encode' | 'encodeInto'>} encoder
 * @property {{ decode(bytes: Uint8Array): string }} decoder It keeps a BOM.
 * @property {(size: number) => Uint8Array} randomBytes
 */

const platform = /** @type {Platform} */ ({});

/**
 * An entry point calls it before any function can be. What is not given is the web's.
 * @param {Pick<Platform, 'module'> & Partial<Platform>} parts
 */
function usePlatform({
  module,
  encoder = new TextEncoder(),
  decoder = new TextDecoder('utf-8', { ignoreBOM: true }),
  randomBytes = (size) => crypto.getRandomValues(new Uint8Array(size)),
}) {
  Object.assign(platform, { module, encoder, decoder, randomBytes });
}

module.exports = { platform, usePlatform };
