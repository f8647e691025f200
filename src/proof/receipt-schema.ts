import * as z from 'zod';
import { GAP_KINDS } from '../engine/evidence.ts';
import type { Receipt } from './types.ts';

const objectId = z.string().regex(/^[0-9a-f]{40,64}$/);
const texts = z.array(z.string());

const check = z.object({
  name: z.enum(['test', 'lint', 'typecheck', 'commit']),
  command: z.string(),
  passed: z.boolean(),
  exitCode: z.number(),
  timedOut: z.boolean(),
  durationMs: z.number(),
  cached: z.boolean(),
  partial: z.boolean(),
  passedBefore: z.boolean().optional(),
  tests: z.object({ passed: z.number(), failed: z.number(), skipped: z.number() }).optional(),
  failing: texts,
  coverage: z.number().optional(),
});

const criterion = z.object({
  id: z.string(),
  text: z.string(),
  kind: z.enum(['new', 'kept', 'manual']),
  tests: texts,
  state: z.enum(['proven', 'manual', 'unproven', 'unmet']),
  results: z.array(
    z.object({
      test: z.string(),
      without: z.enum(['failed', 'passed', 'not-run']),
      with: z.enum(['failed', 'passed', 'missing']),
    }),
  ),
});

const finding = z.object({
  id: z.string(),
  kind: z.string(),
  file: z.string(),
  line: z.number(),
  evidence: z.string(),
});

const gap = z.object({
  kind: z.enum(GAP_KINDS),
  file: z.string(),
  line: z.number(),
  evidence: z.string(),
  reason: z.string().optional(),
});

const receipt: z.ZodType<Receipt> = z.object({
  version: z.literal(1),
  run: z.string(),
  base: objectId,
  tree: objectId,
  result: z.enum(['verified', 'unverified']),
  checks: z.array(check),
  criteria: z.array(criterion),
  gaps: z.array(gap).optional(),
  terms: z.object({ allow: texts.optional(), mayChangeTests: texts, waivedFailures: texts }),
  waivers: z.array(z.object({ finding, reason: z.string(), by: z.string() })),
  gates: z.array(
    z.object({ gate: z.string(), choice: z.string(), by: z.string(), via: z.string(), subject: z.string() }),
  ),
  models: z.array(z.object({ role: z.string(), model: z.string(), costUsd: z.number().optional() })),
  costUsd: z.number(),
});

/** The receipt, or what is wrong with its form. */
export function parseReceipt(json: string): Receipt | string {
  try {
    const { data, error } = receipt.safeParse(JSON.parse(json));
    return data ?? error.issues.map(({ path, message }) => `${path.join('.')}: ${message}`).join('; ');
  } catch {
    return 'it is not JSON';
  }
}
