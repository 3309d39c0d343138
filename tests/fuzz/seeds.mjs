// Writes FOLDER/TARGET/, the seeds of each target, and FOLDER/dictionary, from the fixtures.
// Usage: node tests/fuzz/seeds.mjs FOLDER
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { brotliCompressSync, deflateRawSync, deflateSync, gzipSync } from "node:zlib";

import { encode } from "@ag-ui/proto";

import { Random } from "../differential/random.mjs";
import { randomSchema } from "../json_schema/schemas.mjs";
import { valueNear } from "../json_schema/values.mjs";
import { eventMakers, seededRandom } from "../protobuf/events.mjs";
import { bytesOf, readProjectFile, scenarios } from "./scenarios.mjs";

const SEPARATOR = "\x1e\x1f";
const NO_LIMIT = 255;
const PROTOBUF = "application/vnd.ag-ui.event+proto";

/** A number is one byte. */
const join = (...items) =>
  Buffer.concat(items.map((item) => (typeof item === "number" ? Buffer.of(item) : Buffer.from(item))));
const parts = (...items) => join(...items.flatMap((item) => [SEPARATOR, item]).slice(1));
const every = (step, items) => items.filter((_, i) => i % step === 0);
const json = JSON.stringify;
const lines = (events) => events.map((event) => `${json(event)}\n`).join("");

const madeEvents = [...eventMakers(seededRandom(1)).values()].flatMap((make) =>
  Array.from({ length: 6 }, make),
);
const protobufFrames = madeEvents.map((event) => encode(event));
const protobufBody = (frames) =>
  join(...frames.flatMap((frame) => [0, 0, frame.length >> 8, frame.length, frame]));
const sample = every(12, scenarios).filter(({ events }) => events.length > 0);

// Node 20 has no zstd, so this is a frame with one raw block.
const zstd = (bytes) =>
  join(0x28, 0xb5, 0x2f, 0xfd, 0, 0x20, (bytes.length << 3) | 1, bytes.length >> 5, 0, bytes);
const CODINGS = [
  ["gzip", gzipSync],
  ["deflate", deflateSync],
  ["deflate", deflateRawSync],
  ["br", brotliCompressSync],
  ["zstd", zstd],
  ["gzip, br", (bytes) => brotliCompressSync(gzipSync(bytes))],
];

function jsonSeeds() {
  const texts = (events) => events.map((event) => json(event));
  return [
    ...sample.map(({ events }) => join(64, parts(...texts(events)))),
    ...every(2, madeEvents).map((event) => join(64, parts(...texts([event, event, event])))),
    join(3, String.raw`[-0.5e+3, "\ud83d\ude00\ud83d\u0000\/", {"a": [[]], "a": 1e999}, true]`),
  ];
}

function framingSeeds() {
  const odd = scenarios.filter(({ stream }) => stream.some((step) => typeof step === "string"));
  return [
    ...odd.map(({ body }, i) => join(0, i, i % 2, 0, body)),
    ...every(4, sample).map(({ events }, i) => join(0, i, 2, i % 2 ? 60 : 0, lines(events))),
    join(0, 1, 3, 40, protobufBody(protobufFrames.slice(0, 4))),
    ...CODINGS.flatMap(([name, compress], i) => [
      join(1, i, parts(name, compress(sample[i].body))),
      join(2, i, i, sample[i].body),
    ]),
    join(1, 3, parts("gzip, gzip", gzipSync(gzipSync(Buffer.alloc(5 << 20))))),
  ];
}

function patchSeeds() {
  return scenarios.flatMap(({ request, events }) => {
    const snapshot = events.find((event) => event.type === "STATE_SNAPSHOT")?.snapshot;
    const steps = events.flatMap((event) => (event.type === "STATE_DELTA" ? event.delta : []));
    const document = snapshot ?? request?.state ?? {};
    return steps.length > 0 ? [join(255, 16, parts(json(document), json(steps)))] : [];
  });
}

function schemaSeeds() {
  const random = new Random("seeds");
  const pairs = random.several(300, 300, () => randomSchema(random)).map((root) => [root, valueNear(random, root)]);
  const formats = ["date", "time", "date-time", "uri", "email"].map((format) => ({ format }));
  return [
    ...pairs,
    [{ oneOf: formats }, "2026-01-01T12:00:00Z"],
    [{ $id: "a", items: [{ $id: "b", $ref: "#" }, { $ref: "a#/items/0", nullable: true }] }, [1, 2]],
    [{ properties: { label: true }, required: ["label"], additionalProperties: false }, { lable: 1 }],
  ].map(([schema, value], i) => join(i, parts(json(schema), json(value))));
}

