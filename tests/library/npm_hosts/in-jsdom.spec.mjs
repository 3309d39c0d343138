import { validateFile } from 'agui-validate';
import 'agui-validate/vitest';
import { expect, test } from 'vitest';

test('the matcher', () => expect(() => expect(['{']).toBeValidAGUI()).toThrow(/AGUI502/));
test('an import', () => expect(validateFile('data: {\n\n').diagnostics[0].rule).toBe('AGUI502'));
