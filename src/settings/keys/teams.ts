export const teamsKeys = {};
