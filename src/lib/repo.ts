/** The user's checkout. */
export interface Repo {
  root: string;
  /** The common directory, which linked worktrees share. */
  gitDirectory: string;
}
