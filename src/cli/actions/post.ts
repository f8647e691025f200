import { type PostOptions, postRun } from '../../app/post.ts';
import { findRepo } from '../../workspace/repo.ts';

export const post = async (options: PostOptions, name: string | undefined) => postRun(await findRepo(), name, options);
