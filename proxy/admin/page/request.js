// A recorded exchange's request, and the head of its response.
/** @import { RecordedMessage } from './api.js' */
/** @import { Reading } from './reading.js' */
import { text } from './dom.js';
import { parsed, written } from './json.js';
import { longText } from './long-text.js';
import { remark, section } from './parts.js';

/** @param {string} title @param {string} firstLine @param {RecordedMessage} message */
function messagePart(title, firstLine, { headers, body, cut }) {
  const fields = Object.entries(headers).flatMap(([name, value]) => {
    return [text('dt', name), text('dd', value)];
  });
  return section(
    title,
    text('p.mono', firstLine),
    text('dl.headers.mono', fields),
    cut && remark('The rest of this body was not recorded.'),
    !!body && longText('pre.block', title, written(parsed(body), 2) || body),
  );
}

/** @param {Reading} reading */
export function requestView({ http }) {
  if (!http?.body) return [remark(`The request cannot be shown. ${http?.error}`)];
  const { request, response } = http.body;
  return [
    messagePart('Request', `${request.method} ${request.path}`, request),
    response
      ? messagePart('Response', `HTTP ${response.status}`, response)
      : section('Response', text('p.faint', 'None came.')),
    text('p.note', 'A capture has no query string, and no header that may hold a credential.'),
  ];
}
