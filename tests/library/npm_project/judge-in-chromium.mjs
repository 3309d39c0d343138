// Builds the page with Vite, which has no configuration, and prints what the page finds.
import assert from 'node:assert/strict';
import { createRequire } from 'node:module';
import { build, createServer, preview } from 'vite';
import { LAUNCHERS } from './browsers.mjs';
import { startServer } from './server.mjs';

const inNode = createRequire(import.meta.url)('agui-validate');
const options = { logLevel: 'error' };
const loopback = { host: '127.0.0.1', port: 0 };
const browser = await LAUNCHERS.Chromium();

async function open(server) {
  const page = await browser.newPage();
  page.on('pageerror', (error) => console.error(error));
  await page.goto(server.resolvedUrls.local[0]);
  await page.waitForFunction('globalThis.api');
  assert.deepEqual(await page.evaluate('Object.keys(api).sort()'), Object.keys(inNode).sort());
  return page;
}

async function callAnAgent(page) {
  const agent = await startServer((request, response) => {
    response.setHeader('access-control-allow-origin', '*');
    response.setHeader('access-control-allow-headers', '*');
    if (request.method === 'OPTIONS') response.end();
    else if (request.url === '/moved') response.writeHead(307, { location: '/' }).end();
    else response.writeHead(200, { 'content-type': 'text/event-stream' }).end('data: {\n\n');
  });
  const { report } = await page.evaluate(`api.validateEndpoint('${agent.url}')`);
  assert.equal(report.diagnostics[0].rule, 'AGUI502');
  await assert.rejects(page.evaluate(`api.validateEndpoint('${agent.url}/moved')`), /redirects/);
  await agent.stop();
}

try {
  await build(options);
  const built = await preview({ ...options, preview: loopback });
  const page = await open(built);
  const judged = "fetch('files.json').then((got) => got.json()).then(judge).then(JSON.stringify)";
  console.log(await page.evaluate(judged));
  await callAnAgent(page);
  await built.close();

  const developing = await (await createServer({ ...options, server: loopback })).listen();
  const { diagnostics } = await (await open(developing)).evaluate('api.validateRecording(["{"])');
  assert.equal(diagnostics[0].rule, 'AGUI502');
  await developing.close();
} finally {
  await browser.close();
}
