export const trackFlows = {
  track: async () => (await import('./flow.ts')).trackFlow,
};
