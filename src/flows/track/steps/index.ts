import type { StepContext } from '../../../engine/context.ts';
import { routeFor } from '../../../hosts/routing.ts';
import { loadContract } from '../../../contracts/contract.ts';

// What reads a track is loaded only by one, as every run loads this table.
export const trackSteps = {
  /** Admits each role's fast tier, and gives the roles for which that is a route of its own. */
  async 'track-setup'({ roles }: { roles: string[] }, context: StepContext) {
    const { repo, settings } = context.session;
    const tiered: string[] = [];
    for (const contract of roles.map((role) => loadContract(role, repo))) {
      const route = (tier: 'fast' | 'final') => routeFor(contract.role, contract, { repo, settings, tier });
      const [fast, final] = [route('fast'), route('final')];
      if (fast.provider === final.provider && fast.model === final.model && fast.effort === final.effort) continue;
      await context.admit(fast, contract);
      tiered.push(contract.role);
    }
    return { tiered, batchLines: settings.get('track-batch-lines'), parallel: settings.get('parallel') };
  },

  async 'track-read'({ track, commit }: { track: string; commit: string }, { session }: StepContext) {
    const [{ filesAt }, { readTrack }] = await Promise.all([import('./files.ts'), import('./read.ts')]);
    return readTrack(await filesAt(session.repo, commit), track);
  },

  async 'track-clones'(input: { track: string; from: string; commit: string }, { session }: StepContext) {
    const { duplicationIn } = await import('./duplication.ts');
    return duplicationIn(session.repo, input.track, input.from, input.commit);
  },

  'track-hash': async ({ text }: { text: string }) => (await import('./read.ts')).sha256(text),
};
