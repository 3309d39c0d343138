// JSON from peers, of which no shape can be taken for granted.

/** @param {unknown} value @returns {value is Record<string, unknown>} */
export function isObject(value) {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** @param {unknown} value */
export function membersOf(value) {
  return isObject(value) ? value : {};
}

/** @param {unknown} value @returns {unknown[]} */
export function itemsOf(value) {
  return Array.isArray(value) ? value : [];
}

/** @param {string | undefined} source @returns {unknown} undefined if it is not JSON */
export function parsed(source) {
  try {
    return JSON.parse(source ?? '');
  } catch {
    return undefined;
  }
}

/** @param {unknown} value */
export function written(value, indent = 0) {
  try {
    return JSON.stringify(value, null, indent) ?? '';
  } catch {
    return '(nested too deeply to show)';
  }
}

/** A string as it is, and anything else as JSON. @param {unknown} value */
export function asText(value) {
  return typeof value === 'string' ? value : written(value ?? undefined, 2);
}
