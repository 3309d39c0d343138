// Messages as a chat. An attachment is named, and never fetched or drawn.
/** @import { Exchange, Finding } from './api.js' */
/** @import { Child } from './dom.js' */
/** @import { Drawings } from './drawings.js' */
/** @import { Landmarks } from './landmarks.js' */
import { el, text } from './dom.js';
import { eventLink } from './finding.js';
import { asText, isObject, itemsOf, membersOf } from './json.js';
import { isWhole, longText, wholeLink } from './long-text.js';
import { drawingView } from './outline.js';
import { counted, duration } from './words.js';

/** @typedef {Record<string, unknown>} Message */
/**
 * @typedef {object} Setting
 * @property {string} key tells this chat from others in the same view
 * @property {Exchange} exchange
 * @property {Landmarks} [landmarks]
 * @property {Map<unknown, Message[]>} [results] by call, to be shown with it
 * @property {Drawings} [drawings]
 * @property {Set<Finding>} [placed] gains the findings that stand in an outline
 */

const ROLES = ['user', 'assistant', 'tool', 'reasoning', 'activity', 'system', 'developer'];
/** Frontends fold these away, or leave them out. */
const FOLDED_ROLES = ['reasoning', 'system', 'developer'];
const MAX_ITEMS = 200;
/** More of a long thread's past would push this run off the screen. */
const MAX_EARLIER = 7;
const MAX_LABEL = 300;

/** @param {unknown} value */
function label(value) {
  const words = asText(value);
  return words.length > MAX_LABEL ? `${words.slice(0, MAX_LABEL)}…` : words;
}

/** Only the last of very many are drawn, until the reader asks for all.
 * @template T @param {T[]} items @param {string} key @param {string} noun
 * @param {(item: T, place: number) => Child | Child[]} draw
 * @param {number} [from] the first that is worth drawing */
export function latest(items, key, noun, draw, from = 0) {
  const first = isWhole(key) ? 0 : Math.max(items.length - MAX_ITEMS, from, 0);
  return [
    first > 0 && wholeLink(key, `Show ${counted(first, `earlier ${noun}`)}`),
    ...items.slice(first).flatMap((item, i) => draw(item, first + i)),
  ];
}

/** @param {Message} part */
function attachment(part) {
  const source = membersOf(part.source);
  const data = source.type === 'data' ? source.value : part.data;
  const facts = [
    part.filename ?? membersOf(part.metadata).filename,
    source.mimeType ?? part.mimeType,
    data === undefined ? (source.value ?? part.url) : counted(asText(data).length, 'character'),
  ];
  const words = facts.filter(Boolean).map(label).join(' · ');
  return text('p.attachment', text('span.chip', label(part.type) || 'attachment'), ` ${words}`);
}

/** @param {unknown} value @param {string} key @param {string} selector for its text */
function content(value, key, selector) {
  if (isObject(value)) return [longText('pre', key, asText(value))];
  if (!Array.isArray(value)) return [!!asText(value) && longText(selector, key, asText(value))];
  return latest(value, key, 'part', (part, i) => {
    if (isObject(part) && part.type !== 'text') return attachment(part);
    return longText(selector, `${key}p${i}`, asText(isObject(part) ? part.text : part));
  });
}

/** The outlines of the surfaces that it brought, or else what it holds.
 * @param {Message} holder @param {string} key @param {Setting} setting @param {Child[]} raw */
function drawnOr(holder, key, setting, raw) {
  const drawing = setting.drawings?.get(holder);
  return drawing ? [drawingView(drawing, key, setting, raw)] : raw;
}

/** @param {Message} result @param {string} key @param {Setting} setting */
function resultBody(result, key, setting) {
  return [
    ...drawnOr(result, key, setting, content(result.content, key, 'pre')),
    !!result.error && longText('p.failure', `${key}e`, asText(result.error)),
  ];
}

/** @param {Message} call @param {string} key @param {Setting} setting */
function callCard(call, key, setting) {
  const { exchange, landmarks, results } = setting;
  const { name, arguments: args } = membersOf(call.function);
  const answers = results?.get(call) ?? [];
  const times = landmarks?.calls.get(asText(call.id));
  const tookMs =
    answers.length && times?.answeredMs !== undefined
      ? times.answeredMs - times.calledMs
      : undefined;
  const raw = asText(args) ? longText('pre', key, asText(args)) : text('span.faint', 'none');
  return text(
    'div.call',
    text(
      'p.call-head',
      text('strong.mono', label(name)),
      text(
        'span.facts',
        tookMs !== undefined && text('span.took', `took ${duration(tookMs)}`),
        !!results && !answers.length && text('span.unanswered', 'no result'),
        times && text('span', eventLink(exchange, times.index)),
      ),
    ),
    text(
      'dl',
      text('dt', 'Arguments'),
      text('dd', drawnOr(call, key, setting, [raw])),
      answers.flatMap((result, i) => {
        return [text('dt', 'Result'), text('dd', resultBody(result, `${key}r${i}`, setting))];
      }),
    ),
  );
}

/** @param {Message} message @param {number} place @param {Setting} setting
 * @param {Child} [badge] */
export function messageView(message, place, setting, badge) {
  const key = `${setting.key}${place}`;
  const role = ROLES.find((each) => each === message.role) ?? 'other';
  const name = message.name ?? message.activityType ?? message.toolCallId;
  const head = [
    text('span.role', role === 'tool' ? 'tool result' : label(message.role)),
    !!name && text('span', label(name)),
    text('span.mono', label(message.id)),
    badge,
  ];
  const calls = itemsOf(message.toolCalls).map(membersOf);
  const body = [
    ...(role === 'tool'
      ? resultBody(message, key, setting)
      : drawnOr(message, key, setting, content(message.content, key, 'p.words'))),
    ...latest(calls, `${key}c`, 'call', (call, i) => callCard(call, `${key}c${i}`, setting)),
  ];
  const shown = body.some(Boolean) ? body : [text('p.faint', 'empty')];
  return el(
    `li.message.from-${role}`,
    { 'data-key': key },
    FOLDED_ROLES.includes(role) && !badge
      ? text('details', text('summary.sender', head), shown)
      : [text('p.sender', head), ...shown],
  );
}

/** A result is shown with the latest call before it that has its id. @param {Message[]} messages */
function pairResults(messages) {
  /** @type {Map<unknown, Message[]>} */
  const results = new Map();
  /** @type {typeof results} */
  const byId = new Map();
  const rest = messages.filter((message) => {
    for (const call of itemsOf(message.toolCalls)) {
      /** @type {Message[]} */
      const answers = [];
      results.set(call, answers);
      byId.set(membersOf(call).id, answers);
    }
    const answers = message.role === 'tool' ? byId.get(message.toolCallId) : undefined;
    answers?.push(message);
    return !answers;
  });
  return { results, rest };
}

/** @param {Message[]} messages @param {Setting} setting
 * @param {Message[]} [earlier] those of the request, which a line sets apart from the rest */
export function chatView(messages, setting, earlier = []) {
  const { results, rest } = pairResults(messages);
  const earlierIds = new Set(earlier.map(({ id }) => id));
  const firstNew = rest.findLastIndex(({ id }) => earlierIds.has(id)) + 1;
  const draw = (/** @type {Message} */ message, /** @type {number} */ place) => [
    place > 0 && place === firstNew && el('li.divider', { 'data-key': 'run' }, 'This run'),
    messageView(message, place, { ...setting, results }),
  ];
  const [more, ...items] = latest(rest, setting.key, 'message', draw, firstNew - MAX_EARLIER);
  return text('ol.chat', more && text('li', more), items);
}
