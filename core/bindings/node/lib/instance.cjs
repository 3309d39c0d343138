// A running copy of the WebAssembly module, and the passing of values to it.
'use strict';
/** @import { Payload } from './values.cjs' */

const { platform } = require('./platform.cjs');
const { toBytes } = require('./values.cjs');

const KEY_BYTES = 16;
const SCRATCH_BYTES = 64 * 1024;
const MAX_MEMORY_BYTES = 2 ** 31;

/**
 * Validators share an instance until its memory has grown by this. Later ones get another, and the
 * garbage collector takes the old one with the last of its validators. So those that are dropped
 * unfinished leak nothing, even in a loop that lets no finalizer run, and the memory that a large
 * input took is given back.
 */
const MAX_SHARED_GROWTH_BYTES = 3 * 1024 * 1024;

/** @type {Instance | undefined} */
let shared;

class Instance {
  /** @type {Record<string, (...values: any[]) => unknown>} What the module imports, for a call. */
  imports = {};
  /** The address of the key for hash tables. */
  key;

  /** @type {Record<string, any>} */
  #exports;
  #bytes = new Uint8Array();
  #maxSharedBytes;
  #scratch;
  #scratchBytes = new Uint8Array();
  /** @type {Error | undefined} */
  #failure;

  static shared() {
    return (shared ??= new Instance());
  }

  constructor() {
    /** @type {Record<string, WebAssembly.ModuleImports>} */
    const imports = {};
    // The C library's own imports are for I/O, which the core never does. To call one is a failure.
    for (const { module, name } of WebAssembly.Module.imports(platform.module)) {
      (imports[module] ??= {})[name] = (/** @type {number[]} */ ...values) =>
        this.imports[name](...values);
    }
    this.#exports = new WebAssembly.Instance(platform.module, imports).exports;
    this.#maxSharedBytes = this.#exports.memory.buffer.byteLength + MAX_SHARED_GROWTH_BYTES;
    this.#enter('_initialize', []);
    this.#scratch = this.#allocate(SCRATCH_BYTES);
    this.key = this.copy(platform.randomBytes(KEY_BYTES));
    // With 0, jansson would read the clock for a seed.
    const seed = new DataView(this.#memory().buffer).getInt32(this.key) | 1;
    this.#enter('json_object_seed', [seed]);
  }

  #stopSharing() {
    if (shared === this) shared = undefined;
  }

  /** The memory. When it grows, the arrays that were made of it become empty. */
  #memory() {
    if (this.#bytes.length === 0) {
      this.#bytes = new Uint8Array(this.#exports.memory.buffer);
      if (this.#bytes.length > this.#maxSharedBytes) this.#stopSharing();
    }
    return this.#bytes;
  }

  /**
   * @param {string} name
   * @param {unknown[]} values
   * @returns {any}
   */
  #enter(name, values) {
    if (this.#failure) throw this.#failure;
    try {
      const result = this.#exports[name](...values);
      // An import may have called back in, and caught a failure.
      if (this.#failure) throw this.#failure;
      this.#memory();
      return result;
    } catch (cause) {
      // The C code stopped halfway, so nothing in its memory can be trusted again.
      this.#stopSharing();
      this.#failure ??= new Error(`the validator crashed; make a new one (${cause})`, { cause });
      throw this.#failure;
    }
  }

  /**
   * @param {number} address What a function returned that gives NULL when out of memory.
   * @returns {number}
   */
  allocated(address) {
    if (address) return address;
    throw new Error('out of memory: WebAssembly gives the validator at most 2 GiB');
  }

  /** @param {number} size */
  #allocate(size) {
    return this.allocated(size < MAX_MEMORY_BYTES ? this.#enter('malloc', [size]) : 0);
  }

  /**
   * Copies it with a NUL at its end, for `free`.
   * @param {Payload} payload
   */
  copy(payload) {
    const bytes = toBytes(payload);
    const address = this.#allocate(bytes.length + 1);
    this.#memory().set(bytes, address);
    this.#memory()[address + bytes.length] = 0;
    return address;
  }

  /**
   * Calls an export. A string is passed as a C string, and bytes as an address and a size.
   * @param {string} name
   * @param {(Payload | number | bigint | boolean | null)[]} values
   */
  call(name, ...values) {
    /** @type {number[]} */
    const copies = [];
    try {
      const passed = values.flatMap((value) => {
        if (value === null || !['string', 'object'].includes(typeof value)) return [value];
        const payload = /** @type {Payload} */ (value);
        const address = this.copy(payload);
        copies.push(address);
        return typeof payload === 'string' ? [address] : [address, payload.length];
      });
      return this.#enter(name, passed);
    } finally {
      for (const address of copies) this.#enter('free', [address]);
    }
  }

  /**
   * The same for an export that takes a validator, bytes, their size and a number. It is called for
   * each event, so it allocates nothing for a small one.
   * @param {string} name
   * @param {number} validator
   * @param {Payload} payload
   * @param {number | bigint} number
   */
  feed(name, validator, payload, number) {
    const isText = typeof payload === 'string';
    // A UTF-16 code unit takes at most 3 bytes.
    if (payload.length * (isText ? 3 : 1) > SCRATCH_BYTES) {
      this.call(name, validator, toBytes(payload), number);
      return;
    }
    if (this.#scratchBytes.length === 0) {
      this.#scratchBytes = this.bytes(this.#scratch, SCRATCH_BYTES);
    }
    let size = payload.length;
    if (isText) size = platform.encoder.encodeInto(payload, this.#scratchBytes).written;
    else this.#scratchBytes.set(payload);
    this.#enter(name, [validator, this.#scratch, size, number]);
  }

  /**
   * A part of the memory, until the next call.
   * @param {number} address
   * @param {number} size
   */
  bytes(address, size) {
    return this.#memory().subarray(address, address + size);
  }

  /** @param {number} address Of a C string. */
  text(address) {
    const memory = this.#memory();
    return platform.decoder.decode(memory.subarray(address, memory.indexOf(0, address)));
  }

  /** @param {number} address Of a string for agui_string_free(), or NULL. */
  takeText(address) {
    const text = this.text(this.allocated(address));
    this.call('agui_string_free', address);
    return text;
  }

  lastProblem() {
    return this.text(this.call('last_problem'));
  }
}

module.exports = { Instance, SCRATCH_BYTES };
