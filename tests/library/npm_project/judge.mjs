// The same for Node, Deno and the page.
import { createValidator, validateFile, validateRecording } from 'agui-validate';
import { validateBody } from 'agui-validate/transport';

function fedOneByOne(bytes) {
  const { feed, finalize } = createValidator();
  const lines = new TextDecoder().decode(bytes).trim().split('\n');
  return [...lines.flatMap(feed), ...finalize()];
}

function fromFile(bytes) {
  try {
    return validateFile(bytes).diagnostics;
  } catch (error) {
    return { refused: error.message };
  }
}

/** The findings of each file, by its name and by the function that made them. */
export async function judge(files) {
  const results = {};
  for (const [name, base64] of Object.entries(files)) {
    const bytes = Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0));
    results[name] = { validateFile: fromFile(bytes) };
    if (!name.endsWith('.events')) continue;
    Object.assign(results[name], {
      validateRecording: validateRecording(bytes).diagnostics,
      createValidator: fedOneByOne(bytes),
      validateBody: (await validateBody(new Response(bytes).body)).report.diagnostics,
    });
  }
  return results;
}
