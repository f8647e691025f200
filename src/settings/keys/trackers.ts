import { UsageError } from '../../lib/errors.ts';
import { key, list, oneOf, optionalKey, text, wholeNumber, yesNo } from '../key.ts';

function jiraProject(value: string): string {
  if (/^[A-Z][A-Z0-9_]+$/i.test(value)) return value.toUpperCase();
  throw new UsageError(`"${value}" is not the key of a Jira project, such as PROJ.`);
}

export const trackersKeys = {
  /** Yes or no. Whether runs post on their issues. Default: asked. */
  post: optionalKey(yesNo, 'confirmed'),
  /** `private`, `always` or `never`. Where security findings may be posted. */
  'post-security': key(oneOf('private', 'always', 'never'), 'private', 'personal'),
  /** Remote's name. Where the issues and pull requests are. Default: `origin`. */
  remote: optionalKey(text, 'confirmed'),
  /** List. People who count as inside the project, whatever the service says. */
  'can-push': key(list, [], 'confirmed'),
  /** Jira key. The project in which `kairos batch` looks for a label. */
  'jira-project': optionalKey(jiraProject),
  /** Yes or no. Whether a pull request closes its issue. */
  'close-issue': key(yesNo, false),
  /** Seconds. The limit of one request to a tracker. */
  'tracker-timeout': key(wholeNumber, 15),
};
