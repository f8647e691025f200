export function formatDollars(usd: number): string {
  return `$${usd.toFixed(usd > 0 && usd < 0.01 ? 4 : 2)}`;
}

/** Formats a cost, and says so if part of it is unknown. */
export function formatCost(spend: { costUsd: number; unpricedTokens?: number; unreportedCalls?: number }): string {
  const { costUsd, unpricedTokens, unreportedCalls } = spend;
  const unknown = [
    unpricedTokens && `${unpricedTokens} tokens of unknown cost`,
    unreportedCalls && `${plural(unreportedCalls, 'call')} not reported by the host`,
  ].filter(Boolean);
  return [...(costUsd > 0 || unknown.length === 0 ? [formatDollars(costUsd)] : []), ...unknown].join(' + ');
}

/** A cost in a few characters, for a list. `+` marks one that is only partly known. */
export function briefCost({ costUsd, unpricedTokens, unreportedCalls }: Parameters<typeof formatCost>[0]): string {
  if (!unpricedTokens && !unreportedCalls) return formatDollars(costUsd);
  if (costUsd > 0) return `${formatDollars(costUsd)}+`;
  return unpricedTokens ? `${Math.ceil(unpricedTokens / 1000)}k tokens` : 'unknown';
}

export function formatDuration(ms: number): string {
  const seconds = Math.round(ms / 1000);
  if (seconds < 10) return `${(ms / 1000).toFixed(1)}s`;
  if (seconds < 60) return `${seconds}s`;
  if (seconds < 3600) return `${Math.floor(seconds / 60)}m ${seconds % 60}s`;
  return `${Math.floor(seconds / 3600)}h ${Math.floor((seconds % 3600) / 60)}m`;
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

/** Text on one line, cut to a length. */
export function oneLine(text: string, most = Infinity): string {
  const line = text.replace(/\s+/g, ' ').trim();
  return line.length <= most ? line : `${line.slice(0, most - 1).replace(/[\ud800-\udbff]$/, '')}…`;
}

/** The first few items, and how many more there are. */
export function listSome(items: readonly string[], most = 6): string {
  return items.slice(0, most).join(', ') + (items.length > most ? `, and ${items.length - most} more` : '');
}

/** The first three of these names, each marked as code. */
export const listNames = (names: string[]): string =>
  listSome(
    names.map((name) => `\`${name}\``),
    3,
  );
