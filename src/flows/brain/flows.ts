export const brainFlows = {};
