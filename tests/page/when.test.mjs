// What the page makes of a typed time.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { readSpan, readTime, writeTime } from '../../proxy/admin/page/when.js';

process.env.TZ = 'Europe/Berlin';
// A Monday, 10:00 in Berlin, where the clocks went forward the day before.
const NOW = new Date('2026-03-30T08:00:00Z');
const between = (since, until) => ({
  since: `2026-03-${since}:00.000Z`,
  until: `2026-03-${until}:59.999Z`,
});

const TIMES = [
  [
    { around: '2026-03-29T12:05Z' },
    'yesterday 14:05',
    ' Yesterday at 14:05 ',
    '14:05 yesterday',
    '14:05',
    '14.05',
  ],
  [
    { around: '2026-03-29T12:05Z' },
    '2:05 pm',
    'sun 2:05PM',
    '29 March, 14:05',
    'Mar 29 2026 14:05',
    '2026-03-29 14:05',
  ],
  [{ around: '2026-03-29T12:05Z' }, '12:05 UTC', '2026-03-29T12:05Z', '2026-03-29T17:35+05:30'],
  [
    { around: '2026-03-29T12:05:07Z' },
    '14:05:07',
    '2026-03-29T07:05:07-05:00',
    '2026-03-29 14:05:07 +0200',
  ],
  [{ around: '2026-03-29T12:05:07.250Z' }, '"2026-03-29T12:05:07.250Z"', '14:05:07.25'],
  [{ around: '2026-03-29T12:05:07.250Z' }, '2026-03-29 14:05:07,250'],
  [{ around: '2026-03-29T12:05:07Z' }, 'Sun, 29 Mar 2026 12:05:07 GMT'],
  [{ around: '2026-03-29T12:05Z' }, '2:05 p.m.', 'Mar 29th 2:05pm', '29th of March 14:05'],
  [{ around: '2026-03-29T12:05Z' }, '29.03.2026 14:05', '29/3/2026 14:05', '3/29/2026, 2:05 PM'],
  [{ around: '2026-03-28T13:05Z' }, 'saturday 14:05', 'last saturday 14:05'],
  [{ around: '2026-03-23T13:05Z' }, 'last monday 14:05'],
  [{ around: '2026-03-30T07:00Z' }, 'an hour ago', 'monday 9 a.m.'],
  [{ around: '2026-03-30T07:00Z' }, '9:00', '9am', 'today 09:00', '1 hour ago', '60 min ago'],
  [{ around: '2026-03-29T22:30Z' }, '12:30 am'],
  [{ around: '2025-12-30T13:05Z' }, '30 dec 14:05'],
  [between('28T23:00', '29T21:59'), 'yesterday', '2026-03-29', '29 mar'],
  [between('29T12:00', '29T12:30'), 'yesterday 14:00 to 14:30', '14:00-14:30', '2pm – 2:30pm'],
  [between('29T21:00', '29T23:00'), '23:00 to 1:00'],
  [{ since: '2026-03-30T07:00:00.000Z' }, 'since 9:00'],
  [{ until: '2026-03-29T21:59:59.999Z' }, 'until yesterday'],
  [{ last: '900' }, 'last 15 minutes', 'past 15m'],
  [{}, '', '  '],
  [
    undefined,
    'soon',
    '14',
    '25:00',
    '14:60',
    '13pm',
    '31 feb',
    '2026-02-30 10:00',
    '3/4/2026 10:00',
  ],
  [undefined, 'today to yesterday', '14:05 or so', '1:00 to 2:00 to 3:00', '14:005'],
];

test('reads times in the zone of the reader', () => {
  for (const [expected, ...spellings] of TIMES) {
    for (const typed of spellings) assert.deepEqual(readTime(typed, NOW), expected, typed);
  }
});

test('writes each time so that it reads back', () => {
  for (const [choices] of TIMES.filter(([each]) => each && !each.last)) {
    const { around = '', since = around, until = around } = choices;
    const written = writeTime({
      start: readSpan(since, NOW)?.start,
      end: readSpan(until, NOW)?.end,
    });
    assert.deepEqual(readTime(written, NOW), choices, written);
  }
});
