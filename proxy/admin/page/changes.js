// What differs between two states, or two lists of messages.
/** @import { Message } from './chat.js' */
import { isObject, written } from './json.js';

/** A side is absent where the value was added or removed.
 * @typedef {{ pointer: string, before?: string, after?: string }} Change */

/** Below this, values are compared as a whole. */
const MAX_DEPTH = 16;

/** @param {unknown} before @param {unknown} after @returns {Generator<Change>} */
export function* stateChanges(before, after, pointer = '', depth = 0) {
  const areAlike = [isObject, Array.isArray].some((is) => is(before) && is(after));
  if (!areAlike || depth === MAX_DEPTH) {
    const [was, is] = [before, after].map((value) => written(value) || undefined);
    if (was !== is) yield { pointer, before: was, after: is };
    return;
  }
  const [olds, news] = [before, after].map((value) => new Map(Object.entries(Object(value))));
  for (const key of new Set([...olds.keys(), ...news.keys()])) {
    const token = key.replaceAll('~', '~0').replaceAll('/', '~1');
    yield* stateChanges(olds.get(key), news.get(key), `${pointer}/${token}`, depth + 1);
  }
}

/** The order of members is no difference. @param {unknown} before @param {unknown} after */
export function differ(before, after) {
  return !stateChanges(before, after).next().done;
}

/**
 * A word for each message of `side` that `other` does not have in the same form and place.
 * @param {Message[]} side @param {Message[]} other @param {string} ifAbsent
 */
export function messageMarks(side, other, ifAbsent) {
  const sideIds = new Set(side.map(({ id }) => id));
  const twins = other.filter(({ id }) => sideIds.has(id));
  const byId = new Map(twins.map((twin) => [twin.id, twin]));
  let place = 0;
  return side.map((message) => {
    if (!byId.has(message.id)) return ifAbsent;
    const isInPlace = twins[place++]?.id === message.id;
    if (differ(message, byId.get(message.id))) return 'changed';
    return isInPlace ? '' : 'moved';
  });
}
