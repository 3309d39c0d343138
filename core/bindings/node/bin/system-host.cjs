// The command's host on the machine's files and standard streams.
'use strict';
/** @import { FileInfo, Host } from '../lib/command.cjs' */

const fs = require('node:fs');
const { sep } = require('node:path');
const { isatty } = require('node:tty');
const { FileKind, Read, Stream } = require('../lib/enums.cjs');

const STANDARD_INPUT = 0;
const HELD_OUTPUT_BYTES = 64 * 1024;
const RETRY_MS = 5;
// What a shell shows for a program that SIGPIPE ended. Node ignores that signal.
const BROKEN_PIPE_STATUS = 141;

/** @type {Record<string, string>} The words of the C library, which `agui-proxy check` prints. */
const EXPLANATIONS = {
  EACCES: 'Permission denied',
  EBADF: 'Bad file descriptor',
  EEXIST: 'File exists',
  EISDIR: 'Is a directory',
  ELOOP: 'Too many levels of symbolic links',
  ENAMETOOLONG: 'File name too long',
  ENOENT: 'No such file or directory',
  ENOSPC: 'No space left on device',
  ENOTDIR: 'Not a directory',
  EPERM: 'Operation not permitted',
  EROFS: 'Read-only file system',
};

/** @param {unknown} error */
const codeOf = (error) => /** @type {NodeJS.ErrnoException} */ (error).code ?? '';

/** A stream may have been left non-blocking by whoever shares it, and Node cannot poll it. */
function pause() {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, RETRY_MS);
}

/**
 * @param {number} file
 * @param {Uint8Array} bytes
 */
function writeAll(file, bytes) {
  for (let written = 0; written < bytes.length; ) {
    try {
      written += fs.writeSync(file, bytes.subarray(written));
    } catch (error) {
      // End quietly, as `| head` expects.
      if (codeOf(error) === 'EPIPE') process.exit(BROKEN_PIPE_STATUS);
      if (codeOf(error) !== 'EAGAIN') throw error;
      pause();
    }
  }
}

/** @typedef {Host & { release(): void }} SystemHost `release` writes the output that is held. */

/** @returns {Pick<SystemHost, 'print' | 'flush' | 'release'>} */
function standardStreams() {
  /** @type {Uint8Array[]} */
  let held = [];
  let heldBytes = 0;
  /** @type {unknown} Why standard output was lost. */
  let loss;

  function release() {
    const bytes = Buffer.concat(held);
    [held, heldBytes] = [[], 0];
    try {
      if (!loss) writeAll(Stream.OUTPUT, bytes);
    } catch (error) {
      loss = error;
    }
  }

  return {
    release,
    print(stream, bytes) {
      if (stream === Stream.ERROR) {
        release();
        writeAll(stream, bytes);
        return;
      }
      held.push(bytes.slice());
      heldBytes += bytes.length;
      if (heldBytes >= HELD_OUTPUT_BYTES) release();
      if (loss) throw loss;
    },
    flush() {
      release();
      if (loss) throw loss;
    },
  };
}

/**
 * @param {string | null} path
 * @returns {FileInfo}
 */
function describe(path) {
  if (path === null && isatty(STANDARD_INPUT)) return { kind: FileKind.TERMINAL };
  try {
    const exact = /** @type {const} */ ({ bigint: true });
    const stats = path === null ? fs.fstatSync(STANDARD_INPUT, exact) : fs.statSync(path, exact);
    const otherKind = stats.isDirectory() ? FileKind.FOLDER : FileKind.OTHER;
    return {
      kind: stats.isFile() ? FileKind.REGULAR : otherKind,
      // Some file systems of Windows number no files.
      ...(stats.ino && { device: stats.dev, inode: stats.ino }),
      size: stats.size,
      permissions: Number(stats.mode & 0o777n),
    };
  } catch (error) {
    // On Windows, a pipe or a console may have nothing to tell.
    if (path === null) return { kind: FileKind.OTHER };
    if (codeOf(error) === 'ENOENT') return { kind: FileKind.MISSING };
    throw error;
  }
}

/** @type {Host['read']} */
function read(file, bytes) {
  try {
    return fs.readSync(file, bytes, 0, bytes.length, null);
  } catch (error) {
    // That is how a pipe ends on Windows.
    if (codeOf(error) === 'EOF') return 0;
    if (codeOf(error) !== 'EAGAIN') throw error;
    pause();
    return Read.AGAIN;
  }
}

/**
 * @param {number} file It is closed.
 * @param {(file: number) => void} use
 */
function using(file, use) {
  try {
    use(file);
  } finally {
    fs.closeSync(file);
  }
}

/** @returns {SystemHost} */
function systemHost() {
  return {
    explain: (error) => EXPLANATIONS[codeOf(error)] ?? error.message,
    ...standardStreams(),
    describe,
    resolve: (path) => fs.realpathSync.native(path).replaceAll(sep, '/'),
    list: (folder) => fs.readdirSync(folder),
    open: (path) => (path === null ? STANDARD_INPUT : fs.openSync(path, 'r')),
    read,
    close(file) {
      if (file !== STANDARD_INPUT) fs.closeSync(file);
    },
    demandWritable: (path) => fs.accessSync(path, fs.constants.W_OK),
    write: (path, bytes) => using(fs.openSync(path, 'w'), (file) => writeAll(file, bytes)),
    create: (path, bytes, permissions) =>
      using(fs.openSync(path, 'wx', permissions || undefined), (file) => {
        try {
          // The umask has taken some away.
          if (permissions) fs.chmodSync(path, permissions);
        } catch {
          // Some file systems have no permissions.
        }
        writeAll(file, bytes);
        fs.fsyncSync(file);
      }),
    rename: (from, to) => fs.renameSync(from, to),
    remove: (path) => fs.unlinkSync(path),
  };
}

module.exports = { systemHost };
