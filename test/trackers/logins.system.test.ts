import { expect, test } from 'vitest';
import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { renewedGlabToken } from '../../src/trackers/logins.ts';
import { forgeSites } from '../../src/trackers/sites.ts';
import { writeFiles } from '../support/project.ts';
import { needForgePrograms } from './gitea.ts';
import { useEnv } from './rig.ts';

test('the logins of the real gh and glab serve their own hosts, and no variable passes for one', async () => {
  needForgePrograms();
  const home = useEnv({
    GH_ENTERPRISE_TOKEN: 'for-no-host',
    GITLAB_HOST: 'third.test',
    GITLAB_TOKEN: 'third',
    GH_TELEMETRY: 'false',
    GLAB_SEND_TELEMETRY: 'false',
  });
  writeFiles(home, {
    '.config/gh/config.yml': 'version: "1"\n',
    '.config/gh/hosts.yml': 'hub.test:\n  oauth_token: hub\n  user: me\n  users:\n    me:\n      oauth_token: hub\n',
    '.config/glab-cli/config.yml':
      'token: global\nhosts:\n  gitlab.com:\n    token:\n  lab.test:\n    token: lab\n    api_host: api.lab.test\n',
  });
  chmodSync(join(home, '.config/glab-cli/config.yml'), 0o600);

  const tokens = await Promise.all(
    (await forgeSites()).map(async ({ api, authorization }) => [api, await authorization()]),
  );

  expect(Object.fromEntries(tokens.filter(([, token]) => token))).toEqual({
    'https://hub.test/api/v3': 'Bearer hub',
    'https://third.test/api/v4': 'Bearer third',
    'https://api.lab.test/api/v4': 'Bearer lab',
  });
});

test("glab's browser login is asked of glab, which renews it", async () => {
  needForgePrograms();
  const home = useEnv({ GLAB_SEND_TELEMETRY: 'false' });
  const login = {
    token: 'current',
    is_oauth2: '"true"',
    client_id: 'app',
    oauth2_refresh_token: 'next',
    oauth2_expiry_date: '01 Jan 60 00:00 UTC',
  };
  const lines = Object.entries(login).map(([key, value]) => `    ${key}: ${value}\n`);
  writeFiles(home, { '.config/glab-cli/config.yml': `hosts:\n  lab.test:\n${lines.join('')}` });
  chmodSync(join(home, '.config/glab-cli/config.yml'), 0o600);
  expect(await renewedGlabToken('lab.test')).toBe('current');
});
