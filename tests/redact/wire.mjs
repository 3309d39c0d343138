// The forms in which a planted run crosses the wire, and the ways to read words out of any bytes.
import zlib from 'node:zlib';

import { encode } from '@ag-ui/proto';

import { CARD, surface } from './planting.mjs';

// The encoder complains of each broken event.
console.warn = () => {};

const ZSTD_HEAD = Buffer.from([0x28, 0xb5, 0x2f, 0xfd, 0x00, 0x50]);
const ZSTD_BLOCK_BYTES = 7;

/** Node has no zstd. These blocks are stored as they are, but are too short to hold a word. */
function zstd(bytes) {
  const parts = [ZSTD_HEAD];
  for (let at = 0; at < bytes.length; at += ZSTD_BLOCK_BYTES) {
    const block = bytes.subarray(at, at + ZSTD_BLOCK_BYTES);
    const isLast = at + ZSTD_BLOCK_BYTES >= bytes.length;
    parts.push(Buffer.from([(block.length << 3) | isLast, 0, 0]), block);
  }
  return Buffer.concat(parts);
}

/** Reads stored blocks only. */
function unzstd(bytes) {
  const blocks = [];
  for (let at = ZSTD_HEAD.length; at + 3 <= bytes.length; at += 3 + blocks.at(-1).length) {
    if (bytes[at] & 0b110) throw new Error('a zstd block is not stored');
    blocks.push(bytes.subarray(at + 3, at + 3 + (bytes.readUIntLE(at, 3) >> 3)));
  }
  return Buffer.concat(blocks);
}

const EVEN_IF_CUT = { finishFlush: zlib.constants.Z_SYNC_FLUSH };
export const CODINGS = {
  identity: [(bytes) => bytes, (bytes) => bytes],
  gzip: [zlib.gzipSync, (bytes) => zlib.gunzipSync(bytes, EVEN_IF_CUT)],
  deflate: [zlib.deflateSync, zlib.inflateSync],
  br: [(bytes) => zlib.brotliCompressSync(bytes, { params: { 1: 2 } }), zlib.brotliDecompressSync],
  zstd: [zstd, unzstd],
};

const escaped = (unit) => `\\u${unit.charCodeAt().toString(16).padStart(4, '0')}`;

/** JSON in one of the ways that encoders spell it. */
export function spell(planter, value) {
  const json = JSON.stringify(value);
  return planter.pick([json, json.replace(/[^ -~]/g, escaped), json.replaceAll('quokka', 'q\\u0075okka')]);
}

function sseFrame(planter, event) {
  const word = planter.word();
  const json = spell(planter, event);
  const odd = planter.pick([
    `: ${word}\ndata: ${json}\n\n`,
    `event: ${word}\nid: ${word}\n${word}: ${word}\ndata:${json}\n\n`,
    `data: ${JSON.stringify(event, null, 1).replaceAll('\n', '\ndata: ')}\n\n`,
    `data: ${json}\r\n\r\n`,
    `${json}\n\n`,
    `data: ${json.slice(0, planter.between(0, json.length))}\n\n`,
    `data: ${word} ${CARD}\n\ndata: ${JSON.stringify(json)}\n\n`,
  ]);
  return planter.chance(0.05) ? odd : `data: ${json}\n\n`;
}

function protobufFrame(planter, event) {
  const word = Buffer.from(planter.word());
  const unknownField = Buffer.from([0xa2, 0x06, word.length, ...word]);
  let frame = word;
  try {
    frame = Buffer.concat([encode(event), ...(planter.chance(0.1) ? [unknownField] : [])]);
  } catch {
    // A broken event becomes a frame that is no protobuf.
  }
  const length = Buffer.alloc(4);
  length.writeUInt32BE(frame.length);
  return Buffer.concat([length, frame]);
}

const lines = (planter, values) => values.map((value) => `${spell(planter, value)}\n`).join('');
const sse = (planter, events) => events.map((event) => sseFrame(planter, event)).join('');

/** Each gives the status, the Content-Type and the body. */
export const FORMS = {
  sse: (planter, events) => [200, 'text/event-stream', sse(planter, events)],
  protobuf: (planter, events) => [
    200,
    'application/vnd.ag-ui.event+proto',
    Buffer.concat(events.map((event) => protobufFrame(planter, event))),
  ],
  lines: (planter, events) => [200, 'application/x-ndjson', lines(planter, events)],
  a2ui: (planter) => [200, 'application/jsonl', lines(planter, surface(planter))],
  page: (planter) => [502, 'text/html', `<html>\n<h1>${planter.word()}</h1>\n${CARD}</html>`],
  refusal: (planter) => [422, 'application/json', JSON.stringify(planter.value(), null, 1)],
  other: (planter) => [200, 'application/json', JSON.stringify(planter.value())],
};

export function cutUp(random, bytes, count) {
  const cuts = random.several(count, count, () => random.between(0, bytes.length)).sort((a, b) => a - b);
  return [0, ...cuts].map((start, at) => bytes.subarray(start, cuts[at])).filter(({ length }) => length);
}

const CARD_AS_DOUBLE = Buffer.from(Float64Array.of(CARD).buffer);

/** The bytes as text, with JSON's escapes undone to any depth, and the card as protobuf has it. */
export function readable(bytes) {
  const text = bytes
    .toString()
    .replace(/\\+u([0-9a-f]{4})/gi, (_, digits) => String.fromCharCode(parseInt(digits, 16)));
  return bytes.includes(CARD_AS_DOUBLE) ? `${text} ${CARD}` : text;
}

export const bytesOf = ({ text, base64 }) =>
  text === undefined ? Buffer.from(base64, 'base64') : Buffer.from(text);

/** All that a capture holds: the file itself, and its two bodies as they are and decoded. */
export function readableCapture(file) {
  const { request, response } = JSON.parse(file);
  const bodies = [
    [request.headers, bytesOf(request.body)],
    [response.headers, Buffer.concat(response.reads.map(bytesOf))],
  ].flatMap(([headers, bytes]) => [bytes, CODINGS[headers['content-encoding'] ?? 'identity'][1](bytes)]);
  const outside = file.toString().replace(/"base64": ?"[^"]*"/g, '');
  return [Buffer.from(outside), ...bodies].map(readable).join('\n');
}
