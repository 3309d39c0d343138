import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { EventEmitter, once } from 'node:events';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';

export const BINARY =
  process.env.AGUI_TEST_BINARY ?? fileURLToPath(new URL('../../build/agui-proxy', import.meta.url));
const FREE_PORTS = ['--listen', '127.0.0.1:0', '--admin', '127.0.0.1:0'];
const PATIENCE_MS = 30_000;
const ENVIRONMENT = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !name.startsWith('OTEL_')),
);

/** Runs `agui-proxy serve` in front of `upstream` on free ports, and follows its JSON log. */
export async function startProxy(upstream, flags = []) {
  const command = ['serve', '--upstream', upstream, ...FREE_PORTS, '--log-format', 'json'];
  const stdio = ['ignore', 'pipe', 'inherit'];
  const child = spawn(BINARY, [...command, ...flags], { stdio, env: ENVIRONMENT });
  const closed = once(child, 'close');
  const findings = new Map();
  const exchanges = new Map();
  const logged = new EventEmitter();

  createInterface({ input: child.stdout }).on('line', (text) => {
    const line = JSON.parse(text);
    const earlier = findings.get(line.requestId) ?? [];
    if (line.kind === 'finding') {
      findings.set(line.requestId, [...earlier, line]);
    } else if (line.kind === 'exchange') {
      exchanges.set(line.requestId, { ...line, findings: earlier });
      findings.delete(line.requestId);
      logged.emit(`exchange ${line.requestId}`);
    } else {
      logged.emit(`notice ${line.event}`, line);
    }
  });

  const [{ listen, admin }] = await Promise.race([
    once(logged, 'notice listening'),
    closed.then(([status, signal]) => assert.fail(`the proxy ended at start: ${signal ?? status}`)),
  ]);

  return {
    pid: child.pid,
    url: `http://${listen}`,
    adminUrl: `http://${admin}`,

    /** Waits for the log line that ends an exchange, and hands it over with its `findings`. */
    async exchange(requestId) {
      if (!exchanges.has(requestId)) {
        await once(logged, `exchange ${requestId}`, { signal: AbortSignal.timeout(PATIENCE_MS) });
      }
      const exchange = exchanges.get(requestId);
      exchanges.delete(requestId);
      return exchange;
    },

    async kill() {
      child.kill('SIGKILL');
      await closed;
    },

    /** Fails unless the proxy exits cleanly, which is how a sanitizer's report fails a test. */
    async stop() {
      child.kill('SIGTERM');
      assert.deepEqual(await closed, [0, null]);
    },
  };
}
