import { CATALOG, RULES, validateFile, type Report, type RuleDefinition } from 'agui-validate';
import { createValidator } from 'agui-validate/worker';

export const rule: RuleDefinition | undefined = RULES.get(CATALOG.rules[0].id);
export const reports: Report[] = [validateFile(new Uint8Array()), createValidator().report()];
// @ts-expect-error It takes a file's contents, not events.
validateFile([{}]);
