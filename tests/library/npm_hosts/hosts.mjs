// scripts/check-npm-hosts runs this in a project that has the archive and the tools.
import * as esbuild from 'esbuild';
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { copyFileSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import test, { after } from 'node:test';
import { promisify } from 'node:util';
import webpack from 'webpack';
import { LAUNCHERS } from './browsers.mjs';
import { startServer } from './server.mjs';

const MODULE = 'node_modules/agui-validate/lib/agui-validate.wasm';
const run = (tool, words, env) =>
  promisify(execFile)(`node_modules/.bin/${tool}`, words, { env: { ...process.env, ...env } });

const server = await startServer(({ url }, response) => {
  const send = (type, body) => response.writeHead(200, { 'content-type': type }).end(body);
  if (url === '/moved') response.writeHead(307, { location: '/agent' }).end();
  else if (url === '/agent') send('text/event-stream', 'data: {\n\n');
  else if (url.endsWith('/')) send('text/html', '<script type="module" src="main.js"></script>');
  else if (existsSync(`.${url}`)) send('text/javascript', readFileSync(`.${url}`));
  else response.writeHead(404).end();
});
after(server.stop);

function assertChecked(results) {
  assert.equal(results.length, 3);
  for (const each of results) assert.match(each, /AGUI502/);
}

async function assertWorksInBrowsers(url) {
  for (const launch of Object.values(LAUNCHERS)) {
    const browser = await launch();
    try {
      const page = await browser.newPage();
      await page.goto(url);
      await page.waitForFunction('globalThis.check');
      assertChecked(await page.evaluate("check('/agent')"));
    } finally {
      await browser.close();
    }
  }
}

test('workerd, bundled with the conditions of Wrangler', async () => {
  const besideTheBundle = ({ onResolve }) =>
    onResolve({ filter: /\.wasm$/ }, () => ({ path: './module.wasm', external: true }));
  await esbuild.build({
    entryPoints: ['worker.mjs'],
    outfile: 'bundled-worker.js',
    bundle: true,
    format: 'esm',
    conditions: ['workerd', 'worker', 'browser'],
    plugins: [{ name: 'wasm', setup: besideTheBundle }],
  });
  writeFileSync(
    'worker.capnp',
    `using Workerd = import "/workerd/workerd.capnp";
    const config :Workerd.Config = (services = [
      (name = "agent", external = (address = "${new URL(server.url).host}", http = ())),
      (name = "main", worker = (
        compatibilityDate = "2024-01-01",
        globalOutbound = "agent",
        bindings = [(name = "AGENT", text = "${server.url}")],
        modules = [(name = "main.js", esModule = embed "bundled-worker.js"),
                   (name = "module.wasm", wasm = embed "${MODULE}")]))]);`,
  );
  const { stdout, stderr } = await run('workerd', ['test', 'worker.capnp']);
  assertChecked(JSON.parse((stdout + stderr).match(/^\[".*/m)[0]));
});

test('Jest in jsdom, with require and with import', () =>
  run('jest', ['--env=jsdom', '--no-watchman', '--testRegex=jest\\.[cm]js$', '--transform={}'], {
    NODE_OPTIONS: '--experimental-vm-modules',
  }));

test('Vitest in jsdom, with and without the condition "browser"', async () => {
  await run('vitest', ['run', '--environment=jsdom']);
  writeFileSync('vitest.config.mjs', 'export default { resolve: { conditions: ["browser"] } };');
  await run('vitest', ['run', '--environment=jsdom']);
});

test('webpack', async () => {
  const output = { path: `${process.cwd()}/by-webpack` };
  const stats = await promisify(webpack)({ entry: './app.mjs', mode: 'production', output });
  assert.ok(!stats.hasErrors(), `${stats}`);
  await assertWorksInBrowsers(`${server.url}/by-webpack/`);
});

test('esbuild, which leaves the module to be copied', async () => {
  const outfile = 'by-esbuild/main.js';
  await esbuild.build({ entryPoints: ['app.mjs'], outfile, bundle: true, format: 'esm' });
  copyFileSync(MODULE, 'by-esbuild/agui-validate.wasm');
  await assertWorksInBrowsers(`${server.url}/by-esbuild/`);
});

const ES2022 = { target: 'es2022' };
for (const [name, needed] of [
  ['vite7', {}],
  ['vite6', { build: ES2022, optimizeDeps: { esbuildOptions: ES2022 } }],
]) {
  test(`${name}, built and in development`, async () => {
    const vite = await import(name);
    writeFileSync('index.html', '<script type="module" src="app.mjs"></script>');
    const serving = { host: '127.0.0.1', proxy: { '/agent': server.url } };
    const options = { ...needed, configFile: false, logLevel: 'error', server: serving };
    await vite.build(options);
    for (const start of [vite.preview, async (all) => (await vite.createServer(all)).listen()]) {
      const started = await start(options);
      await assertWorksInBrowsers(started.resolvedUrls.local[0]).finally(() => started.close());
    }
  });
}
