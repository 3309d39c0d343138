// Derives core/a2ui/official_tables.c from the schemas in the installed @a2ui/web_core.
//
//   node spec/generate/a2ui-catalogs.mjs
import { readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

/** @typedef {Record<string, any>} Schema */

const ROOT = new URL("../../", import.meta.url);
const PACKAGE = new URL("node_modules/@a2ui/web_core/src/", ROOT);
export const OUTPUT = new URL("core/a2ui/official_tables.c", ROOT);

// The package's files hold neither of these ids.
const ID_0_8 = "https://a2ui.org/specification/v0_8/standard_catalog_definition.json";
const OLDER_ID_0_9 = "https://a2ui.org/specification/v0_9/basic_catalog.json";

const PROSE = new Set(["description", "title", "default", "instructions"]);
const LINE_CHARACTERS = 76;

/** Leaves out what asserts nothing, and shortens references.
 * @param {any} value @param {boolean} isMap its keys are names, not keywords @returns {any} */
function bare(value, isMap = false) {
  if (Array.isArray(value)) return value.map((item) => bare(item));
  if (typeof value === "string") return value.replace(/^https:.*\/(?=common_types\.json#)/, "");
  if (typeof value !== "object" || value === null) return value;
  return Object.fromEntries(
    Object.entries(value)
      .filter(([key]) => isMap || !PROSE.has(key))
      .map(([key, inner]) => [key, bare(inner, !isMap && key === "properties")]),
  );
}

/** @param {string} version @param {string} name @returns {Schema} */
function read(version, name) {
  const path = new URL(`${version}/schemas/${name}.json`, PACKAGE);
  return bare(JSON.parse(readFileSync(path, "utf8")));
}

/** The validator looks types and functions up by name, so it needs no union of them.
 * @param {Schema} catalog @returns {Schema} */
function withoutUnions({ components, functions, $defs }) {
  delete $defs.anyComponent;
  delete $defs.anyFunction;
  return { components, functions, $defs };
}

/** The payload of each message, by its key. Components and themes are checked by their catalog.
 * @param {Schema[]} messages @returns {Schema} */
function payloadsOf(messages) {
  const payloads = Object.assign({}, ...messages.map((message) => message.properties));
  delete payloads.version;
  for (const { properties } of Object.values(payloads)) {
    if (properties?.components) properties.components = true;
    if (properties?.theme) properties.theme = { type: "object" };
  }
  return payloads;
}

/** v0.8's renderer refuses a value with neither a literal nor a path. @param {Schema} schema */
function forbidEmptyValues(schema) {
  if (schema.properties?.path || schema.properties?.explicitList) schema.minProperties = 1;
  Object.values(schema.properties ?? {}).forEach(forbidEmptyValues);
  if (schema.items) forbidEmptyValues(schema.items);
}

function version08() {
  const { components, styles } = read("v0_8", "standard_catalog_definition");
  Object.values(components).forEach(forbidEmptyValues);
  const server = read("v0_8", "server_to_client");
  const component = server.properties.surfaceUpdate.properties.components.items;
  Object.assign(component.properties.component, { minProperties: 1, maxProperties: 1 });
  // The renderer lets maps nest, and wants exactly one value beside each key.
  const { contents } = server.properties.dataModelUpdate.properties;
  const entry = contents.items;
  const values = Object.keys(entry.properties).filter((key) => key !== "key");
  entry.oneOf = values.map((key) => ({ required: [key] }));
  entry.properties.valueMap.items = contents.items = { $ref: "#/$defs/entry" };
  const theme = { properties: styles, additionalProperties: false };
  const payloads = payloadsOf([server, read("v0_8", "client_to_server")]);
  return {
    catalog: { components, $defs: { theme } },
    common: { $defs: {} },
    messages: { ...payloads, component, $defs: { entry } },
  };
}

function version09() {
  const { $defs } = read("v0_9", "common_types");
  // A call's name, arguments and return type are checked by its function: see functions.c.
  const call = $defs.FunctionCall;
  delete call.oneOf;
  call.additionalProperties = false;
  call.properties.args.additionalProperties = {
    type: ["string", "number", "boolean", "array", "object"],
  };
  for (const name of ["String", "Number", "Boolean", "StringList"]) {
    $defs[`Dynamic${name}`].oneOf[2] = { $ref: "#/$defs/FunctionCall" };
  }
  const messages = Object.values(read("v0_9", "server_to_client").$defs);
  return {
    catalog: withoutUnions(read("v0_9", "catalogs/basic/catalog")),
    common: { $defs },
    messages: payloadsOf([...messages, read("v0_9", "client_to_server")]),
  };
}

function version10() {
  const { $defs } = read("v1_0", "common_types");
  const call = $defs.FunctionCommon;
  const properties = { ...call.properties, args: { type: "object" } };
  $defs.FunctionCall = { ...call, properties, additionalProperties: false };
  const catalog = withoutUnions(read("v1_0", "catalogs/basic/catalog"));
  // web_core 0.15 did not require it. What a branch lacks is a warning, and not an error.
  const field = catalog.components.TextField.allOf[1];
  field.required = field.required.filter((/** @type {string} */ name) => name !== "value");
  field.anyOf = [{ required: ["value"] }];
  // The calls between agent and renderer are only recognised.
  const messages = Object.entries(read("v1_0", "agent_to_renderer").$defs)
    .filter(([name]) => !name.includes("Function"))
    .map(([, message]) => message);
  return {
    catalog,
    common: { $defs },
    messages: payloadsOf([...messages, read("v1_0", "renderer_to_agent")]),
  };
}

/** @param {string} name @param {Schema} document @returns {string} */
function textConstant(name, document) {
  const lines = JSON.stringify(document).match(new RegExp(`.{1,${LINE_CHARACTERS}}`, "g")) ?? [];
  const literals = lines.map((line) => `\n    ${JSON.stringify(line)}`);
  return `static const char ${name}[] =${literals.join("")};\n`;
}

/** @param {string[]} items @param {number} perLine @returns {string} */
function rows(items, perLine) {
  return items.map((item, i) => `${i % perLine ? " " : "\n    "}${item},`).join("");
}

/** @returns {string} the text of OUTPUT */
export function generate() {
  const versions = Object.entries({ "0_8": version08(), "0_9": version09(), "1_0": version10() });
  const minimal = read("v0_9", "catalogs/minimal/catalog");
  const catalogs = [
    [ID_0_8, "0_8", "catalog_0_8"],
    [read("v0_9", "catalogs/basic/catalog").catalogId, "0_9", "catalog_0_9"],
    [read("v1_0", "catalogs/basic/catalog").catalogId, "1_0", "catalog_1_0"],
    [OLDER_ID_0_9, "0_9", "catalog_0_9"],
    [minimal.catalogId, "0_9", "minimal_0_9"],
  ].map(([id, version, name]) => `{"${id}",\n     DIALECT_${version}, OBJECT(${name})}`);
  const dialects = versions.map(([version, { catalog }]) => {
    const types = Object.keys(catalog.components).map((name) => `"${name}"`);
    const documents = `OBJECT(common_${version}), OBJECT(messages_${version})`;
    return `{${documents}, (const char *const[]){${rows(types, 6)} NULL}}`;
  });
  return [
    "/* Generated by spec/generate/a2ui-catalogs.mjs from the JSON Schemas in @a2ui/web_core",
    " * (Copyright Google LLC, Apache-2.0), with the changes that it states. Do not edit. */",
    '#include "core/a2ui/official.h"\n\n/* clang-format off */',
    "#define OBJECT(text) {text, sizeof(text) - 1, J_OBJECT, false}\n",
    ...versions.flatMap(([version, documents]) =>
      Object.entries(documents).map(([name, json]) => textConstant(`${name}_${version}`, json)),
    ),
    textConstant("minimal_0_9", withoutUnions(minimal)),
    `const struct official_catalog official_catalogs[OFFICIAL_COUNT] = {${rows(catalogs, 1)}\n};\n`,
    `const struct official_dialect official_dialects[DIALECT_COUNT] = {${rows(dialects, 1)}\n};\n`,
  ].join("\n");
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  writeFileSync(OUTPUT, generate());
}
