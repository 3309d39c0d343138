// Jest's jsdom environment asks for the "browser" condition, and lacks these globals.
const { expect, test } = require('@jest/globals');

for (const name of ['TextDecoder', 'TextEncoder', 'fetch']) delete globalThis[name];
require('agui-validate/jest');

test('the matcher works', () => {
  expect(() => expect(['{']).toBeValidAGUI()).toThrow(/AGUI502/);
});
