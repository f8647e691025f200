import * as z from 'zod';
import type { Outcome } from './flow.ts';
import type { Answer, Gate } from './gate.ts';

export const JOURNAL_VERSION = 1;

const object = <T>() => z.custom<T>((value) => typeof value === 'object' && value !== null);
const event = <Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) =>
  z.object({ type: z.literal(type), at: z.string(), ...shape });

const step = z.string();

export const journalEvent = z.discriminatedUnion('type', [
  event('created', {
    version: z.literal(JOURNAL_VERSION),
    title: z.string(),
    base: z.string(),
    branch: z.string(),
    unattended: z.boolean(),
  }),
  /** The first flow, or one that reopens a finished run. Earlier results are never replayed. */
  event('flow-started', { flow: z.string(), input: z.unknown() }),
  event('resumed', { unattended: z.boolean().optional() }),
  event('step-started', { step, kind: z.string() }),
  event('step-done', { step, kind: z.string(), hash: z.string(), result: z.unknown() }),
  event('gate-opened', { step, key: z.string(), gate: object<Gate>() }),
  /** With a hash, the answer is a step's result. Without one, the engine opened the gate and the flow never sees it. */
  event('gate-answered', {
    step,
    gate: z.string(),
    artifacts: z.array(z.string()).optional(),
    hash: z.string().optional(),
    answer: object<Answer>(),
  }),
  event('agent-started', {
    step,
    role: z.string(),
    provider: z.string(),
    model: z.string(),
    effort: z.string(),
    /** The same for calls that give one role the same brief on the same tree. */
    brief: z.string().optional(),
    /** It goes on in an earlier call's conversation. */
    continues: z.boolean().optional(),
  }),
  event('usage', {
    step,
    role: z.string(),
    model: z.string(),
    input: z.number(),
    output: z.number(),
    cacheWrite: z.number(),
    cacheRead: z.number(),
    costUsd: z.number().optional(),
  }),
  event('budget-set', { usd: z.number() }),
  event('limited', { step, reason: z.string(), until: z.string() }),
  event('told', { text: z.string() }),
  event('attached', { name: z.string(), mediaType: z.string(), blob: z.string() }),
  /** Only the first `keep` results are kept. The flow does the later steps again. */
  event('rewound', { keep: z.number(), reason: z.string() }),
  event('paused', {
    state: z.enum(['waiting', 'interrupted', 'stopped', 'failed']),
    error: z.string().optional(),
    hint: z.string().optional(),
    exitCode: z.number().optional(),
  }),
  event('done', { outcome: object<Outcome>() }),
]);

export type JournalEvent = z.infer<typeof journalEvent>;
export type EventOf<Type extends JournalEvent['type']> = Extract<JournalEvent, { type: Type }>;
export type NewEvent = JournalEvent extends infer Each ? (Each extends unknown ? Omit<Each, 'at'> : never) : never;
