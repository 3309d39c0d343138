const { expect, test } = require('@jest/globals');
require('agui-validate/jest');

test('the matcher', () => expect(() => expect(['{']).toBeValidAGUI()).toThrow(/AGUI502/));
