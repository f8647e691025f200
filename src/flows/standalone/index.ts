const hooks = () => import('./steps/index.ts');

export const standaloneFlows = {
  review: { hooks, isReview: true, flow: async () => (await import('./review.ts')).reviewFlow },
  context: { hooks, flow: async () => (await import('./surveys.ts')).contextFlow },
  retro: { hooks, flow: async () => (await import('./lessons.ts')).retroFlow },
  improve: { hooks, flow: async () => (await import('./lessons.ts')).improveFlow },
  audit: { hooks, flow: async () => (await import('./surveys.ts')).auditFlow },
};
