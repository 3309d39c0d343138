#!/usr/bin/env node
'use strict';

const { isatty } = require('node:tty');
require('../lib/node-platform.cjs');
const { Command } = require('../lib/command.cjs');
const { Status } = require('../lib/enums.cjs');
const { systemHost } = require('./system-host.cjs');

/**
 * The library knows only "/" in paths. Besides them, only a URL or a header can hold a backslash.
 * @param {string[]} words
 */
function withForwardSlashes(words) {
  return words.map((word, at) =>
    /^(https?:\/\/|--header=)/i.test(word) || words[at - 1] === '--header'
      ? word
      : word.replaceAll('\\', '/'),
  );
}

async function main() {
  const mayColor = isatty(1) && !process.env.NO_COLOR && process.env.TERM !== 'dumb';
  const host = systemHost();
  const command = new Command(host, mayColor);
  const words = process.argv.slice(2);
  const status = command.start(process.platform === 'win32' ? withForwardSlashes(words) : words);
  // Node's HTTP takes longer to load than a small file takes to check.
  return status === Status.CALLS ? require('./call.cjs').call(command, host) : status;
}

// All output is written synchronously, so to exit loses none, and no DNS lookup is waited for.
main().then(process.exit, (error) => {
  process.stderr.write(`error: ${error.message}\n`, () => process.exit(Status.CANNOT_CHECK));
});
