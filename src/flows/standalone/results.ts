import * as z from 'zod';
import { listOf, prose, severity, strings, summary } from '../../contracts/result-fields.ts';

export const standaloneResults = {
  context: z.object({
    summary,
    stack: z.string(),
    layout: z.string(),
    patterns: z.string(),
    conventions: z.string(),
    testing: z.string(),
    hazards: prose,
  }),
  retrospective: z.object({
    summary,
    went_well: strings,
    friction: strings,
    causes: strings,
    lessons: strings.describe('What to do differently, each one an instruction'),
  }),
  improvements: z.object({
    summary,
    proposals: listOf(
      z.object({
        title: z.string(),
        pattern: z.string().describe('The lesson, as one instruction to every agent'),
        features: z.array(z.string()).describe('Folder names from the feature log that show it'),
        context: z.string(),
        decision: z.string(),
        alternatives: z.string(),
        consequences: z.string(),
      }),
    ),
  }),
  audit: z.object({
    summary,
    vulnerabilities: listOf(
      z.object({ package: z.string(), severity, advisory: z.string(), reachable: z.string(), fix: z.string() }),
    ),
    currency: prose,
    licenses: prose,
    unused: prose,
    hotspots: prose,
    backlog: listOf(
      z.object({ item: z.string(), priority: severity, size: z.enum(['XS', 'S', 'M', 'L', 'XL']), why: z.string() }),
    ),
  }),
};
