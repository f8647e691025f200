export const batchKeys = {};
