/** The request was made on a state that has changed since. */
export const CONFLICT = 409;
/** The action goes on only after a yes or no. The error's message is the question. */
export const NEEDS_A_YES = 428;
