import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

import { BINARY } from './proxy.mjs';

/** Runs agui-proxy to its end without blocking, so that this process can be the agent. */
export function runProgram(...flags) {
  return new Promise((resolve) => {
    execFile(BINARY, flags, (error, out, errors) => {
      resolve({ status: error ? (error.code ?? error.signal) : 0, out, errors });
    });
  });
}

export async function runCheck(...flags) {
  const { status, out, errors } = await runProgram('check', '--json', ...flags);
  assert.doesNotMatch(errors, /^error: |Sanitizer|runtime error/m);
  return { status, errors, report: JSON.parse(out) };
}

/** The path of a file that lasts as long as the test. */
export async function scratchFile(t, content) {
  const folder = await mkdtemp(join(tmpdir(), 'agui-test-'));
  t.after(() => rm(folder, { recursive: true }));
  await writeFile(join(folder, 'file.json'), content);
  return join(folder, 'file.json');
}
