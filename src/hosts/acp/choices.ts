import type {
  ClientContext,
  NewSessionResponse,
  RequestPermissionRequest,
  RequestPermissionResponse,
  SessionConfigOption,
} from '@agentclientprotocol/sdk/unstable';
import { messageOf, UsageError } from '../../lib/errors.ts';
import { suggest } from '../../lib/nearest.ts';
import { TOOL_SERVER } from '../tools/mcp.ts';
import type { Route } from '../../engine/host.ts';
import type { Agent } from './launch.ts';

const valuesOf = (option: SessionConfigOption) =>
  option.type === 'select'
    ? option.options.flatMap((entry) => ('group' in entry ? entry.options : entry)).map(({ value }) => value)
    : [];

/** Puts a session on the route's model and effort, or refuses: the agent's own default is never used in their place. */
export async function applyRoute(
  connection: ClientContext,
  opened: NewSessionResponse,
  route: Route,
  { provider, profile }: Agent,
): Promise<void> {
  const { sessionId } = opened;
  let options = opened.configOptions ?? [];
  const hint = `It is set in ${route.source}. See: kairos capability list`;

  async function choose(what: 'model' | 'effort', category: string): Promise<boolean> {
    if (profile.configures?.includes(what)) return true;
    const option = options.find((candidate) => candidate.category === category);
    if (!option) return false;
    const [value, values] = [route[what], valuesOf(option)];
    if (!values.includes(value))
      throw new UsageError(`${provider.label} offers no ${what} "${value}" here. ${suggest(value, values)}`, hint);
    if (option.currentValue === value) return true;
    options = (await connection.request('session/set_config_option', { sessionId, configId: option.id, value }))
      .configOptions;
    return true;
  }

  if (!(await choose('model', 'model'))) {
    // Older agents have this method in place of session options.
    await connection.request('session/set_model', { sessionId, modelId: route.model }).catch((error: unknown) => {
      throw new UsageError(`${provider.label} can't be set to the model "${route.model}": ${messageOf(error)}`, hint);
    });
  }
  // Many local models have no effort to set.
  await choose('effort', 'thought_level');
}

/** Allows our own tools and denies all others. ACP names a tool only in its title, whose format varies by agent. */
export function permit({ toolCall, options }: RequestPermissionRequest, tools: string[]): RequestPermissionResponse {
  const words = (toolCall.title ?? '')
    .split(/[^a-z]+/i)
    .join(' ')
    .trim();
  const names = `(${tools.join('|').replaceAll('_', ' ')})`;
  const isOurs =
    new RegExp(`^(mcp )?${TOOL_SERVER} ${names}\\b|^${names} ${TOOL_SERVER} mcp`, 'i').test(words) &&
    toolCall.kind !== 'execute';
  const option = options.find(({ kind }) => kind === (isOurs ? 'allow_once' : 'reject_once'));
  return { outcome: option ? { outcome: 'selected', optionId: option.optionId } : { outcome: 'cancelled' } };
}
