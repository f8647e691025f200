export const trackersSteps = {};
