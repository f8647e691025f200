import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { runPaths } from '../../engine/layout.ts';
import { listDirectory, readText } from '../../lib/files.ts';
import type { Settings } from '../../settings/settings.ts';
import { remotePaths, isRemoteRun } from '../../engine/remote-run.ts';
import type { Repo } from '../../lib/repo.ts';
import { writeFile } from '../../lib/write-file.ts';
import type { Draft } from '../text/fit.ts';
import type { IssueAddress, PullAddress } from '../types.ts';

export interface CommentPost extends Omit<Draft, 'footer'> {
  type: 'comment';
  to: IssueAddress | PullAddress;
  /** `true` for a security report. Otherwise the security findings that the text may quote. */
  security?: true | string[];
}

export interface SizePost {
  type: 'size';
  to: IssueAddress;
  label: string;
  /** The size labels that the issue came with. */
  replaces: string[];
}

/** Of several posts with one name, the last is sent, into the same comment. */
export type Post = { name: string } & (CommentPost | SizePost);

/** What is known of a post's comment. With no `id`, it was sent and no answer came. */
export interface Delivery {
  digest: string;
  id?: string;
}

/** `settings` counts as yes for as long as the `post` setting is on. */
export type Consent = 'yes' | 'no' | 'settings';

/** A run's posts, kept on disk until a tracker has them. Any process may add one. */
export function openOutbox(repo: Repo, runId: string) {
  const folder = join(runPaths(repo, runId).folder, 'posts');
  const read = <T>(name: string): T | undefined => JSON.parse(readText(join(folder, name)) ?? 'null') ?? undefined;
  const write = (name: string, value: unknown) => writeFile(join(folder, name), JSON.stringify(value));
  const deliveryFile = (name: string) => `sent/${encodeURIComponent(name)}.json`;
  const consent = () => read<Consent>('consent.json');

  return {
    lock: join(folder, 'lock'),
    consent,
    setConsent(given: Consent): void {
      write('consent.json', given);
      if (given !== 'settings' && isRemoteRun(repo, runId))
        writeFile(remotePaths(repo, runId).consent, JSON.stringify(given));
    },
    add: (post: Post) => write(`waiting/${Date.now()}-${String(process.hrtime.bigint()).padStart(20, '0')}.json`, post),
    /** What may go out, oldest first. A post to a pull request is queued only after consent, so it needs none here. */
    waiting(settings: Settings): { post: Post; remove: () => void }[] {
      const toIssue = consent() === 'yes' || (consent() === 'settings' && settings.get('post') === true);
      const byName = new Map<string, { post: Post; files: string[] }>();
      for (const file of listDirectory(join(folder, 'waiting')).filter((name) => name.endsWith('.json'))) {
        const post = read<Post>(`waiting/${file}`);
        if (post && (toIssue || 'number' in post.to))
          byName.set(post.name, { post, files: [...(byName.get(post.name)?.files ?? []), file] });
      }
      return [...byName.values()].map(({ post, files }) => ({
        post,
        remove: () => files.forEach((file) => rmSync(join(folder, 'waiting', file), { force: true })),
      }));
    },
    delivery: (name: string) => read<Delivery>(deliveryFile(name)),
    record: (name: string, delivery: Delivery) => write(deliveryFile(name), delivery),
    /** Random, so that nobody can write a comment that passes for one of this run's. */
    secret(): string {
      if (!read('secret.json')) write('secret.json', crypto.randomUUID());
      return read('secret.json') ?? '';
    },
  };
}

export type Outbox = ReturnType<typeof openOutbox>;
