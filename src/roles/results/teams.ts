export const teamsResults = {};
