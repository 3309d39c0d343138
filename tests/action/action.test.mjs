// Runs the steps of action.yml as GitHub's runner does, against its environment files.
import assert from 'node:assert/strict';
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { json, text } from 'node:stream/consumers';
import test from 'node:test';
import YAML from 'yaml';
import { sseFrame, startServer } from '../support/server.mjs';

const ACTION_PATH = path.resolve(import.meta.dirname, '../../deploy/github-action');
const STREAMS = path.resolve(import.meta.dirname, '../library/streams');
const read = (...parts) => fs.readFileSync(path.join(...parts), 'utf8');
const action = YAML.parse(read(ACTION_PATH, 'action.yml'));

function evaluate(template, context) {
  const look = (_, names) => names.split('.').reduce((at, name) => at?.[name], context) ?? '';
  return template.replace(/\$\{\{ (\S+) \}\}/g, look);
}

function parseOutputs(file) {
  const entries = file.matchAll(/^([\w-]+)(?:=(.*)|<<(.+)\n([^]*?)\n\3)$/gm);
  return Object.fromEntries([...entries].map(([, name, line, , block]) => [name, line ?? block]));
}

/** The workflow commands that the runner would obey. */
function parseCommands(log) {
  const obeyed = log.replace(/^::stop-commands::(\w+)$[^]*?^::\1::$/gm, '');
  return obeyed.split(/[\r\n]/).filter(Boolean).map((line) => {
    const [, name, listed, message] = line.match(/^::(\w+) (.*?)::(.*)$/s);
    const properties = listed.split(',').map((pair) => decodeURIComponent(pair).split(/=(.*)/s));
    return { name, message: decodeURIComponent(message), ...Object.fromEntries(properties) };
  });
}

function temporaryFolder(t) {
  const folder = fs.realpathSync(fs.mkdtempSync(path.join(tmpdir(), 'action-')));
  t.after(() => fs.rmSync(folder, { recursive: true }));
  return folder;
}

/** Plays actions/cache on `entries`, a list with the newest last. A key is saved only once. */
function useCache(t, step, context, entries) {
  const [folder, key, prefix] = ['path', 'key', 'restore-keys'].map((name) =>
    evaluate(step.with[name] ?? '', context),
  );
  if (step.uses.startsWith('actions/cache/restore@')) {
    const found = entries.findLast((entry) => entry.key === key || entry.key.startsWith(prefix));
    if (found) fs.cpSync(found.folder, folder, { recursive: true });
  } else {
    assert.match(step.uses, /^actions\/cache\/save@/);
    assert.ok(!entries.some((entry) => entry.key === key));
    entries.push({ key, folder: temporaryFolder(t) });
    fs.cpSync(folder, entries.at(-1).folder, { recursive: true });
  }
}

async function runAction(t, given, files = {}, runner = {}) {
  const temp = temporaryFolder(t);
  const workspace = path.join(temp, 'workspace');
  fs.cpSync(STREAMS, workspace, { recursive: true });
  for (const name in files) fs.writeFileSync(path.join(workspace, name), files[name]);
  for (const name in given) assert.ok(name in action.inputs, name);
  const defaults = Object.entries(action.inputs).map(([name, input]) => [name, input.default]);
  const program = process.env.AGUI_TEST_BINARY;
  const inputs = { ...Object.fromEntries(defaults), program, ...given };
  const context = { inputs, steps: {} };
  const result = { workspace, log: '' };
  for (const step of action.runs.steps) {
    if (step.if && !evaluate(step.if, context)) continue;
    if (step.uses) {
      useCache(t, step, context, runner.cache);
      continue;
    }
    const env = {
      ...process.env,
      GITHUB_ACTION_PATH: ACTION_PATH,
      GITHUB_WORKSPACE: workspace,
      GITHUB_OUTPUT: path.join(temp, `${step.id}.output`),
      GITHUB_STEP_SUMMARY: path.join(temp, 'summary.md'),
      RUNNER_TEMP: temp,
      ...runner.env,
    };
    for (const name in step.env) env[name] = evaluate(step.env[name], context);
    fs.writeFileSync(env.GITHUB_OUTPUT, '');
    const child = spawn(step.shell, ['-eo', 'pipefail', '-c', evaluate(step.run, context)], {
      cwd: workspace,
      env,
      stdio: ['ignore', 'pipe', 'inherit'],
    });
    const [log, [status]] = await Promise.all([text(child.stdout), once(child, 'close')]);
    Object.assign(result, { status, log: result.log + log });
    context.steps[step.id] = { outputs: parseOutputs(read(env.GITHUB_OUTPUT)) };
  }
  const outputs = Object.entries(action.outputs).map(([name, { value }]) => [
    name,
    evaluate(value, context),
  ]);
  const [summary, commands] = [read(temp, 'summary.md'), parseCommands(result.log)];
  return { ...result, outputs: Object.fromEntries(outputs), summary, commands };
}

