// A Mastra agent with a plain tool, and one that needs approval.
import './no-telemetry.mjs';

import { PassThrough } from 'node:stream';
import { json } from 'node:stream/consumers';
import zlib from 'node:zlib';

import { EventEncoder } from '@ag-ui/encoder';
import { MastraAgent } from '@ag-ui/mastra';
import { Agent } from '@mastra/core/agent';
import { Mastra } from '@mastra/core/mastra';
import { InMemoryStore } from '@mastra/core/storage';
import { createTool } from '@mastra/core/tools';
import { z } from 'zod';

const tools = {
  get_weather: createTool({
    id: 'get_weather',
    description: 'Tells the weather in a city',
    inputSchema: z.object({ city: z.string() }),
    execute: async ({ city }) => ({ city, celsius: 21 }),
  }),
  book_table: createTool({
    id: 'book_table',
    description: 'Books a table, once the user agrees',
    inputSchema: z.object({ guests: z.number() }),
    requireApproval: true,
    execute: async ({ guests }) => ({ booked: guests }),
  }),
};

/** Serves a Mastra agent in the type that `Accept` asks for; gzip is flushed with each event. */
export function mastraListener(model, encoding) {
  const mastra = new Mastra({
    agents: { host: new Agent({ id: 'host', name: 'Host', instructions: 'Help.', model, tools }) },
    storage: new InMemoryStore(), // where an interrupted run waits
    logger: false,
  });
  return async (request, response) => {
    const encoder = new EventEncoder({ accept: request.headers.accept });
    response.writeHead(200, {
      'content-type': encoder.getContentType(),
      ...(encoding && { 'content-encoding': encoding }),
    });
    const body = encoding
      ? zlib.createGzip({ flush: zlib.constants.Z_SYNC_FLUSH })
      : new PassThrough();
    body.pipe(response);
    const agent = new MastraAgent({ agent: mastra.getAgent('host'), resourceId: 'user' });
    agent.run(await json(request)).subscribe({
      next: (event) => body.write(encoder.encodeBinary(event)),
      error: () => body.end(),
      complete: () => body.end(),
    });
  };
}
