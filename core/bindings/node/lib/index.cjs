// The entry point for Node and Deno.
'use strict';

const { randomBytes } = require('node:crypto');
const { readFileSync } = require('node:fs');
const { join } = require('node:path');
// Jest's jsdom environment has no such globals.
const { TextDecoder, TextEncoder } = require('node:util');
const { start } = require('./start.cjs');

const { CATALOG, RULES } = start({
  module: new WebAssembly.Module(readFileSync(join(__dirname, 'agui-validate.wasm'))),
  encoder: new TextEncoder(),
  decoder: new TextDecoder('utf-8', { ignoreBOM: true }),
  randomBytes,
});

// Node finds the names for `import` in this form of export, so one copy serves both module systems.
module.exports = {
  CATALOG,
  RULES,
  ...require('./file.cjs'),
  ...require('./matcher.cjs'),
  ...require('./report.cjs'),
  ...require('./transport.cjs'),
  ...require('./validator.cjs'),
};
