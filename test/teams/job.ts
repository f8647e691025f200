import { result, write } from '../support/run.ts';

/** The last one named, since a continued conversation also holds the earlier parts. */
export const partOf = ({ brief }) => [...brief.matchAll(/Your part, (\w+)/g)].at(-1)?.[1];
export const built = (...tools) => [{ tools }, result({ summary: 'Build my part' })];
export const writesItsFile = (request) => built(write(partOf(request), 'made\n'));
export const HOLDS = result({
  summary: 'It holds.',
  cases: [{ tried: 'the job', saw: 'it done', holds: true }],
  findings: [],
});

/** A job for the brain whose parts each make one file. Its script keeps no state, so any call may be repeated. */
export function filesJob(ids) {
  const parts = ids.map((id) => ({ id, goal: `Write ${id}`, paths: [id], check: `test -f ${id}` }));
  return {
    files: { 'README.md': 'Files\n' },
    command: ['brain', 'Write the files', '--done', `cat ${ids.join(' ')}`],
    tasks: {
      'brain-plan': result({ summary: 'A file each.', contract: 'None meet.', parts }),
      part: writesItsFile,
      'check-job': HOLDS,
    },
  };
}
