import { renderArtifact } from '../../artifacts/artifact.ts';
import { oneLine, plural } from '../../lib/format.ts';
import { FEATURES_FOR_A_PATTERN, loggedFeatures } from '../../artifacts/lessons.ts';
import { bullets, sections } from '../../lib/markdown.ts';
import { slugOf } from '../../lib/slug.ts';
import type { Outcome, Run } from '../../engine/flow.ts';
import { consult } from '../shared/consult.ts';

/** `kairos retro`: what one finished piece of work teaches, added to the project's lessons. */
export async function retroFlow(run: Run, { base, folder }: { base: string; folder: string }): Promise<Outcome> {
  const { artifacts, date } = await run.step('read', 'read-work', { folder });
  const brief = Object.entries(artifacts).map(([title, text]) => ({ title, text }));
  const result = await consult(run, 'retrospective', 'retrospective', base, brief);
  const { summary, went_well, friction, causes, lessons } = result;
  const file = `${folder}/07-retrospective.md`;
  const text = renderArtifact({
    head: { phase: 'retrospective', status: 'ready', lessons_count: lessons.length },
    what: summary,
    decision: plural(lessons.length, 'lesson'),
    next: 'kairos improve, every few features',
    body: {
      'What Went Well': bullets(went_well),
      'Friction Points': bullets(friction),
      'Why This Happened': bullets(causes),
      'What To Do Differently': bullets(lessons),
    },
  });
  await run.step('artifacts', 'shared-artifacts', { texts: { [file]: text } });
  await run.step('lessons', 'lessons', { feature: { folder, date, lessons } });
  return { result: 'reported', lines: [summary, ...lessons, `Written to .kairos/${file} and .kairos/_lessons.md`] };
}

/** `kairos improve`: lessons that keep coming back, as proposals. It never edits a role. */
export async function improveFlow(run: Run, { base }: { base: string }): Promise<Outcome> {
  const { lessons, decisions, date } = await run.step('read', 'read-lessons', {});
  const logged = loggedFeatures(lessons);
  const advise = (status: string, what: string, proposed: string[]) =>
    renderArtifact({
      head: { phase: 'improvement-advisor', status },
      what,
      decision: plural(proposed.length, 'proposal'),
      body: { Proposals: bullets(proposed) },
    });
  if (logged.length < FEATURES_FOR_A_PATTERN) {
    const why = `A pattern needs ${FEATURES_FOR_A_PATTERN} features, and the log has ${logged.length}. Add to it with: kairos retro`;
    await run.step('artifacts', 'shared-artifacts', {
      texts: { '_improvement-advisory.md': advise('insufficient_data', why, []) },
    });
    return { result: 'reported', lines: [why] };
  }

  const brief = [
    { title: '_lessons.md', text: lessons },
    { title: 'Earlier proposals', text: decisions.join('\n') },
  ];
  const { summary, proposals } = await consult(run, 'improvement-advisor', 'improvements', base, brief);
  const supported = proposals
    .map((proposal) => ({ ...proposal, features: logged.filter((folder) => proposal.features.includes(folder)) }))
    .filter(({ features }) => features.length >= FEATURES_FOR_A_PATTERN);
  const last = Math.max(0, ...decisions.map((name) => Number(/^ADR-(\d+)/i.exec(name)?.[1] ?? 0)));
  const records = supported.map(({ title, features, context, decision, alternatives, consequences }, index) => {
    const id = `ADR-${String(last + index + 1).padStart(3, '0')}`;
    const body = {
      Status: 'Proposed',
      Date: date,
      Context: `${context}\n\nSeen in: ${features.join(', ')}`,
      Decision: decision,
      'Alternatives Considered': alternatives,
      Consequences: consequences,
    };
    return [`decisions/${id}-${slugOf(title)}.md`, `# ${id}: ${oneLine(title)}\n\n${sections(body)}`] as const;
  });
  const names = records.map(([name]) => `.kairos/${name}`);
  await run.step('artifacts', 'shared-artifacts', {
    texts: { ...Object.fromEntries(records), '_improvement-advisory.md': advise('ready', summary, names) },
  });
  await run.step('lessons', 'lessons', { patterns: supported.map(({ pattern, features }) => ({ pattern, features })) });
  const dropped = proposals.length - supported.length;
  return {
    result: 'reported',
    lines: [
      summary,
      ...names,
      ...(dropped > 0 ? [`${plural(dropped, 'proposal')} lacked three logged features, and went unrecorded.`] : []),
    ],
  };
}
