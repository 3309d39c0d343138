// Asks the proxy's routes.

/**
 * The body, or else the sentence with which the proxy refused.
 * @template T
 * @typedef {{ status: number, body?: T, error?: string }} Answer
 */
/** @typedef {Record<string, string | number | undefined>} Query */

const PATIENCE_MS = 10_000;

export class NoAnswer extends Error {}
export class TokenNeeded extends NoAnswer {}

/** fetch refuses a URL with credentials, which a relative one would take from the page's.
 * @param {string} route @param {Query} query */
export function urlOf(route, query) {
  const url = new URL(`live/${route}`, location.origin + location.pathname);
  for (const [name, value] of Object.entries(query)) {
    if (value !== undefined && value !== '') url.searchParams.set(name, String(value));
  }
  return url.href;
}

/**
 * Throws NoAnswer if the proxy does not answer.
 * @template T
 * @param {string} route @param {Query} query
 * @returns {Promise<Answer<T>>}
 */
export async function ask(route, query = {}, patienceMs = PATIENCE_MS) {
  const fail = () => Promise.reject(new NoAnswer());
  const signal = AbortSignal.timeout(patienceMs);
  const response = await fetch(urlOf(route, query), { signal }).catch(fail);
  const { status } = response;
  if (status === 401) throw new TokenNeeded();
  const body = await response.json().catch(fail);
  return response.ok ? { status, body } : { status, error: String(body.error) };
}
