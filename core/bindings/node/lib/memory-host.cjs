'use strict';
/** @import { Host } from './command.cjs' */

const { FileKind, Stream } = require('./enums.cjs');
const { toText } = require('./values.cjs');

/** @returns {never} */
function refuse() {
  throw new Error('Operation not supported');
}

/**
 * A host for the command, whose files are in memory and can only be read.
 * @param {Map<string | null, Uint8Array>} files By path; null is standard input.
 */
function memoryHost(files) {
  /** @type {Record<number, string>} */
  const printed = { [Stream.OUTPUT]: '', [Stream.ERROR]: '' };
  /** @type {Uint8Array[]} What is left of each open file. */
  const unread = [];

  /** @type {Host} */
  const host = {
    explain: (error) => error.message,
    print(stream, bytes) {
      printed[stream] += toText(bytes);
    },
    flush() {},
    describe(path) {
      const file = files.get(path);
      return { kind: file ? FileKind.REGULAR : FileKind.MISSING, size: BigInt(file?.length ?? 0) };
    },
    resolve: (path) => `/${path}`,
    open: (path) => unread.push(files.get(path) ?? refuse()) - 1,
    read(file, bytes) {
      const piece = unread[file].subarray(0, bytes.length);
      bytes.set(piece);
      unread[file] = unread[file].subarray(piece.length);
      return piece.length;
    },
    close() {},
    list: refuse,
    demandWritable: refuse,
    write: refuse,
    create: refuse,
    rename: refuse,
    remove: refuse,
  };
  return { host, printed };
}

module.exports = { memoryHost };
