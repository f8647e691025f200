import { linesOf } from '../lib/markdown.ts';

/** An issue as a person wrote it. Exactly one of `url`, `number` and `jiraKey` is set. */
export interface Reference {
  text: string;
  url?: string;
  number?: string;
  /** The project in `owner/repo#42`. */
  path?: string;
  jiraKey?: string;
  /** Whether the request can mean nothing else. Otherwise a reference that names no issue is ordinary text. */
  certain: boolean;
}

const ISSUE_URL =
  /https?:\/\/[^\s<>()]{1,300}?(?:\/(?:issues|work_items)\/\d+|(?:\/browse\/|selectedIssue=|\/issues\/)[A-Z]\w+-\d+)\b[^\s<>()]*/;
const NUMBER = /(?<![\w&/.-])(?<path>[\w.-]{1,100}(?:\/[\w.-]{1,100}){1,20})?#(?<number>[1-9]\d{0,8})(?![\w-])/;
const JIRA_KEY = /(?<![\w/.-])(?<jiraKey>[A-Z][A-Z0-9_]{1,30}-[1-9]\d{0,8})(?![\w-]|\.\w)/;
const ANY = new RegExp(`(?<url>${ISSUE_URL.source})|${NUMBER.source}|${JIRA_KEY.source}`, 'g');

const STANDARD = /^(UTF|UCS|SHA|AES|RSA|CRC|ISO|RFC|PEP|CVE|CWE|IEEE|ECMA|GPT|AC|QA|ADR)-/;
const NAMED_AS_ISSUE = /\b(issue|ticket|story)\s+$/i;
/** `#333` is as often a colour or a rank, so a number counts only where people put an issue. */
const LEADS_TO_ISSUE =
  /(^|[([]|\b(bug|task|fix(es)?|closes?|resolves?|implement|address|see|per|for|in|on|do|analy[sz]e|triage|ready|finali[sz]e|finish|up):?\s+)$/i;
const ABOUT_COLOUR = /\b(colou?rs?|background|border|fill|hex|gr[ae]y)\b/i;
const FILLER =
  /\b(please|help|me|implement|fix|resolve|work|on|do|analy[sz]e|make|ready|finali[sz]e|wrap|up|issue|ticket|bug|using|with|the|kairos|framework)\b|[^\p{L}\p{N}]/giu;

/** A request's first paragraph, without its code. What comes later is background. */
function openingOf(request: string): string {
  const lines = linesOf(request.slice(0, 2000)).map(({ line, inCode }) => (inCode ? '' : line));
  return (lines.join('\n').split(/\n\s*\n/)[0] ?? '').replace(/`[^`]*`/g, '…');
}

/** The references that may name a request's issue, in the order in which they stand. */
export function referencesIn(request: string): Reference[] {
  const isLowerCaseKey = /^[a-z][a-z0-9_]+-\d+$/.test(request);
  const opening = isLowerCaseKey ? request.toUpperCase() : openingOf(request.replace(/^#?(?=\d+$)/, '#'));
  return [...opening.matchAll(ANY)].flatMap(({ 0: text, index, groups = {} }) => {
    const before = opening.slice(0, index);
    const isAlone = request.length < 500 && !request.replace(isLowerCaseKey ? request : text, '').replace(FILLER, '');
    const certain = isAlone || request === groups.number || NAMED_AS_ISSUE.test(before);
    if (groups.jiraKey && STANDARD.test(text) && request !== text && !NAMED_AS_ISSUE.test(before)) return [];
    const mayBeColour =
      /^#(\d{3}|\d{6})$/.test(text) && ABOUT_COLOUR.test(opening) && /\b(in|on|for)\s+$/i.test(before);
    if (groups.number && !groups.path && !certain && (!LEADS_TO_ISSUE.test(before) || mayBeColour)) return [];
    return { text, certain, ...groups };
  });
}

/** Whether a command's argument names a pull request: its address, `#12` or `!12`. */
export const namesPull = (typed: string): boolean => /^([#!]\d+$|https?:\/\/)/.test(typed);
