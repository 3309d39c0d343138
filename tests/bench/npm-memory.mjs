// Makes validators in one synchronous loop, and prints the resident bytes after each given number.
// Usage: node --expose-gc npm-memory.mjs WAY NUMBER...
import { createValidator } from 'agui-validate';

const [way, ...marks] = process.argv.slice(2);
const ids = { threadId: 't1', runId: 'r1' };
const EVENTS = [
  { type: 'RUN_STARTED', ...ids },
  { type: 'STATE_SNAPSHOT', snapshot: { city: 'Oslo' } },
  { type: 'TEXT_MESSAGE_START', messageId: 'm1', role: 'assistant' },
  { type: 'TEXT_MESSAGE_CONTENT', messageId: 'm1', delta: 'Hello.' },
];

let made = 0;
const sizes = marks.map((mark) => {
  for (; made < Number(mark); made++) {
    const validator = createValidator();
    EVENTS.forEach(validator.feed);
    if (way === 'finalized') validator.finalize();
  }
  // The second collection waits for the first to have freed its memory.
  if (way.endsWith('collected')) {
    globalThis.gc();
    globalThis.gc();
  }
  return process.memoryUsage.rss();
});
console.log(JSON.stringify(sizes));
