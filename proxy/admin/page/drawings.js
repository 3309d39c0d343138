// Which A2UI surfaces belong to which message or call of a conversation.
/** @import { Carrier, Conversation, Exchange, LeftOut } from './api.js' */
/** @import { RowFinding, Surface, Surfaces } from './api.js' */
import { asText, itemsOf, membersOf } from './json.js';

/** @typedef {{ surfaces: Surface[], leftOut?: LeftOut }} Drawing */
/** By the message or the call itself, and by BARE. @typedef {Map<unknown, Drawing>} Drawings */

/** Stands for a stream of A2UI alone, which has no messages. */
export const BARE = Symbol('bare A2UI');

/** Asking for the surfaces costs the proxy a replay, which most chats can do without.
 * @param {Conversation} conversation */
export function mayHaveSurfaces({ messages }) {
  const carries = (/** @type {Record<string, unknown>} */ message) =>
    message.activityType === 'a2ui-surface' ||
    (message.role === 'tool' && asText(message.content).includes('a2ui_operations')) ||
    itemsOf(message.toolCalls).some((call) => {
      return membersOf(membersOf(call).function).name === 'render_a2ui';
    });
  return !messages.length || messages.some(carries);
}

/** @param {Conversation} conversation @param {Carrier} carrier */
function holderOf({ messages }, { messageIndex, toolCallIndex }) {
  if (messageIndex === undefined) return BARE;
  const message = messages[messageIndex];
  return toolCallIndex === undefined ? message : itemsOf(message?.toolCalls)[toolCallIndex];
}

/** @param {Conversation} conversation @param {Surfaces} answer for the same moment */
export function drawingsOf(conversation, { surfaces, leftOut }) {
  /** @type {Drawings} */
  const drawings = new Map();
  for (const surface of surfaces) {
    const holder = holderOf(conversation, surface);
    const drawing = drawings.get(holder) ?? { surfaces: [] };
    drawings.set(holder, drawing);
    drawing.surfaces.push(surface);
  }
  for (const each of leftOut) {
    const drawing = drawings.get(holderOf(conversation, each));
    if (drawing) drawing.leftOut = each;
  }
  return drawings;
}

/** A replay finds again what the exchange has listed, unless the history had no room for it.
 * @param {Exchange} exchange @param {RowFinding} finding */
export function listedAs({ findings }, { rule, eventIndex, pointer = '', message }) {
  const alike = findings.filter((each) => {
    return each.rule === rule && each.eventIndex === eventIndex && (each.pointer ?? '') === pointer;
  });
  return alike.find((each) => each.message === message) ?? alike[0];
}

/** Those of the exchange's findings that have a place in an outline.
 * @param {Exchange} exchange @param {Drawings | undefined} drawings */
export function drawnFindings(exchange, drawings) {
  const surfaces = [...(drawings?.values() ?? [])].flatMap((drawing) => drawing.surfaces);
  const holders = surfaces.flatMap((surface) => [surface, ...surface.rows]);
  const findings = holders.flatMap((holder) => holder.findings);
  return new Set(findings.map((each) => listedAs(exchange, each)));
}