function textSeeds() {
  const config = readProjectFile("config/example.json");
  const diagnostic = {
    rule: "AGUI007",
    severity: "error",
    message: "step 'a' <is> open",
    specUrl: "https://spec.test/#a",
    eventIndex: 2,
    relatedEventIndex: 1,
    eventType: "RUN_FINISHED",
    pointer: "/a",
    line: 3,
    origin: "entry 1",
  };
  const report = json({
    target: "a b.jsonl",
    diagnostics: [diagnostic],
    summary: { errors: 2, warnings: 0, info: 0 },
    skipped: [{ rule: "AGUI506", reason: "no timing" }],
    features: { "shared-state": "exercised" },
    unchecked: ["too large"],
    internalErrors: ["none"],
    eventCount: 3,
  });
  const bySelector = [
    [join(1, "5;a=b\r\nhello\r\nA\r\n0123456789\r\n0\r\nTrailer: x\r\n\r\n")],
    [
      join(200, "HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 200 OK\r\nContent-Length: 5\r\nA: b\r\n c\r\n\r\n"),
      join(200, "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\nConnection: a\r\nA: b\r\n\r\n"),
      join(201, "HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\n\r\n"),
    ],
    [
      parts("POST", "/a?b", "Host", "a.test", "Content-Length", "5", "X-Forwarded-For", "::1"),
      parts("GET", "/", "Host", "a.test", "Upgrade", "websocket", "Connection", "upgrade"),
      parts("OPTIONS", "*", "Host", "a.test", "Transfer-Encoding", "chunked", "Accept", ""),
    ],
    [parts("http://a.test:8000/b/", "/c?d"), parts("https://user:word@[::1]/b?c#d", "/")],
    ["localhost:9464", "[::1]:9464", "127.0.0.1", "admin.test"],
    ["text/event-stream; charset=utf-8", "text/*;q=0.0, */*", "application/json"],
    ["2026-01-01T12:00:00.123Z", "2024-02-29T23:59+05:30"],
    ["é漢😀\u202e\x1b[0m\u0085"],
    [0, 1, 2, 3, 4, 5].map((format) => join(format, report)),
    [
      join(0, parts(config, "--config", "config.json")),
      join(0, parts("", "--listen=[::1]:80", "--max-ids", "2K", "--keepalive-window=0.5")),
      join(1, parts(config, "--config=a", "--rule=AGUI506=off,AGUI1=info", "--json", "--", "-")),
    ],
  ];
  return bySelector.flatMap((inputs, selector) => inputs.map((input) => join(selector, input)));
}

function harOf({ requestText, body, events }, variant) {
  const headers = (type) => [{ name: "Content-Type", value: type }];
  const contents = [{ text: body.toString() }, { text: body.toString("base64"), encoding: "base64" }, {}];
  const entry = {
    startedDateTime: "2026-01-01T12:00:00.000Z",
    request: {
      method: "POST",
      url: "http://a.test/agent",
      headers: headers("application/json"),
      postData: { text: requestText },
    },
    response: { status: 200, headers: headers("text/event-stream"), content: contents[variant] },
    _eventSourceMessages: variant === 2 ? events.map((event) => ({ data: json(event) })) : undefined,
  };
  return json({ log: { version: "1.2", entries: [entry] } }, null, variant);
}

function devToolsExportOf({ events }) {
  const input = { threadId: "t1", runId: "r1", messages: [] };
  return lines([
    { kind: "header", schemaVersion: 1, redacted: events.length % 2 ? ["text"] : [] },
    { kind: "request", connId: "c", tMs: 0, method: "POST", url: "/agent", input },
    { kind: "keepalive", connId: "c", tMs: 1, comment: "ping" },
    ...events.map((event, tMs) => ({ kind: "event", connId: "c", tMs, event })),
  ]);
}

