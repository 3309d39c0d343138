// The examples in the installed @a2ui/web_core, and that renderer's verdict on a list of messages.
import { readdirSync, readFileSync } from 'node:fs';

import { Catalog, MessageProcessor } from '@a2ui/web_core';
import { basicCatalog as basic10 } from '@a2ui/web_core/catalogs/basic/v1';
import { basicCatalog as basic09 } from '@a2ui/web_core/v0_9';

const PACKAGE = new URL('../../node_modules/@a2ui/web_core/src/', import.meta.url);
const FOLDERS = [
  'v0_9/schemas/catalogs/basic/',
  'v0_9/schemas/catalogs/minimal/',
  'v1_0/schemas/catalogs/basic/',
];

const read = (path) => JSON.parse(readFileSync(new URL(path, PACKAGE), 'utf8'));

export const examples = FOLDERS.flatMap((folder) =>
  readdirSync(new URL(`${folder}examples/`, PACKAGE)).map((name) => ({
    name: `${folder}${name}`,
    messages: read(`${folder}examples/${name}`).messages,
  })),
);

export const officialCatalogs = [
  basic09,
  Catalog.fromJson(read(`${FOLDERS[1]}catalog.json`)),
  basic10,
];

// Catalog validation, without the checks of the graph that refuse a child which comes later.
const validationConfig = {
  allowDanglingReferences: true,
  allowMissingRoot: true,
  allowOrphanComponents: true,
  allowUnknownElements: false,
};

/** Why the renderer refuses the list, or undefined. */
export function refusalOf(messages, catalogs = officialCatalogs) {
  try {
    new MessageProcessor(catalogs, undefined, { validationConfig }).processMessages(messages);
    return undefined;
  } catch (error) {
    return error.message;
  }
}
