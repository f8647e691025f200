const hooks = () => import('./steps/index.ts');

const phases = [
  { name: 'triage', roles: ['bug-triage'] },
  { name: 'impact', roles: ['impact-assessment'] },
  { name: 'requirements', roles: ['pm'] },
  { name: 'architecture', roles: ['architect', 'design'] },
  { name: 'implementation', roles: ['implementer', 'implementer-tdd', 'implementer-coder', 'implementer-lead'] },
  { name: 'review', roles: ['code-reviewer', 'security-reviewer', 'test-verifier'] },
  { name: 'qa-plan', roles: ['qa-plan'] },
  { name: 'release-plan', roles: ['release-planner'] },
  { name: 'documentation', roles: ['documentation'] },
];

export const featureFlows = {
  feature: { hooks, phases, flow: async () => (await import('./flow.ts')).featureFlow },
  revise: { hooks, phases, flow: async () => (await import('./revise.ts')).reviseFlow },
  impact: { hooks, phases, flow: async () => (await import('./alone.ts')).impactFlow },
  triage: { hooks, phases, flow: async () => (await import('./alone.ts')).triageFlow },
};
