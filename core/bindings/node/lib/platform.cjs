'use strict';

/**
 * @typedef {object} Platform What differs between Node, a browser and a Worker.
 * @property {WebAssembly.Module} module
 * @property {Pick<TextEncoder, 'encode' | 'encodeInto'>} encoder
 * @property {{ decode(bytes: Uint8Array): string }} decoder It keeps a BOM.
 * @property {(size: number) => Uint8Array} randomBytes
 */

/** The entry point fills it, before anything else runs. */
const platform = /** @type {Platform} */ ({});

module.exports = { platform };
