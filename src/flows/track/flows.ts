export const trackFlows = {};
