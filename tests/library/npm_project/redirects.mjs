import { validateEndpoint } from 'agui-validate/transport';
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { text } from 'node:stream/consumers';
import test from 'node:test';
import { promisify } from 'node:util';
import { sseFrame, startServer } from './server.mjs';

const SECRETS = { authorization: 'Bearer x', cookie: 'a=b', 'x-api-key': 'k' };
const HEADERS = { ...SECRETS, accept: 'text/event-stream' };

const CALLERS = {
  validateEndpoint: (url) => validateEndpoint(url, { headers: HEADERS }),
  'the command': (url) =>
    promisify(execFile)('node_modules/.bin/agui-validate', [
      url,
      ...Object.entries(HEADERS).map(([name, value]) => `--header=${name}: ${value}`),
    ]),
};

/** `/STATUS?LOCATION` and `/accent` redirect, `/loop` does so for ever, and others have a run. */
async function agent(t, seen) {
  const server = await startServer(async (request, response) => {
    const { method, headers, url } = request;
    const body = await text(request);
    seen.push({ method, headers, body, url });
    const [, status, location] = url.match(/^\/(3\d\d)\??(.*)/) ?? [];
    if (url === '/loop') return response.writeHead(307, { location: url }).end();
    if (url === '/accent') {
      const utf8 = Buffer.from('/é x?é').toString('latin1');
      return response.writeHead(307, { location: utf8 }).end();
    }
    if (status) return response.writeHead(+status, { location }).end();
    const { threadId, runId } = JSON.parse(body);
    response.setHeader('content-type', 'text/event-stream');
    response.write(sseFrame({ type: 'RUN_STARTED', threadId, runId }));
    response.end(sseFrame({ type: 'RUN_FINISHED', threadId, runId }));
  });
  t.after(server.stop);
  return server.url;
}

for (const [name, call] of Object.entries(CALLERS)) {
  test(`${name} follows 307 and 308, and keeps headers to their origin`, async (t) => {
    const seen = [];
    const [first, other] = [await agent(t, seen), await agent(t, seen)];
    await call(`${first}/307?/308?${other.replace('//', '//user:word@')}/307?${first}/run`);
    const secrets = seen.map(({ headers }) => Object.keys(SECRETS).filter((key) => headers[key]));
    assert.deepEqual(secrets, [Object.keys(SECRETS), Object.keys(SECRETS), [], []]);
    for (const { method, headers, body } of seen) {
      assert.deepEqual(
        [method, body, headers.accept, headers['content-type']],
        ['POST', seen[0].body, HEADERS.accept, 'application/json'],
      );
      if (name === 'the command') assert.equal(headers['user-agent'], 'agui-validate');
    }
  });

  test(`${name} encodes raw UTF-8 in a Location once`, async (t) => {
    const seen = [];
    await call(`${await agent(t, seen)}/accent`);
    assert.equal(decodeURI(seen[1].url), '/é x?é');
  });

  test(`${name} follows no other redirect, and at most 20`, async (t) => {
    const seen = [];
    const url = await agent(t, seen);
    for (const [path, cause, requests] of [
      ['/301?/run', /301/, 1],
      ['/302?/run', /302/, 1],
      ['/303?/run', /303/, 1],
      ['/307', /307/, 1],
      ['/307?data:,x', /no http or https URL/, 1],
      ['/loop', /^(?!.*Warning).*more than 20 redirects/s, 21],
    ]) {
      await assert.rejects(call(url + path), cause);
      assert.equal(seen.splice(0).length, requests, path);
    }
  });
}