test('a healthy recording passes', async (t) => {
  const { status, outputs, summary, commands } = await runAction(t, { target: 'healthy.jsonl' });
  const { 'report-path': reportPath, ...rest } = outputs;
  const counts = { errors: '0', warnings: '0', info: '0', symptoms: '0', known: '0', gone: '0' };
  assert.deepEqual(rest, { ...counts, 'sarif-path': '', 'exit-code': '0' });
  assert.equal(JSON.parse(read(reportPath)).eventCount, 5);
  assert.deepEqual([status, commands], [0, []]);
  assert.match(summary, /passed/);
});

test('a symptom is annotated, and fails the step only if it is raised', async (t) => {
  const run = await runAction(t, { target: 'said-twice.jsonl', 'stall-window': '5' });
  assert.deepEqual([run.status, run.outputs.symptoms], [0, '1']);
  const shown = run.commands.map(({ name, title }) => [name, title]);
  assert.deepEqual(shown, [['warning', 'AGUI2005 symptom (event 4)']]);
  assert.match(run.summary, /passed, with 1 symptom\n[^]*\| 7 \| 0 \| 0 \| 2 \|\n/);
  assert.match(run.summary, /\| symptom \| event 4 \|[^]*AGUI902/);
  const raised = await runAction(t, { target: 'said-twice.jsonl', symptoms: 'error' });
  assert.deepEqual([raised.status, raised.commands[0].name], [1, 'error']);
});

test('each line of a2ui-catalog is a file, and a bad one is named', async (t) => {
  const files = { 'a shop.json': '{"catalogId": "shop", "components": {}}', 'bad.json': '[]' };
  const inputs = { target: 'healthy.jsonl', 'a2ui-catalog': 'a shop.json\nbad.json\n' };
  const { status, commands } = await runAction(t, inputs, files);
  assert.equal(status, 2);
  assert.match(commands[0].message, /bad\.json: line 1, column 1/);
});

