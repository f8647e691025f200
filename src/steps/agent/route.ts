import type { StepContext } from '../../engine/context.ts';
import type { Route } from '../../engine/host.ts';
import { admit } from '../../hosts/admission.ts';

/** The route that will serve: in an editor, that may be the editor's own model. Throws if it can't meet the needs. */
export async function servingRoute(
  { session, hosts, awaitSharedLimit }: StepContext,
  wanted: Route,
  needs: { writes: boolean; commands: boolean },
): Promise<Route> {
  const route = hosts?.reroute?.(wanted) ?? wanted;
  await (hosts?.admit ?? admit)(route, needs, session);
  await awaitSharedLimit(route.provider);
  return route;
}
