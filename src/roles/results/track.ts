export const trackResults = {};
