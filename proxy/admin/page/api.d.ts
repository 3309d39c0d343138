// What the routes under /live/ give. Times are in milliseconds from the start of the exchange.

export type Severity = 'error' | 'warning' | 'info';

export interface Counts {
  errors: number;
  warnings: number;
  info: number;
  /** Only above 0. The proxy counts each under its severity too. */
  symptoms?: number;
}

export interface Summary extends Counts {
  /** When it began, in microseconds since 1970. */
  id: number;
  requestId: string;
  method: string;
  path: string;
  route: string;
  threadId?: string;
  runId?: string;
  startedUnixMs: number;
  durationMs: number;
  open: boolean;
  status?: number;
  outcome?: string;
  validated: boolean;
  reason?: string;
  skipped: boolean;
  /** A run that ended in run_error, truncated, http_error or upstream_unreachable. */
  failed?: true;
  /** A warning, an error, a symptom or a failed run. */
  problem?: true;
  /** A finding says that the official client fails the run, whatever the outcome. */
  breaksClient?: true;
  /** Its bodies are kept, so the routes of a recorded exchange answer. Never while it is open. */
  recorded?: true;
  /** The proxy died while it was open, so it has no outcome. */
  unfinished?: true;
  events: number;
  rules: Record<string, Severity>;
}

export interface Listing {
  exchanges: Summary[];
  /** Older ones may pass the filters too. */
  more: boolean;
  /** With `more`: pass it as `before` to go on. A search looks through a bounded number at a
   * time, so this may come with few exchanges or none. */
  next?: number;
  open: number;
  kept: number;
  bytes: number;
  payloads: boolean;
  record: 'off' | 'problems' | 'all';
  /** The history is in a file. */
  persistent: boolean;
  /** When the oldest exchange of the history began. */
  oldestUnixMs?: number;
  /** Exchanges that the history has lost since the proxy started. */
  lost: number;
  /** A sentence, while the history cannot be written. */
  fault?: string;
}

export interface Band {
  /** Absent from a last band that holds events of any type. */
  type?: string;
  index: number;
  count: number;
  firstMs: number;
  lastMs: number;
}

export interface Finding {
  rule: string;
  severity: Severity;
  message: string;
  eventIndex: number;
  eventType?: string;
  pointer?: string;
  relatedEventIndex?: number;
  specUrl?: string;
  blames: 'agent' | 'client';
  breaksClient: boolean;
  symptom?: true;
  eventsBefore: number;
  foundMs: number;
}

export interface Payload {
  eventIndex: number;
  /** If it is cut, it still has the members that findings point at. */
  text: string;
  bytes: number;
  cut: boolean;
}

export type CaptureResult =
  'whole' | 'cut' | 'too_large' | 'no_memory' | 'backlog' | 'write_failed';

export interface Exchange extends Summary {
  responseMs?: number;
  /** The file of --capture, while it exists. */
  capture?: string;
  /** If a file was due. With `whole` or `cut` and no `capture`, the file has been deleted. */
  captureResult?: CaptureResult;
  /** The same for --record. It is `recorded` if this is `whole` or `cut`. */
  recordResult?: CaptureResult;
  traceId?: string;
  /** Thread and run ids that came before `threadId` and `runId`. */
  earlierIds: string[];
  features: string[];
  bands: Band[];
  findings: Finding[];
  payloads: Payload[];
  skips: string[];
  failures: string[];
}

export interface RouteTotals {
  route: string;
  exchanges: number;
  validated: number;
  rules: Record<string, Counts>;
  /** Exchanges that exercised each; null where a stream cannot show it. */
  features: Record<string, number | null>;
}

export interface Totals {
  routes: RouteTotals[];
  /** When the history began to count. */
  sinceUnixMs: number;
}

// The routes of a recorded exchange.

/** /live/conversation?id=&event=: after that event, or at the end. Event -1 is the request. */
export interface Conversation {
  /** As the official client holds them. */
  messages: Record<string, unknown>[];
  state: unknown;
}

/** What brought a surface, by its place in the Conversation of the same moment. A bare A2UI
 * stream has none of these. */
export interface Carrier {
  messageIndex?: number;
  messageId?: string;
  /** For the arguments of a call of that message. */
  toolCallIndex?: number;
  toolCallId?: string;
}

export type RowFinding = Omit<Finding, 'eventsBefore' | 'foundMs'>;

/** A binding has neither `text` nor `value` if it is blank, or its data is not known. */
export interface RowValue {
  name: string;
  /** A string. */
  text?: string;
  /** Any other value as JSON, or in words such as `an array of 3`. It may be cut. */
  value?: string;
  /** Of a binding or a template. */
  path?: string;
  /** The data has nothing at the path. */
  blank?: true;
}

/** One component where it is drawn, or only a note. */
export interface Row {
  /** From 0. Its parent is the last row before it with a lower depth. */
  depth: number;
  id?: string;
  type?: string;
  note?: string;
  values: RowValue[];
  /** How many properties did not fit into `values`. */
  moreValues?: number;
  findings: RowFinding[];
}

/** As a message or a call left it. */
export interface Surface extends Carrier {
  surfaceId: string;
  note?: string;
  /** It looks as it did when it was last listed, and so has no rows. */
  unchanged?: true;
  findings: RowFinding[];
  rows: Row[];
}

/** What a message or a call holds besides its outlines. */
export interface LeftOut extends Carrier {
  /** A limit has cut an outline. */
  cut?: true;
  /** Broken A2UI messages, those that concern no surface, and members beside the list. */
  parts: unknown[];
}

/** /live/surfaces?id=&event= */
export interface Surfaces {
  surfaces: Surface[];
  leftOut: LeftOut[];
}

export interface RecordedEvent {
  index: number;
  /** `unknown` if it has no type of AG-UI. */
  type: string;
  atMs: number;
  /** The whole payload, as JSON for protobuf. Absent for a frame that cannot be decoded. */
  text?: string;
}

/** /live/events?id=&from=&count=: from 0 and 200 by default. Large events may make it fewer. */
export interface RecordedEvents {
  events: RecordedEvent[];
  total: number;
}

export interface RecordedMessage {
  headers: Record<string, string>;
  /** Decompressed. A response has it only if it had no events, such as an error page. */
  body?: string;
  cut: boolean;
}

/** /live/request?id= */
export interface RecordedRequest {
  request: RecordedMessage & { method: string; path: string };
  response: (RecordedMessage & { status: number }) | null;
}

export interface Rule {
  title: string;
  requirement: string;
  symptom?: string;
  fix?: string;
  isSymptom?: true;
  /** As info, it says the same of every run. */
  describesAgent?: true;
  specUrl: string;
}

export type Rules = Record<string, Rule>;
