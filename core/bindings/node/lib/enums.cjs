// The enums of agui/validate.h.
'use strict';

const Source = { ENDPOINT: 1, RECORDING: 2 };
const Ending = { COMPLETE: 0, BROKEN: 1, ABANDONED: 2 };
const Format = { TEXT: 0, GROUPED: 1, SUMMARY: 2, JSON: 3, SARIF: 4, JUNIT: 5 };
const Severity = { ERROR: 3 };
const Stream = { OUTPUT: 1, ERROR: 2 };
const FileKind = { MISSING: 0, REGULAR: 1, FOLDER: 2, TERMINAL: 3, OTHER: 4 };
const Read = { FAILED: -1, AGAIN: -2 };
const Status = { CALLS: -1, CANNOT_CHECK: 2 };

module.exports = { Ending, FileKind, Format, Read, Severity, Source, Status, Stream };
