/** A role's own name, from any of the ways KAIROS spells it: `@kairos:team:Teammate-Tests-agent`, `pm`. */
export function roleName(typed: string): string {
  return typed
    .trim()
    .toLowerCase()
    .replace(/[`*@]/g, '')
    .replace(/^kairos:(team:)?/, '')
    .replace(/[_\s]+/g, '-')
    .replace(/-agent$/, '');
}
