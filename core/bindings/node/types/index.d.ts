export type Severity = 'error' | 'warning' | 'info';
export type SeverityOrOff = Severity | 'off';
export type FeatureStatus = 'exercised' | 'not-exercised' | 'not-inferable';
export type FeatureMatrix = Record<string, FeatureStatus>;

export interface Diagnostic {
  rule: string;
  severity: Severity;
  message: string;
  /** From 0; -1 for the stream as a whole or the request. */
  eventIndex: number;
  specUrl: string;
  eventType?: string;
  /** RFC 6901. */
  pointer?: string;
  relatedEventIndex?: number;
  category?: string;
  blames?: 'agent' | 'client';
  /** The official client fails the run on it. */
  breaksClient?: boolean;
  /** The protocol version that the run was held to. */
  profile?: '0.x' | 'undeclared' | '1.0';
  /** Legal traffic that breaks the chat. */
  symptom?: true;
  /** From 1: the line of a capture, or the place in a list of events. */
  line?: number;
  threadId?: string;
  runId?: string;
  /** From `validateFile()`: the entry of an export, such as `entry 3 (POST /agent)`. */
  origin?: string;
}

export interface Summary {
  errors: number;
  warnings: number;
  info: number;
  /** Only above 0. Each is also counted under its severity. */
  symptoms?: number;
}

export interface SkippedRule {
  rule: string;
  reason: string;
}

export interface Report {
  diagnostics: Diagnostic[];
  summary: Summary;
  features: FeatureMatrix;
  skipped: SkippedRule[];
  eventCount: number;
  internalErrors: string[];
  /** Why part of the input went unjudged, such as a limit that it reached. */
  unchecked?: string[];
  /** Findings past the limit max-findings, which `summary` counts too. */
  omittedDiagnostics?: number;
}

/** An unknown name or value is a RangeError. */
export interface ValidatorOptions {
  /** The profile; `auto`, the default, follows what each run declares. */
  spec?: 'auto' | '0.x' | '1.0';
  /** Features that the agent is meant to use, such as `shared-state`. */
  features?: readonly string[];
  severityOverrides?: Record<string, SeverityOrOff>;
  /** The severity of symptoms; `info`, the default, fails no assertion. */
  symptoms?: SeverityOrOff;
  /** By the names of the program's flags, such as `max-event-bytes`. */
  limits?: Record<string, number>;
  /** A2UI catalogs that the request does not carry, each as an object or as JSON; not paths. */
  a2uiCatalogs?: readonly (object | string | Uint8Array)[];
}

export interface RecordingOptions extends ValidatorOptions {
  /** The RunAgentInput that the stream answers, as an object or as JSON. */
  request?: unknown;
}

export interface Validator {
  /** Judges an object or a JSON string, and returns what that found. Bad JSON is a finding. */
  feed(event: unknown): Diagnostic[];
  /** Judges the end of the stream. Later input, and a second call, are ignored. */
  finalize(): Diagnostic[];
  /** All that has been found so far. */
  report(): Report;
}

/** Events, as objects or JSON strings, or a whole JSONL or SSE capture. */
export type Recording = readonly unknown[] | string | Uint8Array;

export function createValidator(options?: RecordingOptions): Validator;
export function validateRecording(recording: Recording, options?: RecordingOptions): Report;

/**
 * Judges the contents of any file that the command reads, such as a HAR export, a capture or the
 * output of `curl -i`. It throws if the file cannot be checked at all.
 */
export function validateFile(contents: Uint8Array | string, options?: RecordingOptions): Report;

export type RuleSeverity = Severity;

/** One way of breaking a rule. */
export interface RuleCheck {
  name: string;
  trigger: string;
  severity: Record<'0.x' | 'undeclared' | '1.0', SeverityOrOff>;
  blames: 'agent' | 'client';
  breaksClient: boolean;
  specUrl: string;
}

export interface RuleDefinition {
  id: string;
  severity: Severity;
  title: string;
  category: string;
  specUrl: string;
  since: string;
  feature?: string;
  /** It applies only if `features` declares `feature`. */
  requiresFeature?: boolean;
  checkedIn: 'core' | 'transport';
  requirement: string;
  /** What the user of the app sees. */
  symptom: string;
  fix: string;
  /** It names legal traffic that breaks the chat. */
  isSymptom: boolean;
  checks: readonly RuleCheck[];
}