function formsSeeds() {
  const head = (fields) => `HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\n${fields}\r\n`;
  const forms = [
    ({ body }) => body,
    ({ events }) => `\ufeff${lines(events)}`,
    ({ events }) => json(events, null, 1),
    ({ events }) => json({ messages: events }),
    ({ events }) => events.map((event) => json(event, null, 1)).join("\n"),
    ({ body }) => join("$ curl -i\nHTTP/1.1 100 Continue\r\n\r\n", head(""), body),
    ({ body }) => join(head("Content-Encoding: gzip\r\n"), gzipSync(body)),
    ({ body }) => join(head(`Content-Length: ${body.length}\r\n`), body),
    ({ body }) =>
      join(head("Transfer-Encoding: chunked\r\n"), `${body.length.toString(16)}\r\n`, body, "\r\n0\r\n\r\n"),
    ...[0, 1, 2].map((variant) => (scenario) => harOf(scenario, variant)),
    devToolsExportOf,
  ];
  return [
    ...sample.map((scenario, i) => forms[i % forms.length](scenario)),
    readProjectFile("tests/e2e/samples/capture-v1.json"),
  ].map((file, i) => join(i, i, 0, file));
}

const time = (letter, ms = 0) => join(letter, ms, ms >> 8, ms >> 16, ms >> 24);
const head = (letter, ...values) => letter + values.map((value) => value || "").join("\n");

function callsOfStep(step) {
  const letter = { wait: "W", tick: "T", stall: "S" }[step[0]];
  if (bytesOf(step)) return [join("D", bytesOf(step))];
  return letter ? [time(letter, step[1])] : step[0] === "payload" ? [`P${step[1]}`] : [];
}

function callsOf({ source, afterMs, requestHead: q, requestText, responseHead: h, stream, ending }) {
  const heads = [
    head("Q", q.method, q.target, q.contentType, q.contentEncoding, q.accept),
    `B${requestText}`,
    "E",
    time("W", h.afterMs),
    head("H", h.status, h.contentType, h.contentEncoding, h.hasContentLength),
  ];
  return [
    time("W", afterMs),
    join("N", ["traffic", "endpoint", "recording"].indexOf(source)),
    ...(source === "recording" ? [] : heads),
    ...stream.flatMap(callsOfStep),
    join("F", ["complete", "broken", "abandoned", "unreachable"].indexOf(ending)),
  ];
}

function coreSeeds() {
  const encoded = (scenario, responseHead, body) => ({
    ...scenario,
    responseHead: { ...scenario.responseHead, ...responseHead },
    stream: [["hex", body.toString("hex")]],
  });
  return [
    ...scenarios,
    ...CODINGS.map(([contentEncoding, compress], i) =>
      encoded(sample[i], { contentEncoding }, compress(sample[i].body)),
    ),
    ...every(6, protobufFrames).map((frame) =>
      encoded(sample[0], { contentType: PROTOBUF }, protobufBody([encode(sample[0].events[0]), frame])),
    ),
  ].map((scenario, i) => {
    const profile = scenario.profile ? ["auto", "1.0", "0.x"].indexOf(scenario.profile) : i % 4;
    const limit = i % 5 === 0 ? (i / 5) % 16 : NO_LIMIT;
    const calls = [...scenario.earlier, scenario].flatMap(callsOf);
    return join(i >> 2, i, profile, scenario.features ? 255 : 0, limit, 1 + (i % 23), parts(...calls));
  });
}

/** The keys and short words of the events, and syntax that a changed byte seldom gives. */
function dictionary() {
  const words = new Set([
    ...[SEPARATOR, "data: ", "\n\n", "\r\n", "\ufeff", "\\u0000", "\\ud83d", "\\ude00", "1e999"],
    ...["null", "true", "false", "{}", "[]", "~0", "~1", "/-", "/0", "/**", "\u202e", "\x1b"],
  ]);
  json([madeEvents, scenarios.map(({ events, request }) => [events, request])], (key, value) => {
    if (/^[a-z]\w+$/i.test(key)) words.add(`"${key}":`);
    if (["type", "op", "role", "component"].includes(key) && /^\w+$/.test(value)) words.add(json(value));
    return value;
  });
  const escaped = (word) => Buffer.from(word).toString("hex").replace(/../g, "\\x$&");
  return [...words].map((word) => `"${escaped(word)}"\n`).join("");
}

const folder = process.argv[2];
const seeds = {
  core: coreSeeds(),
  forms: formsSeeds(),
  framing: framingSeeds(),
  json: jsonSeeds(),
  patch: patchSeeds(),
  protobuf: protobufFrames,
  schema: schemaSeeds(),
  text: textSeeds(),
};
for (const [target, inputs] of Object.entries(seeds)) {
  rmSync(`${folder}/${target}`, { recursive: true, force: true });
  mkdirSync(`${folder}/${target}`, { recursive: true });
  inputs.forEach((input, i) => writeFileSync(`${folder}/${target}/${i}`, input));
}
writeFileSync(`${folder}/dictionary`, dictionary());
