export const trackKeys = {};
