const EFFORTS = { supported_reasoning_efforts: ['low', 'medium', 'high', 'xhigh', 'max'] };

export const PROFILE = '.harness/config/agent-profiles.json';

export const row = (provider, model, more = {}) => ({
  provider,
  model,
  reasoning_effort: 'high',
  execution_mode: 'orchestrator-output',
  ...more,
});

/** A profile's file, with every provider that its rows name declared. */
export function profile(capabilities, more = {}) {
  const named = Object.values(capabilities).flatMap(({ provider, fast_provider }) => [
    provider,
    fast_provider ?? provider,
  ]);
  const providers = Object.fromEntries(named.map((name) => [name, EFFORTS]));
  return { [PROFILE]: JSON.stringify({ schema_version: 1, providers, capabilities, ...more }, null, 2) };
}
