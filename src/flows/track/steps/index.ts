import { loadContract } from '../../../contracts/contract.ts';
import { SHARED_RESULTS } from '../../../contracts/results.ts';
import type { StepContext } from '../../../engine/context.ts';
import { carriedBy } from '../../../engine/record.ts';
import { routeFor } from '../../../hosts/routing.ts';
import { UsageError } from '../../../lib/errors.ts';
import { servingRoute } from '../../../steps/agent/route.ts';
import { sharedSteps } from '../../../steps/index.ts';
import type { FlowHooks } from '../../shared/definition.ts';
import { trackResults } from '../results.ts';
import { describeSignal } from '../rules/chain.ts';
import type { Carried, TrackInput } from '../track.ts';
import { duplicationIn } from './duplication.ts';
import { filesAt } from './files.ts';
import { readTrack, sha256 } from './read.ts';
import { chainOfRun, openRuns } from './runs.ts';

/** A track has no ledger, whose constraints a review could confirm. */
const review = SHARED_RESULTS.review.omit({ constraints_met: true });

const steps = {
  /** Admits each role's fast tier, and gives the roles for which that is a route of its own. */
  async 'track-setup'({ roles }: { roles: string[] }, context: StepContext) {
    const { repo, settings } = context.session;
    const tiered: string[] = [];
    for (const contract of roles.map((role) => loadContract(role, repo))) {
      const route = (tier: 'fast' | 'final') => routeFor(contract.role, contract, { repo, settings, tier });
      const [fast, final] = [route('fast'), route('final')];
      if (fast.provider === final.provider && fast.model === final.model && fast.effort === final.effort) continue;
      await servingRoute(context, fast, contract);
      tiered.push(contract.role);
    }
    return { tiered, batchLines: settings.get('track-batch-lines'), parallel: settings.get('parallel') };
  },

  async 'track-read'({ track, commit }: { track: string; commit: string }, { session }: StepContext) {
    return readTrack(await filesAt(session.repo, commit), track);
  },

  async 'track-clones'(input: { track: string; from: string; commit: string }, { session }: StepContext) {
    return duplicationIn(session.repo, input.track, input.from, input.commit);
  },

  'track-hash': async ({ text }: { text: string }) => sha256(text),
};

declare module '../../../engine/flow.ts' {
  interface CarriedByFlow {
    track: Carried;
  }
  interface Steps extends Readonly<typeof steps> {}
}
declare module '../../../contracts/results.ts' {
  interface Results extends Readonly<typeof trackResults> {}
}

export const hooks: FlowHooks = {
  handlers: { ...sharedSteps({ ...trackResults, review }), ...steps },
  async reopen(repo, record) {
    const { id: runId, flow, outcome } = record;
    const carried = carriedBy(record, 'track');
    const { id, base, dry, lean } = flow.input as TrackInput;
    // Once a track is merged, it goes on from the checkout and not from its old branch.
    const isOpen = (await openRuns(repo)).get(id)?.id === runId;
    if (!isOpen || !carried || outcome?.result === 'reported')
      throw new UsageError(
        `${runId} ${isOpen ? 'has built nothing yet' : 'is merged, or a later run has taken its track over'}.`,
        `Say what is wrong: kairos track diagnose --track ${id} "<text>"`,
      );
    return {
      work: carried.work,
      reopening: (revision) => ({ flow: flow.flow, input: { id, base, dry, lean, carried, revision } }),
    };
  },
  async problemsAt({ repo }, { id }, commit) {
    const chain = await chainOfRun(repo, id, commit);
    return chain?.signals.filter(({ color }) => color === 'red').map(describeSignal) ?? [];
  },
};
