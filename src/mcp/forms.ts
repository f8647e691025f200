import type { ElicitRequestFormParams } from '@modelcontextprotocol/server';
import { KairosError, UsageError } from '../lib/errors.ts';
import { plain } from '../lib/style.ts';

/** Shows the person a form that the model never sees. Returns undefined if they send nothing. */
export type Ask = (form: ElicitRequestFormParams, signal?: AbortSignal) => Promise<Record<string, unknown> | undefined>;

export type Fields = ElicitRequestFormParams['requestedSchema']['properties'];

export const formOf = (message: string, properties: Fields, required?: string[]): ElicitRequestFormParams => ({
  message,
  requestedSchema: { type: 'object', properties, required },
});

/** The decision has no default, so submitting an untouched form is not a yes. */
export async function askYes(ask: Ask | undefined, question: string): Promise<boolean> {
  if (!ask)
    throw new UsageError(
      `This needs the person's yes, and this editor can show no form: ${question}`,
      'They can do it in a terminal, or in `kairos ui`.',
    );
  const decision = { type: 'string' as const, title: 'Decision', enum: ['Yes', 'No'] };
  return (await ask(formOf(plain(question), { decision }, ['decision'])))?.decision === 'Yes';
}

export async function requireYes(ask: Ask | undefined, question: string): Promise<void> {
  if (!(await askYes(ask, question))) throw new KairosError('The person did not agree, so nothing was done.');
}

export async function askForFindings(ask: Ask, report: string): Promise<string | undefined> {
  const findings = { type: 'string' as const, title: 'Their ids, or "all"' };
  const form = await ask(formOf(`Post which findings on the pull request?\n${report}`, { findings }));
  return (typeof form?.findings === 'string' && form.findings.trim()) || undefined;
}
