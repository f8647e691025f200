import { once } from '../../lib/once.ts';
import type { Client } from '../http.ts';
import type { Account, CiCheck, Pull, Topic, Watching } from '../types.ts';
import { memoized, query } from './shared.ts';

export interface User {
  id: number;
  username: string;
  bot?: boolean;
}

export interface NoteData {
  id: number;
  body: string;
  author: User;
  system: boolean;
  created_at: string;
  updated_at: string;
}

export interface Pipeline {
  id: number;
  project_id: number;
  ref?: string;
}

export interface Job {
  id: number;
  name: string;
  status: string;
  allow_failure: boolean;
  web_url: string;
  downstream_pipeline?: Pipeline | null;
}

export interface GitLabParts {
  client: Client;
  /** The project's path in the API, and its address for people. */
  project: string;
  web: string;
  canPush: (user: User) => Promise<boolean>;
  openPulls: Watching['openPulls'];
  pipelineOf: (pull: Pull) => Promise<Pipeline | null | undefined>;
}

/** GitLab saves a new note a second time, moments after the first. */
const SAVED_AGAIN_MS = 1000;

const accountOf = (user: User | null): Account => ({ name: user?.username ?? 'ghost', id: user?.id });

function checkOf({ name, status, allow_failure }: Job): CiCheck {
  if (!allow_failure && (status === 'canceled' || status === 'manual')) return { name, state: 'stalled' };
  const isFine = allow_failure || status === 'success' || status === 'skipped';
  return { name, state: isFine ? 'passed' : status === 'failed' ? 'failed' : 'pending' };
}

export function gitlabWatching({ client, project, web, canPush, openPulls, pipelineOf }: GitLabParts): Watching {
  const pathOf = (topic: Topic) => ('key' in topic ? `issues/${topic.key}` : `merge_requests/${topic.number}`);
  const allNotes = (topic: Topic) => client.all<NoteData>(`${project}/${pathOf(topic)}/notes?sort=asc&per_page=100`);
  const user = memoized((id: number) => client.get<User>(`users/${id}`));
  return {
    openPulls,
    async labelledIssues(label) {
      type Listed = { iid: number; updated_at: string; user_notes_count: number };
      const issues = await client.all<Listed>(
        `${project}/issues?${query({ state: 'opened', labels: label, per_page: 100 })}`,
      );
      return issues.map((issue) => ({
        key: String(issue.iid),
        version: `${issue.updated_at} ${issue.user_notes_count}`,
      }));
    },
    async labelling(topic, label) {
      type Event = {
        id: number;
        action: string;
        user: User | null;
        created_at: string;
        label: { name: string } | null;
      };
      const events = await client.all<Event>(`${project}/${pathOf(topic)}/resource_label_events?per_page=100`);
      const last = events.toSorted((a, b) => a.id - b.id).findLast((event) => event.label?.name === label);
      if (last?.action !== 'add') return undefined;
      return { id: String(last.id), by: accountOf(last.user), at: Date.parse(last.created_at) };
    },
    editedSince: async (key, at) =>
      (await allNotes({ key })).some(
        ({ system, body, updated_at }) =>
          system && /changed (the description|title)/.test(body) && Date.parse(updated_at) >= at,
      ),
    notes: async (topic) =>
      (await allNotes(topic))
        .filter(({ system }) => !system)
        .map(({ id, body, author, created_at, updated_at }) => ({
          id,
          url: `${web}/-/${pathOf(topic)}#note_${id}`,
          body,
          by: accountOf(author),
          createdAt: Date.parse(created_at),
          updatedAt: Date.parse(updated_at),
          isEdited: Date.parse(updated_at) > Date.parse(created_at) + SAVED_AGAIN_MS,
        })),
    myself: once(async () => (await client.get<User>('user')).username),
    isBot: async ({ id }) => id === undefined || (await user(id)).bot === true,
    canPush: async ({ id, name }) => id !== undefined && canPush({ id, username: name }),
    async checks(commit, pull) {
      // A pipeline on the merged result runs on a commit of its own.
      const pipeline = pull && (await pipelineOf(pull));
      const list = pipeline?.ref?.endsWith('/merge')
        ? `projects/${pipeline.project_id}/pipelines/${pipeline.id}/jobs`
        : `${project}/repository/commits/${commit}/statuses`;
      return (await client.all<Job>(`${list}?per_page=100`)).map(checkOf);
    },
    markReady: ({ number, title }) =>
      client.send('PUT', `${project}/merge_requests/${number}`, { title: title.replace(/^Draft: */i, '') }),
    async pushedAt(number) {
      const versions = await client.all<{ created_at: string }>(
        `${project}/merge_requests/${number}/versions?per_page=100`,
      );
      return Math.max(...versions.map(({ created_at }) => Date.parse(created_at)));
    },
  };
}
