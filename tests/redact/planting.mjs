// Generated runs with marked words in every place that holds no id, type, name, key or pointer.
import { generateExchange, THREAD } from '../differential/generate.mjs';
import { mutate } from '../differential/mutate.mjs';
import { Random } from '../differential/random.mjs';
import { cut } from '../differential/values.mjs';

export const CARD = 4539148803436467;
export const WORDS = /quokka\d+y|ñandú秘密🦓|4539148803436467/g;
/** What is left of a word that was cut in two. */
export const TRACES = /quok|uokk|okka|ñand|andú|秘密|🦓|45391488|03436467/;

/** The generators take their texts and numbers from `pick`, so a word is the same in each copy. */
export class Planter extends Random {
  #count = 0;

  word() {
    return `quokka${++this.#count}y${this.chance(0.2) ? ' ñandú秘密🦓' : ''}`;
  }

  pick(items) {
    const item = super.pick(items);
    return items.includes('日本語') ? item + this.word() : item === 2.5 ? CARD : item;
  }

  /** In a value, the keys that elsewhere hold ids and types hold words. */
  value() {
    const keys = ['id', 'name', 'type', 'role', 'messageId', 'path', 'required', 'surfaceId'];
    return { ...Object.fromEntries(keys.map((key) => [key, this.word()])), cards: [CARD] };
  }

  schema() {
    const to = { type: 'string', description: this.word(), enum: [this.word()] };
    return { type: 'object', required: ['to'], properties: { to }, default: this.value() };
  }
}

export function surface(planter) {
  const word = () => planter.word();
  const action = { event: { name: word(), context: { path: word() } } };
  const components = [
    { id: 'root', component: 'Column', children: ['text', 'button', 'own', 'missing'] },
    { id: 'text', component: 'Text', text: word(), variant: word() },
    { id: 'button', component: 'Button', child: 'text', action },
    { id: 'own', component: 'Chart', content: word(), rows: [planter.value()] },
  ];
  const catalogId = 'https://a2ui.org/specification/v0_9/catalogs/basic/catalog.json';
  return [
    { createSurface: { surfaceId: 's', catalogId, theme: planter.value() } },
    { updateComponents: { surfaceId: 's', components } },
    { updateDataModel: { surfaceId: 's', path: '/user', value: planter.value() } },
  ].map((message) => ({ version: 'v0.9', ...message }));
}

function* call(planter, toolCallId, toolCallName, args, content) {
  yield { type: 'TOOL_CALL_START', toolCallId, toolCallName };
  for (const delta of cut(planter, args)) {
    yield { type: 'TOOL_CALL_ARGS', toolCallId, delta };
  }
  yield { type: 'TOOL_CALL_END', toolCallId };
  yield { type: 'TOOL_CALL_RESULT', messageId: `${toolCallId}-result`, toolCallId, content };
}

/** Events of kinds that the generators do not make. */
function rareEvents(planter) {
  const json = JSON.stringify;
  const operations = surface(planter);
  const activity = { messageId: 'surface', activityType: 'a2ui-surface' };
  const path = '/a2ui_operations/1/updateComponents/components/1/text';
  const result = json({ a2ui_operations: operations, ...planter.value() });
  const patch = [{ op: 'replace', path, value: planter.word() }];
  const text = planter.word();
  return planter.pick([
    [
      { type: 'ACTIVITY_SNAPSHOT', ...activity, content: { a2ui_operations: operations } },
      { type: 'ACTIVITY_DELTA', ...activity, patch },
    ],
    [...call(planter, 'draw', 'render_a2ui', json(operations[1].updateComponents), json(result))],
    [...call(planter, 'pay', 'pay', json(planter.value()), result)],
    [...call(planter, 'cut', 'pay', json(planter.value()).slice(0, -30), `<${text} at 0x7f3a11>`)],
    [...call(planter, 'odd', 'pay', `{'${text}': ${CARD}}`, `"${text}": ${CARD}`)],
    [{ type: 'CUSTOM', name: 'app.note', value: planter.value() }],
    [{ type: 'RAW', event: planter.value(), source: text }],
    [{ type: 'NEW_KIND', messageId: 'new', name: text, detail: planter.value() }],
    [{ type: 'STATE_DELTA', delta: [{ op: 'test', path: '/a', value: planter.value() }] }],
  ]);
}

const OPEN = new Set(['metadata', 'rawEvent', 'forwardedProps', 'payload', 'result']);
const TEXTS = new Set(['message', 'code', 'description', 'encryptedValue', 'error', 'title', 'reason']);
const HOLDERS = new Set([
  ...['input', 'messages', 'toolCalls', 'tools', 'context', 'resume'],
  ...['outcome', 'interrupts'],
]);

/** Replaces what the generators write as constants. */
function plantIn(planter, holder) {
  if (typeof holder !== 'object' || holder === null) {
    return;
  }
  const isChat = holder.role || /^TEXT_MESSAGE_(START|CHUNK)$/.test(holder.type);
  for (const [key, value] of Object.entries(holder)) {
    const isText = typeof value === 'string';
    if (OPEN.has(key)) {
      holder[key] = planter.value();
    } else if (key === 'parameters' || key === 'responseSchema') {
      holder[key] = planter.schema();
    } else if ((TEXTS.has(key) && isText) || key === 'extra') {
      holder[key] = planter.word();
    } else if (key === 'name' && isChat && /^(TEXT_|undefined)/.test(holder.type)) {
      holder[key] = 'quokka0y';
    } else if (key === 'source' && value?.value) {
      value.value = `https://example.com/${planter.word()}.png`;
    } else if (key === 'function' && value?.arguments === '{}') {
      value.arguments = JSON.stringify(planter.value());
    } else if (HOLDERS.has(key) || (key === 'content' && Array.isArray(value))) {
      [value].flat().forEach((item) => plantIn(planter, item));
    }
  }
}

/** Returns `{ request, events }`: for one in two, a broken run. */
export function plantedExchange(planter, threadId) {
  const generated = generateExchange(planter);
  let { events } = generated;
  if (planter.chance(0.5)) {
    ({ events } = mutate(planter, events));
  }
  // A mutation would take the ids inside their values for real ones, and spread them.
  events.splice(1, 0, ...planter.several(0, 2, () => rareEvents(planter)).flat());
  const { request } = generated;
  const old = { type: 'binary', mimeType: 'image/png', data: planter.word(), filename: planter.word() };
  if (planter.chance(0.2)) {
    request.messages.push({ id: 'old', role: 'user', name: '', content: [old], extra: '' });
  }
  [request, ...events].forEach((holder) => plantIn(planter, holder));
  return JSON.parse(JSON.stringify({ request, events }).replaceAll(`"${THREAD}"`, `"${threadId}"`));
}
