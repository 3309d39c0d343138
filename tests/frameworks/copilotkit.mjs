// A CopilotKit runtime, and the official client for it.
import './no-telemetry.mjs';

import { BuiltInAgent, CopilotRuntime, defineTool } from '@copilotkit/runtime/v2';
import { createCopilotNodeListener } from '@copilotkit/runtime/v2/node';
import { z } from 'zod';

import { RecordingAgent } from '../support/client.mjs';

export const BASE = '/api/copilotkit';

const getWeather = defineTool({
  name: 'get_weather',
  description: 'Tells the weather in a city',
  parameters: z.object({ city: z.string() }),
  execute: async ({ city }) => ({ city, celsius: 21 }),
});

export function copilotKitListener(model, mode = 'multi-route') {
  const agent = new BuiltInAgent({ model, tools: [getWeather], maxSteps: 5 });
  const runtime = new CopilotRuntime({ agents: { default: agent } });
  return createCopilotNodeListener({ runtime, basePath: BASE, mode, cors: true });
}

/** The official client, taught where CopilotKit's two routing modes take `run` and `connect`. */
export function clientFor(mode) {
  return class extends RecordingAgent {
    run(input, action = 'run') {
      this.action = action;
      this.url = mode === 'single-route' ? BASE : `${BASE}/agent/default/${action}`;
      return super.run(input);
    }

    connect(input) {
      return this.run(input, 'connect');
    }

    requestInit(body) {
      const envelope = { method: `agent/${this.action}`, params: { agentId: 'default' }, body };
      return super.requestInit(mode === 'single-route' ? envelope : body);
    }
  };
}
