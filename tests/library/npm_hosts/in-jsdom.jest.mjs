import { expect, test } from '@jest/globals';
import { validateFile } from 'agui-validate';

test('an import', () => expect(validateFile('data: {\n\n').diagnostics[0].rule).toBe('AGUI502'));
