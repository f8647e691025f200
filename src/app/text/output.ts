/** What an action reports: `json` for programs, and `text` for a person. */
export interface Output {
  json: unknown;
  text?: string;
  exitCode?: number;
}
