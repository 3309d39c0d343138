// Checks a file of JSONL with one function of the npm package. Usage: npm-api.mjs FUNCTION FILE
import { createValidator, validateBody, validateRecording } from 'agui-validate';
import { createReadStream, readFileSync } from 'node:fs';

const WAYS = {
  validateRecording: (path) => validateRecording(readFileSync(path)),
  validateBody: async (path) => (await validateBody(createReadStream(path))).report,
  // The loop of schema-only.mjs.
  async createValidator(path) {
    const validator = createValidator();
    let rest = '';
    for await (const piece of createReadStream(path, 'utf8')) {
      const lines = (rest + piece).split('\n');
      rest = lines.pop();
      for (const line of lines) validator.feed(line);
    }
    validator.finalize();
    return validator.report();
  },
};

const { diagnostics, ...report } = await WAYS[process.argv[2]](process.argv[3]);
console.log(JSON.stringify({ ...report, diagnostics: diagnostics.slice(0, 10) }));
