import { oneLine } from '../../../lib/format.ts';
import { bullets, sections, table } from '../../../lib/markdown.ts';
import type { Link, Signal } from './chain.ts';
import { type Documents, itemsOf, SECTION_TITLES, tasksOf } from './documents.ts';

function signalsBy(signals: Signal[], link: Link): (id: string) => [restsOn: string, signal: string] {
  const byId = new Map(signals.filter((signal) => signal.link === link).map((signal) => [signal.id, signal]));
  return (id) => {
    const { restsOn = [], color, why } = byId.get(id) ?? {};
    return [restsOn.join(', '), [color, why].filter(Boolean).join(': ')];
  };
}

const page = (title: string, parts: [string, string][]) =>
  `# ${oneLine(title)}\n\n${sections(Object.fromEntries(parts))}`;

const HEADINGS = { ...SECTION_TITLES, constraints: 'Constraints', acceptance_criteria: 'Acceptance criteria' };

export function specView(documents: Documents, signals: Signal[]): string {
  const stateOf = signalsBy(signals, 'spec');
  const items = itemsOf(documents);
  return page(
    `Spec: ${documents.spec?.title}`,
    Object.entries(HEADINGS).map(([section, title]) => [
      title,
      table(
        ['ID', 'Item', 'Rests on', 'Signal'],
        items.filter((item) => item.section === section).map(({ id, text }) => [id, text, ...stateOf(id)]),
      ),
    ]),
  );
}

export function typesView({ spec, catalogues }: Documents, signals: Signal[]): string {
  const stateOf = signalsBy(signals, 'types');
  const code = (text: string) => `\`\` ${text} \`\``;
  return page(
    `Types: ${spec?.title}`,
    catalogues.map(({ layer, entries }) => [
      layer,
      table(
        ['Action', 'Declaration', 'File', 'Guarantees', 'Rests on', 'Signal'],
        entries.map(({ action, name, signature = name, file, docs }) => [
          action,
          code(signature.includes(name.split('.').at(-1) ?? '') ? signature : `${name} ${signature}`),
          file,
          docs,
          ...stateOf(`${layer}/${name}`),
        ]),
      ),
    ]),
  );
}

export function planView(documents: Documents): string {
  const { spec, plan } = documents;
  const rows = tasksOf(documents).map((task) => [
    task.id,
    task.description,
    task.status,
    task.scope,
    ...[task.depends_on, task.covers, task.entries, task.paths].map((list) => list.join(', ')),
    [task.production_lines + task.test_lines || '', task.oversize_justification].filter(Boolean).join(': '),
  ]);
  return page(`Plan: ${spec?.title}`, [
    ['Summary', plan?.plan.summary.join('\n\n') ?? ''],
    ['Tasks', table(['ID', 'Task', 'Status', 'Scope', 'Depends on', 'Covers', 'Entries', 'Paths', 'Lines'], rows)],
    ['New packages', bullets(plan?.packages ?? [])],
    ['Tests that may change what they expect', bullets(plan?.test_changes ?? [])],
  ]);
}
