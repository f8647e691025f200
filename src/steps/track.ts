export const trackSteps = {};