export interface Catalog {
  catalogVersion: string;
  spec: string;
  rules: readonly RuleDefinition[];
}

export const CATALOG: Catalog;
/** The rules of `CATALOG`, by ID. */
export const RULES: ReadonlyMap<string, RuleDefinition>;

export interface ToBeValidAGUIOptions extends RecordingOptions {
  /** No limit by default. */
  maxWarnings?: number;
}

/** The matcher, for `expect.extend()`. */
export function toBeValidAGUI(
  received: unknown,
  options?: ToBeValidAGUIOptions,
): { pass: boolean; message: () => string };

export type FetchLike = (
  url: string,
  init: {
    method: string;
    headers: Record<string, string>;
    body?: string;
    signal: AbortSignal;
    redirect: 'manual';
  },
) => Promise<{
  status: number;
  headers: { get(name: string): string | null };
  body: ByteStream | null;
}>;

/** A Node or web stream, or any other async iterable. */
export type ByteStream = AsyncIterable<Uint8Array | string> | ReadableStream<Uint8Array>;

export interface TransportOptions {
  validator?: ValidatorOptions;
  headers?: Record<string, string>;
  /** The RunAgentInput, in place of `defaultRunAgentInput()`. */
  input?: unknown;
  method?: 'POST' | 'GET';
  /** The longest silence that draws no finding; 30,000 by default. */
  keepaliveWindowMs?: number;
  /** How long a run may go without an event before it hangs; 30,000 by default. */
  stallWindowMs?: number;
  /** For the whole exchange; none by default. */
  timeoutMs?: number;
  signal?: AbortSignal;
  fetchImpl?: FetchLike;
  /** A clock in milliseconds, in place of `performance.now()`. */
  now?: () => number;
  /** The body is a recording, so its timing says nothing. */
  recorded?: boolean;
  /** Called as soon as each finding is made. */
  onDiagnostic?: (diagnostic: Diagnostic) => void;
}

export interface TransportResult {
  report: Report;
  /** Null from `validateBody()`. */
  status: number | null;
  contentType: string | null;
  eventCount: number;
  /** Why the body did not come to its proper end. */
  transportError?: string;
}

/** There is no stream to judge: the endpoint is unreachable, or its status is not 2xx. */
export class TransportError extends Error {
  constructor(message: string, status?: number);
  status?: number;
}

export function defaultRunAgentInput(): Record<string, unknown>;
/** Starts a run at `url` and judges its stream as it arrives. */
export function validateEndpoint(
  url: string | URL,
  options?: TransportOptions,
): Promise<TransportResult>;
/** Judges a body that the caller fetched. Without a `contentType` it counts as a recording. */
export function validateBody(
  body: ByteStream,
  contentType?: string | null,
  options?: TransportOptions,
): Promise<TransportResult>;

export interface PrettyOptions {
  color?: boolean;
}

export interface JsonReportDocument extends Report {
  tool: { name: string; version: string };
  target?: string;
}

export type SarifLevel = 'error' | 'warning' | 'note';

export interface SarifResult {
  ruleId: string;
  level: SarifLevel;
  message: { text: string };
  locations: {
    physicalLocation: { artifactLocation: { uri: string }; region: { startLine: number } };
  }[];
  properties?: { symptom: true };
}

export interface SarifRule {
  id: string;
  helpUri: string;
  shortDescription: { text: string };
  defaultConfiguration: { level: SarifLevel };
  properties: { tags: string[] };
}

export interface SarifLog {
  $schema: string;
  version: '2.1.0';
  runs: {
    tool: { driver: { name: string; version: string; informationUri: string; rules: SarifRule[] } };
    results: SarifResult[];
  }[];
}

export interface SarifOptions {
  /** The recording's path; without it, results have no location. */
  artifactUri?: string;
  /** Ignored: the log names this library's version. */
  toolVersion?: string;
}

export function formatDiagnosticLine(diagnostic: Diagnostic, options?: PrettyOptions): string;
export function formatGroupedDiagnostics(
  diagnostics: readonly Diagnostic[],
  options?: PrettyOptions,
): string;
export function formatReport(report: Report, options?: PrettyOptions): string;
export function formatReportSummary(report: Report, options?: PrettyOptions): string;
export function toJsonReport(report: Report, options?: { target?: string }): JsonReportDocument;
export function toSarif(report: Report, options?: SarifOptions): SarifLog;
export function toJUnit(report: Report, options?: { name?: string }): string;
