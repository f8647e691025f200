import type { StepContext } from '../engine/context.ts';
import { routeFor } from '../hosts/routing.ts';
import type { Route } from '../engine/host.ts';
import { loadContract } from '../contracts/contract.ts';
import { editSettingsFile } from '../settings/edit.ts';
import { localConfigPath } from '../settings/sources.ts';
import { requireIdentity } from '../workspace/commits.ts';
import { git } from '../workspace/git.ts';
import { servingRoute } from './agent/route.ts';

export const setupSteps = {
  /** Fails, before any agent is paid, if a role can't be served or a commit can't be made. Gives each role's route. */
  async setup({ roles }: { roles: string[] }, context: StepContext) {
    const { repo, settings } = context.session;
    const contracts = roles.map((role) => loadContract(role, repo));
    const routes: Record<string, Route> = {};
    for (const contract of contracts) {
      const route = routeFor(contract.role, contract, { repo, settings });
      routes[contract.role] = await servingRoute(context, route, contract);
    }
    const [status] = await Promise.all([
      git(repo.root, ['status', '--porcelain', '--untracked-files=no', '--', ':!.kairos']),
      contracts.some(({ writes }) => writes) && requireIdentity(repo),
    ]);
    const uncommitted = status ? ['Your uncommitted changes are not part of this run, and stay as they are.'] : [];
    return {
      routes,
      notes: [...settings.warnings, ...uncommitted],
      gates: settings.get('gates'),
      manualQa: settings.get('manual-qa'),
      qaDirectory: settings.get('qa-dir'),
    };
  },

  /** Saves what a person chose at a gate in their own settings for this repo. */
  async remember({ values }: { values: Record<string, string> }, { session }: StepContext) {
    editSettingsFile(localConfigPath(session.repo), values);
  },

  /** Reads the settings again. Only while no other step runs. */
  reconfigure: (_: object, context: StepContext) => context.reconfigure(),
};
