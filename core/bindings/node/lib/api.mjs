// Bundlers cannot pass on the names of a CommonJS file without being told them.
export { CATALOG, RULES } from './catalog.cjs';
export { validateFile } from './file.cjs';
export { toBeValidAGUI } from './matcher.cjs';
export {
  formatDiagnosticLine,
  formatGroupedDiagnostics,
  formatReport,
  formatReportSummary,
  toJsonReport,
  toJUnit,
  toSarif,
} from './report.cjs';
export {
  defaultRunAgentInput,
  TransportError,
  validateBody,
  validateEndpoint,
} from './transport.cjs';
export { createValidator, validateRecording } from './validator.cjs';
