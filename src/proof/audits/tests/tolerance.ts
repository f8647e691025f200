export interface Tolerance {
  expected: number;
  /** How far off a result may be, as a share of the expected value. */
  share: number;
}

/** How closely the text of an assertion compares with a number that is written out. */
export function toleranceOf(text: string): Tolerance | undefined {
  const [, value, kind, amount] =
    /([\d.]+),\s*(rel|abs|delta|places)\s*=\s*([\d.e-]+)\s*\)/.exec(text) ??
    /toBeCloseTo\(-?([\d.]+)(,)\s*(-?\d+)\)/.exec(text) ??
    /^assertEquals\(-?([\d.]+),.*(\)),\s*([\d.e-]+)\)$/s.exec(text) ??
    [];
  const expected = Number(value);
  if (!(expected > 0)) return undefined;
  const width = kind === 'places' || kind === ',' ? 10 ** -Number(amount) / 2 : Number(amount);
  return { expected, share: kind === 'rel' ? width : width / expected };
}
