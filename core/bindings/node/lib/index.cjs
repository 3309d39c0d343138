// The entry point for Node and Deno.
'use strict';

require('./node-platform.cjs');

// Node finds the names for `import` in this form of export, so one copy serves both module systems.
module.exports = {
  ...require('./catalog.cjs'),
  ...require('./file.cjs'),
  ...require('./matcher.cjs'),
  ...require('./report.cjs'),
  ...require('./transport.cjs'),
  ...require('./validator.cjs'),
};
