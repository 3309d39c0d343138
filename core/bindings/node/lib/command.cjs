// The command of agui/validate.h, on a host that is written in JavaScript.
'use strict';
/** @import { Payload } from './values.cjs' */

const { Read } = require('./enums.cjs');
const { Instance } = require('./instance.cjs');
const { platform } = require('./platform.cjs');

const POINTER_BYTES = 4;

/**
 * @typedef {object} FileInfo
 * @property {number} kind
 * @property {bigint} [device]
 * @property {bigint} [inode]
 * @property {bigint} [size]
 * @property {number} [permissions]
 */

/**
 * @typedef {object} Host As agui_host, but a function fails by throwing. Bytes die on return. A
 * null path is standard input.
 * @property {(error: Error) => string} explain
 * @property {(stream: number, bytes: Uint8Array) => void} print
 * @property {() => void} flush
 * @property {(path: string | null) => FileInfo} describe
 * @property {(path: string) => string} resolve
 * @property {(folder: string) => string[]} list
 * @property {(path: string | null) => number} open
 * @property {(file: number, bytes: Uint8Array) => number} read
 * @property {(file: number) => void} close
 * @property {(path: string) => void} demandWritable
 * @property {(path: string, bytes: Uint8Array) => void} write
 * @property {(path: string, bytes: Uint8Array, permissions: number) => void} create
 * @property {(from: string, to: string) => void} rename
 * @property {(path: string) => void} remove
 */

/**
 * The imports of module/command.c.
 * @param {Instance} instance
 * @param {Host} host
 */
function importsOf(instance, host) {
  let explanation = '';
  const text = instance.text.bind(instance);
  const bytes = instance.bytes.bind(instance);
  /** @param {number} path */
  const textOrNull = (path) => (path ? text(path) : null);

  /**
   * @param {(...values: number[]) => number | void} run
   * @param {number} [failure] What the module gets if it throws.
   * @returns {(user: number, ...values: number[]) => number}
   */
  const guarded =
    (run, failure = 0) =>
    (_user, ...values) => {
      try {
        return run(...values) ?? 1;
      } catch (error) {
        explanation = host.explain(/** @type {Error} */ (error));
        return failure;
      }
    };

  /** @type {(string: string, address: number, capacity: number) => boolean} Whether all fitted. */
  const put = (string, address, capacity) => {
    const { read, written } = platform.encoder.encodeInto(string, bytes(address, capacity - 1));
    bytes(address, capacity)[written] = 0;
    return read === string.length;
  };

  return {
    js_explain: guarded((address, capacity) => void put(explanation, address, capacity)),
    js_random: guarded((address, size) => bytes(address, size).set(platform.randomBytes(size))),
    js_print: guarded((stream, address, size) => host.print(stream, bytes(address, size))),
    js_flush: guarded(() => host.flush()),
    js_describe: guarded((path, info) => {
      const found = host.describe(textOrNull(path));
      const { kind, device = 0n, inode = 0n, size = 0n, permissions = 0 } = found;
      instance.call('set_file_info', info, kind, device, inode, size, permissions);
    }),
    js_resolve: guarded((path, address, capacity) => {
      if (!put(host.resolve(text(path)), address, capacity)) throw new Error('File name too long');
    }),
    js_list: guarded((folder, names) => {
      for (const name of host.list(text(folder))) {
        instance.allocated(instance.call('agui_names_add', names, name));
      }
    }),
    js_open: guarded((path) => host.open(textOrNull(path)), -1),
    js_read: guarded((file, address, size) => host.read(file, bytes(address, size)), Read.FAILED),
    js_close: guarded((file) => host.close(file)),
    js_may_write: guarded((path) => host.demandWritable(text(path))),
    js_write: guarded((path, address, size) => host.write(text(path), bytes(address, size))),
    js_create: guarded((path, address, size, permissions) =>
      host.create(text(path), bytes(address, size), permissions),
    ),
    js_rename: guarded((from, to) => host.rename(text(from), text(to))),
    js_remove: guarded((path) => host.remove(text(path))),
  };
}

/**
 * @typedef {object} Call The POST to send.
 * @property {string} url
 * @property {[string, string][]} headers
 * @property {Uint8Array} body
 * @property {number} timeoutMs 0 for none.
 * @property {number} keepaliveWindowMs
 * @property {number} stallWindowMs
 */

class Command {
  #instance = Instance.shared();
  #imports;
  #command;
  /** @type {number[]} What the command borrows. */
  #copies = [];

  /**
   * @param {Host} host
   * @param {boolean} mayColor
   */
  constructor(host, mayColor) {
    this.#imports = importsOf(this.#instance, host);
    this.#command = this.#instance.allocated(this.#call('new_command', mayColor));
  }

  /** @type {Instance['call']} */
  #call(name, ...values) {
    this.#instance.imports = this.#imports;
    return this.#instance.call(name, ...values);
  }

  /** @param {Payload} payload */
  #lend(payload) {
    const address = this.#instance.copy(payload);
    this.#copies.push(address);
    return address;
  }

  /**
   * @param {string[]} words
   * @returns {number} The exit status, or Status.CALLS.
   */
  start(words) {
    const pointers = new DataView(new ArrayBuffer(words.length * POINTER_BYTES));
    for (const [index, word] of words.entries()) {
      pointers.setUint32(index * POINTER_BYTES, this.#lend(word), true);
    }
    const list = this.#lend(new Uint8Array(pointers.buffer));
    return this.#call('agui_command_start', this.#command, words.length, list);
  }

  /** @returns {Call} */
  describeCall() {
    const call = JSON.parse(this.#instance.text(this.#call('agui_command_call', this.#command)));
    const size = this.#call('command_body_size', this.#command);
    const body = this.#instance.bytes(this.#call('command_body', this.#command), size).slice();
    return { ...call, body };
  }

  /** @type {import('./watch.cjs').Tell} */
  tell = (name, ...values) => {
    const validator = this.#call('agui_command_validator', this.#command);
    this.#call(`agui_validator_${name}`, validator, ...values);
  };

  /**
   * @param {number} status The response's, or 0.
   * @param {string | null} error
   * @param {boolean} hasTimedOut
   * @param {bigint} nowUs
   * @returns {number} The exit status.
   */
  finish(status, error, hasTimedOut, nowUs) {
    return this.#call('agui_command_finish', this.#command, status, error, hasTimedOut, nowUs);
  }

  free() {
    this.#call('agui_command_free', this.#command);
    for (const address of this.#copies) this.#call('free', address);
    this.#instance.imports = {};
  }
}

module.exports = { Command };
