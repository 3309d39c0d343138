// The same cases for Vitest and Jest.
const { readFileSync } = require('node:fs');

const healthy = readFileSync('streams/healthy.jsonl', 'utf8');
const broken = readFileSync('streams/broken.jsonl', 'utf8');
const saidTwice = readFileSync('streams/said-twice.jsonl', 'utf8');

const lines = (text) => text.trim().split('\n');
const fromWindows = (text) => '\uFEFF' + text.replaceAll('\n', '\r\n\r\n');
const forms = {
  objects: (text) => lines(text).map((line) => JSON.parse(line)),
  strings: lines,
  jsonl: (text) => text,
  'windows text': fromWindows,
  'windows bytes': (text) => Buffer.from(fromWindows(text)),
  'windows lines': (text) => fromWindows(text).split('\n'),
  sse: (text) => text.replace(/.+/g, 'data: $&\n'),
};

module.exports = ({ test, expect }) => {
  test.each(Object.entries(forms))('judges %s', (_name, form) => {
    expect(form(healthy)).toBeValidAGUI({ maxWarnings: 0 });
    expect(form(broken)).not.toBeValidAGUI();
    expect(() => expect(form(broken)).toBeValidAGUI()).toThrow(/AGUI203.*call_7.*\n.*https:/);
    expect(() => expect(form(healthy)).not.toBeValidAGUI()).toThrow(/but it is valid/);
  });

  test('no events are not valid', () => {
    for (const nothing of [[], '', '\uFEFF\r\n', ['']]) expect(nothing).not.toBeValidAGUI();
  });

  test('takes options', () => {
    const severityOverrides = { AGUI203: 'warning' };
    expect(broken).toBeValidAGUI({ severityOverrides });
    expect(broken).toBeValidAGUI({ severityOverrides, maxWarnings: 1 });
    expect(broken).not.toBeValidAGUI({ severityOverrides, maxWarnings: 0 });
    expect(healthy).not.toBeValidAGUI({ features: ['shared-state'], maxWarnings: 0 });
  });

  test('a symptom is shown, and fails only if it is raised', () => {
    expect(saidTwice).toBeValidAGUI({ maxWarnings: 0 });
    expect(saidTwice).not.toBeValidAGUI({ symptoms: 'error' });
    expect(() => expect(saidTwice).not.toBeValidAGUI()).toThrow(/AGUI2005 +symptom/);
  });

  test('a stream past a limit is not called valid', () => {
    const limits = { 'max-event-bytes': 70 };
    expect(() => expect(healthy).toBeValidAGUI({ limits })).toThrow(/max-event-bytes/);
  });

  test('misuse throws, even under .not', () => {
    expect(() => expect({ type: 'RUN_STARTED' }).not.toBeValidAGUI()).toThrow(/array of events/);
    expect(() => expect(broken).not.toBeValidAGUI({ maxWarnings: -1 })).toThrow(/maxWarnings/);
  });

  test('this one must fail', () => expect(broken).toBeValidAGUI());
};
