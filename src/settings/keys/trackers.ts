export const trackersKeys = {};
