export const brainFlows = {
  brain: async () => (await import('./flow.ts')).brainFlow,
};
