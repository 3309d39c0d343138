// What proxy/admin/live_json.c writes. Times are in milliseconds from the start of the exchange.

export type Severity = 'error' | 'warning' | 'info';

export interface Counts {
  errors: number;
  warnings: number;
  info: number;
  /** Only above 0. The proxy counts each under its severity too. */
  symptoms?: number;
}

export interface Summary extends Counts {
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
  events: number;
  rules: Record<string, Severity>;
}

export interface Listing {
  exchanges: Summary[];
  more: boolean;
  open: number;
  kept: number;
  bytes: number;
  payloads: boolean;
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
  text: string;
  bytes: number;
  cut: boolean;
}

export interface Exchange extends Summary {
  responseMs?: number;
  /** The file, once it has been written. */
  capture?: string;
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
