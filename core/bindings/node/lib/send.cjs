// Sends a run's request, through any redirects.
'use strict';
/** @import { FetchLike } from '../types' */
/** @import { Watch } from './watch.cjs' */

const { Interruption } = require('./watch.cjs');

const MAX_REDIRECTS = 20;
// The other redirects would turn the run into a GET of some other page.
const FOLLOWED_STATUSES = [307, 308];
// Any other header may be a credential.
const HEADERS_FOR_ANY_ORIGIN = ['accept', 'content-type'];

/**
 * @param {string} location
 * @param {URL} base
 */
function targetOf(location, base) {
  // Each character of a header is one byte, which URL would encode as UTF-8 once more.
  const escaped = location.replace(/[\x80-\xff]/g, (byte) => `%${byte.charCodeAt(0).toString(16)}`);
  const url = URL.canParse(escaped, base.href) ? new URL(escaped, base) : undefined;
  if (!url || !['http:', 'https:'].includes(url.protocol)) {
    throw new Interruption('a redirect leads to no http or https URL');
  }
  return Object.assign(url, { username: '', password: '' });
}

/**
 * @template {{ headers: Record<string, unknown> }} Request
 * @template {Omit<Awaited<ReturnType<FetchLike>>, 'body'>} Response
 * @param {Watch} watch
 * @param {(url: string, request: Request & { signal: AbortSignal }) => Promise<Response>} call It
 * follows no redirect.
 * @param {URL} url
 * @param {Request} request Its headers' names are in lower case.
 * @returns {Promise<Response>} Rejects with an Interruption if none comes. The caller hangs up.
 */
async function send(watch, call, url, request) {
  for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
    const signal = watch.beginCall();
    const response = await watch.wait(() => call(url.href, { ...request, signal }));
    const location = FOLLOWED_STATUSES.includes(response.status) && response.headers.get('location');
    if (!location) return response;
    const target = targetOf(location, url);
    if (target.origin !== url.origin) {
      const kept = Object.entries(request.headers).filter(([name]) =>
        HEADERS_FOR_ANY_ORIGIN.includes(name),
      );
      request = { ...request, headers: Object.fromEntries(kept) };
    }
    url = target;
  }
  throw new Interruption(`more than ${MAX_REDIRECTS} redirects`);
}

module.exports = { send };
