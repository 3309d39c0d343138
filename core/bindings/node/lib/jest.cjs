'use strict';

const { expect } = require('@jest/globals');
const { toBeValidAGUI } = require('./index.cjs');

expect.extend({ toBeValidAGUI });

module.exports = { toBeValidAGUI };
