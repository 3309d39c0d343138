// The command's request to a URL.
'use strict';
/** @import { Command } from '../lib/command.cjs' */
/** @import { SystemHost } from './system-host.cjs' */

const http = require('node:http');
const https = require('node:https');
const { send } = require('../lib/send.cjs');
const { Interruption, Watch } = require('../lib/watch.cjs');

// The body of an error matters only for its first event, and may never end.
const ERROR_BODY_WAIT_MS = 1000;
// For another origin, which gets none of the given headers.
const USER_AGENT = 'agui-validate';

/**
 * Unlike fetch(), it adds no browser's header, decodes no body, refuses no port and has no
 * timeout.
 * @param {string} url
 * @param {{ method: string, headers: Record<string, string[]>, body: Uint8Array,
 *   signal: AbortSignal }} request
 */
async function post(url, { body, headers, ...options }) {
  const { request } = url.startsWith('https:') ? https : http;
  // Node takes a list for any header but Host.
  const host = headers.host && { host: headers.host[0] };
  const fields = { 'user-agent': USER_AGENT, ...headers, ...host };
  /** @type {http.IncomingMessage} */
  const response = await new Promise((resolve, reject) => {
    request(url, { ...options, headers: fields }, resolve)
      // Node gives a 101 to this listener alone.
      .on('upgrade', (head, socket) => {
        socket.destroy();
        resolve(head);
      })
      .on('error', reject)
      .end(body);
  });
  // One that is redirected is never read, and may fail unheard.
  response.on('error', () => {});
  /** @param {string} name */
  const get = (name) => {
    const values = fieldsOf(response).filter(([each]) => each === name);
    return values.length ? values.map(([, value]) => value).join(', ') : null;
  };
  return { status: response.statusCode ?? 0, headers: { get }, body: response };
}

/** @param {http.IncomingMessage} response */
function fieldsOf({ rawHeaders }) {
  return rawHeaders.flatMap((name, at) => (at % 2 ? [] : [[name.toLowerCase(), rawHeaders[at + 1]]]));
}

/** @param {[string, string][]} fields */
function byName(fields) {
  /** @type {Record<string, string[]>} */
  const headers = Object.create(null);
  for (const [name, value] of fields) {
    // Node sends each character as one byte.
    (headers[name.toLowerCase()] ??= []).push(Buffer.from(value).toString('latin1'));
  }
  return headers;
}

/**
 * @param {Watch} watch
 * @param {Awaited<ReturnType<typeof post>>} response
 */
function takeHead(watch, { status, headers, body }) {
  for (const [name, value] of fieldsOf(body)) watch.tell('response_header', name, value);
  const described = [headers.get('content-type'), headers.get('content-encoding')];
  const hasLength = headers.get('content-length') !== null;
  watch.tell('response_head', status, ...described, hasLength, watch.nowUs());
}

/**
 * @param {Command} command
 * @param {SystemHost} host
 * @returns {Promise<number>} The exit status.
 */
async function call(command, host) {
  const { url, headers, body, timeoutMs, ...windows } = command.describeCall();
  /** @type {import('../lib/watch.cjs').Tell} */
  const tell = (...values) => {
    command.tell(...values);
    host.release();
  };
  const watch = new Watch(tell, { ...windows, timeoutMs: timeoutMs || undefined });
  let status = 0;
  let error;
  try {
    watch.tell('request_end', watch.nowUs());
    const request = { method: 'POST', headers: byName(headers), body };
    const response = await send(watch, post, new URL(url), request);
    status = response.status;
    takeHead(watch, response);
    if (status < 200 || status > 299) watch.waitAtMost(ERROR_BODY_WAIT_MS);
    error = await watch.feed(response.body);
  } catch (cause) {
    if (!(cause instanceof Interruption)) throw cause;
    error = cause.message;
  } finally {
    watch.hangUp();
  }
  return command.finish(status, error ?? null, Boolean(error) && watch.hasTimedOut, watch.nowUs());
}

module.exports = { call };