test('a broken recording fails, with an annotation, a summary and reports', async (t) => {
  const files = { 'sarif-file': 'out/a.sarif', 'junit-file': 'a.xml', 'json-file': 'a.json' };
  const run = await runAction(t, { target: './broken.jsonl', ...files });
  assert.deepEqual([run.status, run.outputs.errors, run.outputs['exit-code']], [1, '1', '1']);
  const [{ message, ...annotation }] = run.commands;
  const title = 'AGUI203 (event 2)';
  assert.deepEqual(annotation, { name: 'error', title, file: 'broken.jsonl', line: '3' });
  assert.match(message, /call_7.*\nhttps:/);
  assert.match(run.summary, /^\| \[AGUI203\]\(https:.*\| error \| event 2 \|.*call_7/m);
  assert.match(run.summary, /^\| tool\S* \| 1 \| 0 \| 0 \|$/m);
  assert.equal(run.outputs['report-path'], path.join(run.workspace, 'a.json'));
  assert.equal(JSON.parse(read(run.outputs['sarif-path'])).runs[0].results[0].ruleId, 'AGUI203');
  assert.match(read(run.workspace, 'a.xml'), /failures="1"/);
});

test('a baseline is written, passes, fails on a new fault, and names a fixed one', async (t) => {
  const broken = read(STREAMS, 'broken.jsonl');
  const target = 'run.jsonl\nhealthy.jsonl\n';
  const baseline = 'known.jsonl';
  const first = await runAction(
    t,
    { target, baseline, 'write-baseline': baseline },
    { 'run.jsonl': broken },
  );
  assert.deepEqual([first.status, first.outputs.errors], [0, '1']);
  const files = { [baseline]: read(first.workspace, baseline) };
  const runOn = (recording) =>
    runAction(t, { target, baseline }, { ...files, 'run.jsonl': recording });
  const shown = (run) => run.commands.map(({ name, title, file }) => [name, title, file]);
  assert.deepEqual(shown(first), [['notice', 'AGUI203 (event 2)', 'run.jsonl']]);

  const same = await runOn(broken.replaceAll('call_7', 'call_8'));
  assert.deepEqual([same.status, same.outputs.known, same.outputs.gone], [0, '1', '0']);
  assert.deepEqual(shown(same), [['notice', 'known AGUI203 (event 2)', 'run.jsonl']]);
  assert.match(same.summary, /passed[^]*1 known, 0 new[^]*\| known error \|/);

  const other = await runOn(broken.replace(/("toolCallName": ?")/, '$1other_'));
  assert.deepEqual([other.status, other.outputs.known], [1, '0']);
  assert.deepEqual(shown(other)[1], ['error', 'AGUI203 (event 2)', 'run.jsonl']);

  const fixed = await runOn(read(STREAMS, 'healthy.jsonl'));
  assert.deepEqual([fixed.status, fixed.outputs.gone], [0, '1']);
  assert.ok(files[baseline].includes(`\n${fixed.commands[0].message}\n`));
  assert.match(fixed.summary, /Gone from the baseline[^]*AGUI203/);

  const partial = await runAction(t, { target: 'run.jsonl', baseline }, { ...files, 'run.jsonl': '[]' });
  assert.match(partial.summary, /not seen, as not everything was checked[^]*AGUI203/);
});

test('the inputs decide the verdict', async (t) => {
  const rules = 'AGUI902=off\nAGUI203=warning';
  for (const [inputs, status, annotation] of [
    [{ 'fail-on': 'none' }, 0, 'error'],
    [{ rules }, 0, 'warning'],
    [{ rules, 'fail-on': 'warning' }, 1, 'warning'],
    [{ rules, 'max-warnings': '0' }, 1, 'warning'],
    [{ target: 'healthy.jsonl', features: 'shared-state', 'max-warnings': '0' }, 1, 'warning'],
  ]) {
    const run = await runAction(t, { target: 'broken.jsonl', ...inputs });
    assert.deepEqual([run.status, run.commands[0].name], [status, annotation], run.log);
  }
});

test('an endpoint gets the headers and the request, and secrets are not shown', async (t) => {
  let seen;
  const server = await startServer(async (request, response) => {
    const { threadId, runId } = await json(request);
    seen = [request.headers.authorization, request.headers['x-list'], runId];
    response.setHeader('content-type', 'text/event-stream');
    response.end(sseFrame({ type: 'RUN_STARTED', threadId, runId }));
  });
  t.after(server.stop);
  const target = `${server.url}/?key=hush`;
  const headers = 'Authorization: Bearer hush\r\n\r\nX-List: a, b\n';
  const run = await runAction(
    t,
    { target, headers, request: 'in.json', timeout: '60', profile: '1.0' },
    { 'in.json': '{"threadId":"t","runId":"r","messages":[]}' },
  );
  assert.deepEqual(seen, ['Bearer hush', 'a, b', 'r']);
  const [{ name, file }] = run.commands;
  assert.deepEqual([run.status, name, file], [1, 'error', undefined]);
  assert.doesNotMatch(run.log + run.summary + read(run.outputs['report-path']), /hush/);
});

test('scenarios get a table, and one that fails on a status fails the step', async (t) => {
  const server = await startServer(async (request, response) => {
    const { threadId, runId, messages } = await json(request);
    const events = [
      { type: 'RUN_STARTED', threadId, runId },
      { type: 'TEXT_MESSAGE_CHUNK', messageId: runId, delta: 'Hi' },
      { type: 'RUN_FINISHED', threadId, runId },
    ];
    response.writeHead(messages.length > 1 ? 500 : 200, { 'content-type': 'text/event-stream' });
    response.end(messages.length > 1 ? '' : events.map((event) => sseFrame(event)).join(''));
  });
  t.after(server.stop);
  const run = await runAction(t, { target: server.url, scenarios: 'first-turn,second-turn' });
  assert.equal(run.status, 1);
  assert.match(run.summary, /first-turn ` \| passed[^]*second-turn ` \| failed .*status 500/);
  assert.match(run.commands.find(({ name }) => name === 'error').message, /status 500/);
});

test('odd ids and file names stay text', async (t) => {
  const id = '``|<b>%0A\n::error ::x ##[error]y';
  const target = '-$(touch ran), a::b%0A\n.jsonl';
  const recording = read(STREAMS, 'broken.jsonl').replace('"call_7"', JSON.stringify(id));
  const run = await runAction(t, { target }, { [target]: recording });
  assert.deepEqual(run.commands.map(({ file }) => file), [target]);
  assert.ok(run.commands[0].message.includes('``|<b>%0A'));
  assert.ok(!fs.existsSync(path.join(run.workspace, 'ran')));
  assert.match(run.summary, /^\| \[AGUI203.*\| ``` [^|]*``\\\|<b>[^|]* ``` \|$/m);
});

test('many findings are all counted, and errors are shown first', async (t) => {
  const flood = '{\n'.repeat(300);
  const recording = read(STREAMS, 'broken.jsonl').replace('\n', `\n${flood}`);
  const run = await runAction(t, { target: 'many', rules: 'AGUI502=warning' }, { many: recording });
  assert.deepEqual([run.outputs.errors, run.outputs.warnings], ['1', '300']);
  assert.deepEqual([run.commands.length, run.commands[0].name], [50, 'error']);
  assert.match(run.summary, /shows 100 of 301 findings/);
});

test('what cannot be checked fails with its cause, and gives no counts', async (t) => {
  for (const [inputs, cause] of [
    [{}, /'target' is required/],
    [{ target: 'missing.jsonl', 'fail-on': 'none' }, /missing\.jsonl/],
    [{ target: 'healthy.jsonl', 'max-warnings': 'few' }, /max-warnings/],
    [{ target: 'healthy.jsonl', program: './absent' }, /absent/],
  ]) {
    const { status, outputs, commands, summary } = await runAction(t, inputs);
    assert.deepEqual([status, outputs['exit-code'], outputs.errors], [2, '2', '']);
    assert.match(commands[0].message, cause);
    assert.match(summary, cause);
  }
});

/** Sources whose build copies the program under test, on a runner that has no libmicrohttpd. */
function standInSources(t) {
  const root = temporaryFolder(t);
  const write = (name, content) => {
    fs.mkdirSync(path.dirname(path.join(root, name)), { recursive: true });
    fs.writeFileSync(path.join(root, name), content, { mode: 0o755 });
  };
  const actionPath = path.join(root, 'deploy/github-action');
  fs.cpSync(ACTION_PATH, actionPath, { recursive: true });
  for (const name of ['cmake', 'config', 'core', 'proxy', 'spec']) write(`${name}/file`, '');
  write('scripts/common.sh', read(ACTION_PATH, '../../scripts/common.sh'));
  write('scripts/setup', `#!/bin/sh\necho "$1" >>${root}/setups\n`);
  write('bin/ldconfig', '#!/bin/sh\n/sbin/ldconfig "$@" | grep -v libmicrohttpd\n');
  write(
    'CMakeLists.txt',
    `cmake_minimum_required(VERSION 3.20)
     project(stand_in NONE)
     file(COPY_FILE ${process.env.AGUI_TEST_BINARY} \${PROJECT_BINARY_DIR}/agui-proxy)
     add_custom_target(agui-proxy)`,
  );
  const env = { GITHUB_ACTION_PATH: actionPath, PATH: `${root}/bin:${process.env.PATH}` };
  return { env, cache: [], write, builds: () => read(root, 'setups').split('\n').length - 1 };
}

test('the program is built once, and again if its cache is damaged or out of date', async (t) => {
  const runner = standInSources(t);
  const buildsAfterRun = async (env = {}) => {
    const given = { target: 'broken.jsonl', program: '' };
    const run = await runAction(t, given, {}, { ...runner, env: { ...runner.env, ...env } });
    assert.deepEqual([run.status, run.outputs.errors], [1, '1']);
    assert.equal(runner.cache.length, runner.builds());
    return runner.builds();
  };
  assert.equal(await buildsAfterRun(), 1);
  assert.equal(await buildsAfterRun(), 1);

  const [{ folder }] = runner.cache;
  const [library] = fs.readdirSync(`${folder}/lib`).filter((name) => /microhttpd/.test(name));
  const env = { ...process.env, LD_DEBUG: 'libs' };
  const { stderr } = spawnSync(`${folder}/agui-proxy`, ['--version'], { env, encoding: 'utf8' });
  assert.ok(stderr.includes(`calling init: ${folder}/lib/${library}`));
  assert.ok(!fs.existsSync(`${folder}/lib/libc.so.6`));

  fs.appendFileSync(`${folder}/lib/${library}`, 'damage');
  assert.equal(await buildsAfterRun(), 2);
  assert.equal(await buildsAfterRun(), 2);

  runner.write('core/file', 'changed');
  const job = { RUNNER_TEMP: temporaryFolder(t) };
  assert.equal(await buildsAfterRun(job), 3);
  runner.cache.at(-1).key = 'evicted';
  assert.equal(await buildsAfterRun(job), 3);
});

test("the example workflow uses only the action's inputs and outputs", () => {
  const example = read(ACTION_PATH, 'example-workflow.yml');
  const { steps } = YAML.parse(example).jobs.conformance;
  const uses = steps.filter((step) => step.uses?.endsWith('/github-action'));
  assert.ok(uses.length);
  for (const name of uses.flatMap((step) => Object.keys(step.with))) assert.ok(action.inputs[name]);
  for (const [, name] of example.matchAll(/\.outputs\.([\w-]+)/g)) assert.ok(action.outputs[name]);
});
