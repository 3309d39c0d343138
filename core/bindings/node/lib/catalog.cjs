'use strict';

/** @type {import('../types').Catalog} */
// @ts-expect-error The build puts it there.
const CATALOG = require('./catalog.json');
const RULES = new Map(CATALOG.rules.map((rule) => [rule.id, rule]));

module.exports = { CATALOG, RULES };
