// Each framework takes seconds to load, so a test of only one imports it from its own file.
export { BASE, clientFor, copilotKitListener } from './copilotkit.mjs';
export { mastraListener } from './mastra.mjs';
export { tanstackListener } from './tanstack.mjs';
