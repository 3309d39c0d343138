import { expect as jestExpect } from '@jest/globals';
import { createValidator, type Diagnostic } from 'agui-validate';
import 'agui-validate/jest';
import { toSarif } from 'agui-validate/report';
import { validateEndpoint } from 'agui-validate/transport';
import 'agui-validate/vitest';
import { expect } from 'vitest';

export const found: Diagnostic[] = createValidator({ spec: '1.0' }).feed({});
const { report } = await validateEndpoint('', { fetchImpl: fetch, onDiagnostic: (d) => d.rule });
export const version: '2.1.0' = toSarif(report).version;
expect([]).not.toBeValidAGUI({ maxWarnings: 0 });
jestExpect([]).not.toBeValidAGUI({ features: ['shared-state'] });
expect([]).toBeValidAGUI({ a2uiCatalogs: [{ catalogId: 'shop' }, '{}', Buffer.from('{}')] });
// @ts-expect-error There is no such severity.
expect([]).toBeValidAGUI({ severityOverrides: { AGUI203: 'loud' } });
