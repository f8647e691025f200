import { UsageError } from '../../lib/errors.ts';
import { key, list, oneOf, optionalKey, text, wholeNumber, yesNo } from '../key.ts';

function jiraProject(value: string): string {
  if (/^[A-Z][A-Z0-9_]+$/i.test(value)) return value.toUpperCase();
  throw new UsageError(`"${value}" is not the key of a Jira project, such as PROJ.`);
}

export const trackersKeys = {
  post: optionalKey(yesNo, 'confirmed'),
  'post-security': key(oneOf('private', 'always', 'never'), 'private', 'personal'),
  remote: optionalKey(text, 'confirmed'),
  'can-push': key(list, [], 'confirmed'),
  'jira-project': optionalKey(jiraProject),
  'close-issue': key(yesNo, false),
  'tracker-timeout': key(wholeNumber, 15),
};
