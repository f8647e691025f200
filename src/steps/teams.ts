export const teamsSteps = {};
