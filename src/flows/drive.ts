import { followRun } from '../artifacts/tracking.ts';
import * as engine from '../engine/drive.ts';
import { notify } from '../engine/notify.ts';
import { followIssue } from '../trackers/posting/poster.ts';
import { definitionOf, hooksOf } from './index.ts';

export type { DriveOptions, Reopening } from '../engine/attempt.ts';

const catalogue: engine.Catalogue = {
  followers: [followRun, notify, followIssue],
  load: async (name) => ({ flow: await definitionOf(name).flow(), handlers: (await hooksOf(name)).handlers }),
};

/** The engine's entry points, with this product's flows handed in. */
export const { drive, withSession } = engine.driverFor(catalogue);
