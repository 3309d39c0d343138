// Readies the package in Node and Deno.
'use strict';

const { randomBytes } = require('node:crypto');
const { readFileSync } = require('node:fs');
const { join } = require('node:path');
// Jest's jsdom environment has no such globals.
const { TextDecoder, TextEncoder } = require('node:util');
const { usePlatform } = require('./platform.cjs');

usePlatform({
  module: new WebAssembly.Module(readFileSync(join(__dirname, 'agui-validate.wasm'))),
  encoder: new TextEncoder(),
  decoder: new TextDecoder('utf-8', { ignoreBOM: true }),
  randomBytes,
});
