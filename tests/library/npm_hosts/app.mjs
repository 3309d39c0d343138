import { RULES, validateFile } from 'agui-validate';
import { formatReport } from 'agui-validate/report';
import { validateEndpoint } from 'agui-validate/transport';

export async function check(url) {
  const { report } = await validateEndpoint(url);
  return [RULES.get('AGUI502').id, formatReport(validateFile('data: {\n\n')), formatReport(report)];
}

globalThis.check = check;
